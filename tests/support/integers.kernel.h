/* Exact arithmetic in which order matters, so that any slip in ordering changes the result. */

YOKE_KERNEL(fill, YOKE_OUT(unsigned, out), YOKE_VALUE(unsigned, base))
{
    YOKE_FOR(i)
        out[i] = base + i;
}

YOKE_KERNEL(add, YOKE_INOUT(unsigned, x), YOKE_VALUE(unsigned, term))
{
    YOKE_FOR(i)
        x[i] += term;
}

YOKE_KERNEL(churn, YOKE_INOUT(unsigned, x), YOKE_VALUE(unsigned, term))
{
    YOKE_FOR(i)
        x[i] = 3 * x[i] + term;
}

/* Reads from far away, so that a missing barrier shows. */
YOKE_KERNEL(mirror, YOKE_IN(unsigned, in), YOKE_OUT(unsigned, out), YOKE_VALUE(unsigned, count))
{
    YOKE_FOR(i)
        out[i] = in[count - 1 - i] + 1;
}

YOKE_KERNEL(blend, YOKE_IN(unsigned, a), YOKE_IN(unsigned, b), YOKE_OUT(unsigned, out))
{
    YOKE_FOR(i)
        out[i] = 5 * a[i] + b[i];
}

YOKE_KERNEL(absorb, YOKE_IN(unsigned, in), YOKE_INOUT(unsigned, x))
{
    YOKE_FOR(i)
        x[i] = 7 * x[i] + in[i];
}
