#include "kernels/geometry.h"

#include "support/util.h"

enum { BURST = 4 };

struct yoke_geometry yoke_geometry_to_finish(const struct yoke_layout *layout)
{
    return (struct yoke_geometry){
        .groups = {1, 1, 1},
        .lanes = {layout->team ? (unsigned)layout->lanes[0] : YOKE_SIMT_FLAT_LANES,
                  layout->team ? (unsigned)layout->lanes[1] : 1}};
}

/* Groups of up to `lanes` threads, no wider than `width` unless the range is too low for that. */
static struct yoke_geometry tile(const unsigned extents[3], unsigned lanes, unsigned width,
                                 unsigned burst)
{
    // NOLINTBEGIN(clang-analyzer-core.DivideZero): no side is below 1.
    const unsigned rows = (unsigned)MIN(power_of_two_at_least(extents[1]), lanes);
    const unsigned across =
        (unsigned)MIN(power_of_two_at_least(extents[0]), MAX(width, lanes / rows));
    const unsigned down = MIN(rows, lanes / across);
    /* A burst's points lie 32 apart, so a narrower group gains nothing from them. */
    const unsigned span = across < 32 ? across : across * burst;
    return (struct yoke_geometry){
        .groups = {howmany(extents[0], span), howmany(extents[1], down), extents[2]},
        .lanes = {across, down}};
    // NOLINTEND(clang-analyzer-core.DivideZero)
}

static struct yoke_geometry flat_geometry(const unsigned extents[3],
                                          const struct yoke_simt_limits *limits)
{
    const unsigned most = (unsigned)power_of_two_at_least((uint64_t)limits->lanes + 1) / 2;
    if (limits->on_cores)
        return tile(extents, most, MIN(most, 128), 1);
    struct yoke_geometry geometry = tile(extents, MIN(most, 256), MIN(most, 128), 1);
    const unsigned long groups = yoke_geometry_groups(&geometry);
    if (limits->small_groups && groups > limits->small_groups) {
        geometry = tile(extents, MIN(most, 256), MIN(most, 32), most < 32 ? 1 : BURST);
        geometry.large = most >= 32;
    } else if (groups > limits->roomy_groups && most >= 512) {
        /* The chip starts only so many groups a microsecond. */
        geometry = tile(extents, 512, 128, 1);
    }
    return geometry;
}

struct yoke_geometry yoke_geometry_for(const struct yoke_layout *layout, const unsigned extents[3],
                                       const struct yoke_simt_limits *limits)
{
    const unsigned sides[3] = {MAX(extents[0], 1), MAX(extents[1], 1), MAX(extents[2], 1)};
    const uint64_t volume = (uint64_t)sides[0] * sides[1] * sides[2];
    struct yoke_geometry geometry = yoke_geometry_to_finish(layout);
    if (layout->reduction_count) {
        const uint64_t teams = layout->team ? volume : howmany(volume, YOKE_SIMT_FLAT_LANES);
        geometry.groups[0] = (unsigned)MIN(teams, YOKE_MAX_PARTIALS);
        geometry.large = teams > YOKE_MAX_PARTIALS;
    } else if (layout->team) {
        for (int axis = 0; axis < 3; axis++)
            geometry.groups[axis] = sides[axis];
        geometry.large = limits->small_groups && volume > limits->small_groups;
        geometry.together = layout->together;
    } else {
        geometry = flat_geometry(sides, limits);
    }
    return geometry;
}
