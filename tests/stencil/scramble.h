/* Stages in which every neighbour, coordinate and argument changes the bits of the result. The
 * tests pick their shapes with defines. */

#ifndef FIRST
#define FIRST 2, 1, 1, 0
#define SECOND 2, 1, 1, 0
#define LEAPFROG 0
#define FEEDS 0
#endif

#define REACH(shape) YOKE_REACH(shape)
#define SUM_AROUND(sum, shape, term) SUM_WITHIN(sum, term, shape)
#define SUM_WITHIN(sum, term, axes, back, ahead, box)                       \
    YOKE_UNROLL                                                             \
    for (int dz = axes > 2 ? -back : 0; dz <= (axes > 2 ? ahead : 0); dz++) \
        YOKE_UNROLL                                                         \
    for (int dy = axes > 1 ? -back : 0; dy <= (axes > 1 ? ahead : 0); dy++) \
        YOKE_UNROLL                                                         \
    for (int dx = -back; dx <= ahead; dx++)                                 \
        if (box || !dx + !dy + !dz > 1)                                     \
            sum += (uint32_t)(2 * (dx + 9 * dy + 81 * dz) + 1001) * (term);

YOKE_STAGE(scramble_first, REACH(FIRST),
#if LEAPFROG
           YOKE_CELL_INOUT(uint32_t, a),
#else
           YOKE_FIELD_INOUT(uint32_t, a),
#endif
#if FEEDS
           YOKE_TOTAL(uint32_t, sum),
#endif
           YOKE_FIELD_IN(uint64_t, b), YOKE_FIELD_IN(uint8_t, mask), YOKE_IN(uint32_t, table),
           YOKE_STEP(step), YOKE_VALUE(uint32_t, salt), YOKE_MAX(uint32_t, most))
{
    uint32_t next = a + salt + (uint32_t)step;
    YOKE_FOR_3D(x, y, z)
        next += table[x] + 7 * y + 13 * z;
    SUM_AROUND(next, FIRST, 3 * (uint32_t)YOKE_NEAR(b, dx, dy, dz) + YOKE_NEAR(mask, dx, dy, dz))
#if !LEAPFROG
    SUM_AROUND(next, FIRST, YOKE_NEAR(a, dx, dy, dz))
#endif
#if FEEDS
    next += sum;
#endif
    YOKE_NEW(a) = next ^ next >> 15;
    YOKE_REDUCE(most, next);
}

YOKE_STAGE(scramble_second, REACH(SECOND), YOKE_FIELD_IN(uint32_t, a), YOKE_CELL_INOUT(uint64_t, b),
#if FEEDS == 2
           YOKE_TOTAL(uint32_t, most),
#endif
           YOKE_SUM(uint32_t, sum))
{
    SUM_AROUND(YOKE_NEW(b), SECOND, YOKE_NEAR(a, dx, dy, dz))
#if FEEDS == 2
    YOKE_NEW(b) += most;
#endif
    YOKE_REDUCE(sum, (uint32_t)YOKE_NEW(b));
}

YOKE_STAGE(scramble_rule, YOKE_CELL_INOUT(uint32_t, a), YOKE_CELL_IN(uint64_t, b),
           YOKE_CELL_INOUT(uint8_t, mask), YOKE_STEP(step))
{
    YOKE_FOR_3D(x, y, z)
        YOKE_NEW(a) = 5 * a + (uint32_t)b + (uint32_t)(x + 17 * y + 29 * z + step);
    YOKE_NEW(mask) += 1;
}
