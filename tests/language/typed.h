/* A kernel file that CMake adds twice, with other definitions. */

YOKE_KERNEL(weigh, YOKE_INOUT(real, x))
{
    YOKE_FOR(i)
        x[i] = WEIGHT(x[i]);
}
