/* A square grid of floats, in Rodinia's text formats and as a picture. */
#pragma once

#include <stddef.h>

struct grid {
    int side;
    float *values; /* Row by row, for the caller to free(). */
};

static inline size_t grid_cells(struct grid grid)
{
    return (size_t)grid.side * (size_t)grid.side;
}

struct grid_summary {
    double least, most, mean;
};

struct grid grid_allocate(int side);
struct grid_summary grid_summarize(struct grid grid);

/* Each line holds a value, or its index from 0 and a value. A `side` of 0 is taken from the file,
 * up to `longest_side`. Bad input ends the program, with the file and the line. */
struct grid grid_read(const char *path, int side, int longest_side);

/* Writes `index<TAB>value` lines, with enough digits to read each float back exactly. */
void grid_write(const char *path, struct grid grid);

/* Writes a PNG heat map, from dark at the least value to bright at the greatest. */
void grid_draw(const char *path, struct grid grid);
