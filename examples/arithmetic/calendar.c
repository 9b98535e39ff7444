/* Converts between days since 1970 and Gregorian dates. Years are counted from March, so that the
 * leap day comes last, in eras of 400 years. */
#include <stdlib.h>

#include <symexe/symexe.h>

#include "claims.h"

enum { DAYS_IN_ERA = 146097, DAYS_BEFORE_1970 = 719468, MOST_DAYS = 10000000 };

typedef struct {
    int32_t year, month, day;
} date;

static int32_t divide_down(int32_t n, int32_t d) { return (n >= 0 ? n : n - (d - 1)) / d; }
static int32_t days_before_year(int32_t year) { return 365 * year + year / 4 - year / 100; }
static int32_t days_before_month(int32_t month) { return (153 * month + 2) / 5; }

/* The slip forgets that the last day of an era is a leap day. */
static date date_of(int32_t days, bool slip)
{
    days += DAYS_BEFORE_1970;
    int32_t era = divide_down(days, DAYS_IN_ERA), of_era = days - era * DAYS_IN_ERA;
    int32_t leap_days = of_era / 1460 - of_era / 36524 + (slip ? 0 : of_era / (DAYS_IN_ERA - 1));
    int32_t year = (of_era - leap_days) / 365, of_year = of_era - days_before_year(year);
    int32_t month = (5 * of_year + 2) / 153;
    return (date){400 * era + year + (month >= 10), month < 10 ? month + 3 : month - 9,
                  of_year - days_before_month(month) + 1};
}

static int32_t days_of(date d)
{
    int32_t year = d.year - (d.month <= 2), era = divide_down(year, 400);
    int32_t of_year = days_before_month(d.month > 2 ? d.month - 3 : d.month + 9) + d.day - 1;
    return era * DAYS_IN_ERA + days_before_year(year - 400 * era) + of_year - DAYS_BEFORE_1970;
}

void dates_give_their_days_back(void *slip)
{
    int32_t days = sx_any_i32("days");
    if (days < -MOST_DAYS || days > MOST_DAYS)
        return;
    volatile date stored = date_of(days, *(const bool *)slip);
    if (days_of(stored) != days)
        abort();
}
