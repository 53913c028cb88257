/* The sum of x² − y². */

YOKE_KERNEL(yoke_vec_square, YOKE_IN(float, x), YOKE_OUT(float, squares), YOKE_COST(nx, 8 * nx))
{
    YOKE_FOR(i)
        squares[i] = x[i] * x[i];
}

YOKE_KERNEL(yoke_vec_subtract, YOKE_IN(float, a), YOKE_IN(float, b), YOKE_SUM(double, sum),
            YOKE_COST(2 * nx, 8 * nx))
{
    YOKE_FOR(i)
        YOKE_REDUCE(sum, a[i] - b[i]);
}
