/* C takes sqrt(n) of an int and fmax(x, 0.0) of a float, which device compilers find ambiguous.
 * The backend supplies YOKE_OVERLOADED, and
 * YOKE_REAL_TYPE(x): float for a float, and double for any other number. */

#define YOKE_WRAP_1(name)                        \
    YOKE_OVERLOADED float yoke_##name(float x)   \
    {                                            \
        return name(x);                          \
    }                                            \
    YOKE_OVERLOADED double yoke_##name(double x) \
    {                                            \
        return name(x);                          \
    }
#define YOKE_WRAP_2(name)                                  \
    YOKE_OVERLOADED float yoke_##name(float x, float y)    \
    {                                                      \
        return name(x, y);                                 \
    }                                                      \
    YOKE_OVERLOADED double yoke_##name(double x, double y) \
    {                                                      \
        return name(x, y);                                 \
    }
#define YOKE_CALL_1(name, x) yoke_##name((YOKE_REAL_TYPE(x))(x))
#define YOKE_CALL_2(name, x, y) \
    yoke_##name((YOKE_REAL_TYPE((x) + (y)))(x), (YOKE_REAL_TYPE((x) + (y)))(y))

YOKE_WRAP_1(acos)
YOKE_WRAP_1(asin)
YOKE_WRAP_1(atan)
YOKE_WRAP_1(cbrt)
YOKE_WRAP_1(ceil)
YOKE_WRAP_1(cos)
YOKE_WRAP_1(cosh)
YOKE_WRAP_1(erf)
YOKE_WRAP_1(erfc)
YOKE_WRAP_1(exp)
YOKE_WRAP_1(exp2)
YOKE_WRAP_1(expm1)
YOKE_WRAP_1(fabs)
YOKE_WRAP_1(floor)
YOKE_WRAP_1(lgamma)
YOKE_WRAP_1(log)
YOKE_WRAP_1(log10)
YOKE_WRAP_1(log1p)
YOKE_WRAP_1(log2)
YOKE_WRAP_1(rint)
YOKE_WRAP_1(round)
YOKE_WRAP_1(sin)
YOKE_WRAP_1(sinh)
YOKE_WRAP_1(sqrt)
YOKE_WRAP_1(tan)
YOKE_WRAP_1(tanh)
YOKE_WRAP_1(tgamma)
YOKE_WRAP_1(trunc)
YOKE_WRAP_2(atan2)
YOKE_WRAP_2(copysign)
YOKE_WRAP_2(fmax)
YOKE_WRAP_2(fmin)
YOKE_WRAP_2(fmod)
YOKE_WRAP_2(hypot)
YOKE_WRAP_2(pow)

/* Some drivers have them as macros. */
#undef acos
#undef asin
#undef atan
#undef cbrt
#undef ceil
#undef cos
#undef cosh
#undef erf
#undef erfc
#undef exp
#undef exp2
#undef expm1
#undef fabs
#undef floor
#undef lgamma
#undef log
#undef log10
#undef log1p
#undef log2
#undef rint
#undef round
#undef sin
#undef sinh
#undef sqrt
#undef tan
#undef tanh
#undef tgamma
#undef trunc
#undef atan2
#undef copysign
#undef fmax
#undef fmin
#undef fmod
#undef hypot
#undef pow
#define acos(x) YOKE_CALL_1(acos, x)
#define asin(x) YOKE_CALL_1(asin, x)
#define atan(x) YOKE_CALL_1(atan, x)
#define cbrt(x) YOKE_CALL_1(cbrt, x)
#define ceil(x) YOKE_CALL_1(ceil, x)
#define cos(x) YOKE_CALL_1(cos, x)
#define cosh(x) YOKE_CALL_1(cosh, x)
#define erf(x) YOKE_CALL_1(erf, x)
#define erfc(x) YOKE_CALL_1(erfc, x)
#define exp(x) YOKE_CALL_1(exp, x)
#define exp2(x) YOKE_CALL_1(exp2, x)
#define expm1(x) YOKE_CALL_1(expm1, x)
#define fabs(x) YOKE_CALL_1(fabs, x)
#define floor(x) YOKE_CALL_1(floor, x)
#define lgamma(x) YOKE_CALL_1(lgamma, x)
#define log(x) YOKE_CALL_1(log, x)
#define log10(x) YOKE_CALL_1(log10, x)
#define log1p(x) YOKE_CALL_1(log1p, x)
#define log2(x) YOKE_CALL_1(log2, x)
#define rint(x) YOKE_CALL_1(rint, x)
#define round(x) YOKE_CALL_1(round, x)
#define sin(x) YOKE_CALL_1(sin, x)
#define sinh(x) YOKE_CALL_1(sinh, x)
#define sqrt(x) YOKE_CALL_1(sqrt, x)
#define tan(x) YOKE_CALL_1(tan, x)
#define tanh(x) YOKE_CALL_1(tanh, x)
#define tgamma(x) YOKE_CALL_1(tgamma, x)
#define trunc(x) YOKE_CALL_1(trunc, x)
#define atan2(x, y) YOKE_CALL_2(atan2, x, y)
#define copysign(x, y) YOKE_CALL_2(copysign, x, y)
#define fmax(x, y) YOKE_CALL_2(fmax, x, y)
#define fmin(x, y) YOKE_CALL_2(fmin, x, y)
#define fmod(x, y) YOKE_CALL_2(fmod, x, y)
#define hypot(x, y) YOKE_CALL_2(hypot, x, y)
#define pow(x, y) YOKE_CALL_2(pow, x, y)
