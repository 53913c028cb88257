#include "formats/grid.h"

#include "app.h"

#include <math.h>
#include <sys/param.h>

struct grid grid_allocate(int side)
{
    return (struct grid){side, allocate((size_t)side * (size_t)side * sizeof(float))};
}

struct grid_summary grid_summarize(struct grid grid)
{
    float least = INFINITY, most = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < grid_cells(grid); i++) {
        least = MIN(least, grid.values[i]);
        most = MAX(most, grid.values[i]);
        sum += grid.values[i];
    }
    return (struct grid_summary){least, most, sum / (double)grid_cells(grid)};
}
