/* Reductions, on top of teams. A backend cuts the range into pieces that depend on the range
 * alone, and folds each into one partial result; then one team folds those. The order of the
 * operations is therefore fixed, however many threads or blocks take part. */

#define YOKE_FOLD_WIDTH 16

#define YOKE_TOTAL_FIELD(type, name, rest...) type user_##name;
#define YOKE_RESET(type, name, how, rest...) YOKE_OWN(own->user_##name) = YOKE_IDENTITY(how, type);
#define YOKE_PUBLISH(type, name, rest...) tree[lane].user_##name = YOKE_OWN(own->user_##name);
#define YOKE_MERGE_LANE(type, name, how, rest...) \
    YOKE_COMBINE(how, total.user_##name, tree[lane + step].user_##name);
#define YOKE_MERGE_PARTIAL(type, name, how, rest...) \
    YOKE_COMBINE(how, YOKE_OWN(own->user_##name), partials[first + lane].user_##name);
#define YOKE_STORE(type, name, how, index, element) \
    context->buffer_##index[element] = tree[0].user_##name;

struct yoke_totals {
    YOKE_REDUCTIONS(YOKE_TOTAL_FIELD)
};

YOKE_INLINE void yoke_reduction_reset(struct yoke_accumulators *own)
{
    /* These are the lanes' own, so no barrier is needed. */
    for (int yoke_lane = 0; yoke_lane < YOKE_PRIVATE_COPIES; yoke_lane++) {
        YOKE_REDUCTIONS(YOKE_RESET)
    }
}

/* Leaves the team's totals in tree[0]. Barriers are what a fold costs, so each level is wide. */
YOKE_INLINE void yoke_reduction_fold(const struct yoke_accumulators *own,
                                     YOKE_SHARED struct yoke_totals *tree)
{
    YOKE_LANES(lane) {
        YOKE_REDUCTIONS(YOKE_PUBLISH)
    }
    YOKE_UNROLL
    for (int reach = YOKE_FOLD_WIDTH, count = YOKE_LANE_COUNT; reach;
         count = min(count, reach), reach /= YOKE_FOLD_WIDTH)
        if (reach < count)
            YOKE_LANES(lane) {
                if (lane < reach) {
                    struct yoke_totals total = tree[lane];
                    YOKE_UNROLL
                    for (int step = reach; step < count; step += reach)
                        if (lane + step < count) {
                            YOKE_REDUCTIONS(YOKE_MERGE_LANE)
                        }
                    tree[lane] = total;
                }
            }
}

YOKE_INLINE void yoke_reduction_end_piece(const struct yoke_accumulators *own,
                                          YOKE_SHARED struct yoke_totals *tree,
                                          YOKE_GLOBAL struct yoke_totals *partial)
{
    yoke_reduction_fold(own, tree);
    YOKE_LANES(lane) {
        if (lane == 0)
            *partial = tree[0];
    }
}

YOKE_INLINE void yoke_reduction_finish(const struct yoke_context *context,
                                       const struct yoke_frame *frame,
                                       YOKE_SHARED struct yoke_totals *tree,
                                       YOKE_GLOBAL const struct yoke_totals *partials, int pieces)
{
    struct yoke_accumulators accumulators, *own = &accumulators;
    yoke_reduction_reset(own);
    YOKE_LANES(lane) {
        for (int first = 0; first + lane < pieces; first += YOKE_LANE_COUNT) {
            YOKE_REDUCTIONS(YOKE_MERGE_PARTIAL)
        }
    }
    yoke_reduction_fold(own, tree);
    YOKE_LANES(lane) {
        if (lane == 0) {
            YOKE_REDUCTIONS(YOKE_STORE)
        }
    }
}
