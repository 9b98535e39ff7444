#include "expr/host_floats.h"

#include "expr/float_operation.h"

uint8_t host_float_flags(void)
{
    int raised = fetestexcept(FE_ALL_EXCEPT);
    return (raised & FE_INVALID ? RAISED_INVALID : 0) |
           (raised & FE_DIVBYZERO ? RAISED_DIVISION_BY_ZERO : 0) |
           (raised & FE_OVERFLOW ? RAISED_OVERFLOW : 0) |
           (raised & FE_UNDERFLOW ? RAISED_UNDERFLOW : 0) |
           (raised & FE_INEXACT ? RAISED_INEXACT : 0);
}

fexcept_t host_float_flags_begin(void)
{
    fexcept_t earlier;
    fegetexceptflag(&earlier, FE_ALL_EXCEPT);
    feclearexcept(FE_ALL_EXCEPT);
    return earlier;
}

uint8_t host_float_flags_end(fexcept_t earlier)
{
    uint8_t raised = host_float_flags();
    fesetexceptflag(&earlier, FE_ALL_EXCEPT);
    return raised;
}
