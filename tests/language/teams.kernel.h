/* Reverses each tile of 3 x 35 items, with lanes that fill no warp exactly. */
YOKE_KERNEL(reverse_tiles, YOKE_TEAM(7, 5), YOKE_INOUT(int, x), YOKE_LOCAL(int, tile, [3][35]))
{
    YOKE_TEAMS_2D(one, team) {
        YOKE_PRIVATE(int, kept)[3];
        YOKE_LANES_2D(column, row)
            for (int k = 0; k < 3; k++)
                YOKE_OWN(kept)[k] = x[105 * team + 35 * k + 7 * row + column];
        YOKE_LANES(lane)
            for (int k = 0; k < 3; k++)
                tile[2 - k][34 - lane] = YOKE_OWN(kept)[k];
        YOKE_SPREAD_2D(i, row, 4, 26)
            x[105 * team + 4 * row + i] = tile[(4 * row + i) / 35][(4 * row + i) % 35];
        YOKE_SPREAD(i, team > 0)
            x[105 * team + 104] = tile[2][34];
    }
}

YOKE_KERNEL(count_by_teams, YOKE_TEAM(48), YOKE_IN(int, x), YOKE_SUM(long, total),
            YOKE_MAX(int, fullest), YOKE_LOCAL(int, count, [1]))
{
    YOKE_TEAMS(team) {
        YOKE_LANES(lane)
            if (lane == 0)
                count[0] = 0;
        YOKE_LANES(lane) {
            YOKE_REDUCE(total, x[48 * team + lane]);
            yoke_atomic_add_int(&count[0], x[48 * team + lane] > 0);
        }
        YOKE_LANES(lane)
            YOKE_REDUCE(fullest, count[0]);
    }
}

YOKE_KERNEL(summarize, YOKE_IN(int, x), YOKE_VALUE(int, width), YOKE_SUM(long, total),
            YOKE_MIN(int, least), YOKE_MAX(unsigned char, low_byte), YOKE_SUM(double, thirds))
{
    YOKE_FOR_2D(column, row) {
        const int item = x[row * width + column];
        YOKE_REDUCE(total, item);
        YOKE_REDUCE(least, item);
        YOKE_REDUCE(low_byte, item & 0xFF);
        YOKE_REDUCE(thirds, item / 3.0);
    }
}

YOKE_KERNEL(record_peak, YOKE_IN(float, x), YOKE_MAX_AT(float, peaks, step), YOKE_VALUE(int, step))
{
    YOKE_FOR(i)
        YOKE_REDUCE(peaks, x[i]);
}

YOKE_KERNEL(lower_by_peak, YOKE_INOUT(float, x), YOKE_IN(float, peaks), YOKE_VALUE(int, step))
{
    YOKE_FOR(i)
        x[i] = fabsf(x[i] - peaks[step]) + 1;
}

YOKE_KERNEL(pass_through_buffer, YOKE_TEAM(64), YOKE_IN(int, in), YOKE_INOUT(int, pivots),
            YOKE_OUT(int, out))
{
    YOKE_TEAMS(team) {
        YOKE_PRIVATE(int, before);
        YOKE_LANES(lane)
            YOKE_OWN(before) = pivots[team];
        YOKE_LANES(lane)
            if (lane == 40)
                pivots[team] = in[team];
        YOKE_LANES(lane)
            out[64 * team + lane] = pivots[team] - YOKE_OWN(before);
    }
}

/* Each round, every team takes the value of the next, by way of a local array of 40,000 bytes. */
YOKE_KERNEL(pass_round, YOKE_TEAM(64), YOKE_TOGETHER, YOKE_LOCAL(int, carried, [10000]),
            YOKE_INOUT(int, ring), YOKE_INOUT(unsigned, meeting), YOKE_VALUE(int, teams),
            YOKE_VALUE(int, rounds))
{
    YOKE_TEAMS(team)
        for (int round = 0; round < rounds; round++) {
            YOKE_SPREAD(i, 10000)
                carried[i] = ring[(team + 1) % teams] + i;
            YOKE_MEET(meeting);
            YOKE_SPREAD(i, 1)
                ring[team] = carried[9999] - 9999;
            YOKE_MEET(meeting);
        }
}
