/* Heat spreads along a rod whose ends are insulated. */
YOKE_KERNEL(diffuse, YOKE_IN(float, now), YOKE_OUT(float, next), YOKE_VALUE(float, rate))
{
    YOKE_FOR(i)
        next[i] = now[i] + rate * (now[YOKE_PREVIOUS(i)] - 2 * now[i] + now[YOKE_NEXT(i)]);
}
