/* Properties for sx_prove(). Each takes a `const bool *` that plants a slip. */
#ifndef EXAMPLES_ARITHMETIC_CLAIMS_H
#define EXAMPLES_ARITHMETIC_CLAIMS_H

void dates_give_their_days_back(void *slip);
void montgomery_reduction_divides_by_r(void *slip);
void halves_are_rounded_to_the_nearest(void *slip);

#endif
