/* C takes sqrt(n) of an int and fmax(x, 0.0) of a float, which device compilers find ambiguous.
 * These are the names that programs mostly call so. The backend supplies YOKE_OVERLOADED, and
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

YOKE_WRAP_1(sqrt)
YOKE_WRAP_1(cbrt)
YOKE_WRAP_1(exp)
YOKE_WRAP_1(log)
YOKE_WRAP_1(log2)
YOKE_WRAP_1(log10)
YOKE_WRAP_1(sin)
YOKE_WRAP_1(cos)
YOKE_WRAP_1(atan)
YOKE_WRAP_1(fabs)
YOKE_WRAP_1(floor)
YOKE_WRAP_1(ceil)
YOKE_WRAP_2(pow)
YOKE_WRAP_2(fmax)
YOKE_WRAP_2(fmin)
YOKE_WRAP_2(fmod)
YOKE_WRAP_2(atan2)
YOKE_WRAP_2(hypot)
YOKE_WRAP_2(copysign)

/* Some drivers have them as macros. */
#undef sqrt
#undef cbrt
#undef exp
#undef log
#undef log2
#undef log10
#undef sin
#undef cos
#undef atan
#undef fabs
#undef floor
#undef ceil
#undef pow
#undef fmax
#undef fmin
#undef fmod
#undef atan2
#undef hypot
#undef copysign
#define sqrt(x) YOKE_CALL_1(sqrt, x)
#define cbrt(x) YOKE_CALL_1(cbrt, x)
#define exp(x) YOKE_CALL_1(exp, x)
#define log(x) YOKE_CALL_1(log, x)
#define log2(x) YOKE_CALL_1(log2, x)
#define log10(x) YOKE_CALL_1(log10, x)
#define sin(x) YOKE_CALL_1(sin, x)
#define cos(x) YOKE_CALL_1(cos, x)
#define atan(x) YOKE_CALL_1(atan, x)
#define fabs(x) YOKE_CALL_1(fabs, x)
#define floor(x) YOKE_CALL_1(floor, x)
#define ceil(x) YOKE_CALL_1(ceil, x)
#define pow(x, y) YOKE_CALL_2(pow, x, y)
#define fmax(x, y) YOKE_CALL_2(fmax, x, y)
#define fmin(x, y) YOKE_CALL_2(fmin, x, y)
#define fmod(x, y) YOKE_CALL_2(fmod, x, y)
#define atan2(x, y) YOKE_CALL_2(atan2, x, y)
#define hypot(x, y) YOKE_CALL_2(hypot, x, y)
#define copysign(x, y) YOKE_CALL_2(copysign, x, y)
