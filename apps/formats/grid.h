/* A grid of floats, in Rodinia's text formats and as a picture. */
#pragma once

#include <stddef.h>

struct grid {
    int columns, rows, layers;
    float *values; /* Columns vary fastest, and layers slowest. For the caller to free(). */
};

static inline size_t grid_layer_cells(struct grid grid)
{
    return (size_t)grid.columns * (size_t)grid.rows;
}

static inline size_t grid_cells(struct grid grid)
{
    return grid_layer_cells(grid) * (size_t)grid.layers;
}

struct grid_summary {
    double least, most, mean;
    size_t most_at;
};

struct grid grid_allocate(int columns, int rows, int layers);
struct grid_summary grid_summarize(struct grid grid);

/* Reads a square grid. Each line holds a value, or its index from 0 and a value. In a file the
 * layer varies fastest, and the row slowest. A `side` of 0 is taken from the file, which may have
 * `most_cells`. Bad input ends the program, with the file and the line. */
struct grid grid_read(const char *path, int side, int layers, size_t most_cells);

/* Writes `index<TAB>value` lines, with enough digits to read each float back exactly. */
void grid_write(const char *path, struct grid grid);

enum grid_scale {
    GRID_HEAT,   /* From dark at the least value to bright at the greatest. */
    GRID_SIGNED, /* Blue below zero, white at it, and red above. */
};

/* libpng's limit. */
enum { GRID_LONGEST_DRAWN_SIDE = 1000000 };

/* Writes a PNG of the layer that has the greatest value. */
void grid_draw(const char *path, struct grid grid, enum grid_scale scale);
