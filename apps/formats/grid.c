#include "formats/grid.h"

#include "app.h"

#include <math.h>
#include <sys/param.h>

struct grid grid_allocate(int columns, int rows, int layers)
{
    struct grid grid = {columns, rows, layers, nullptr};
    grid.values = allocate(grid_cells(grid) * sizeof(float));
    return grid;
}

struct grid_summary grid_summarize(struct grid grid)
{
    float least = INFINITY, most = -INFINITY;
    double sum = 0;
    size_t most_at = 0;
    for (size_t i = 0; i < grid_cells(grid); i++) {
        least = MIN(least, grid.values[i]);
        most_at = grid.values[i] > most ? i : most_at;
        most = MAX(most, grid.values[i]);
        sum += grid.values[i];
    }
    return (struct grid_summary){least, most, sum / (double)grid_cells(grid), most_at};
}
