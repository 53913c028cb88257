#include "formats/grid.h"

#include "formats/line_reader.h"
#include "formats/output_file.h"

#include <math.h>
#include <stdlib.h>

struct reader {
    struct line_reader lines;
    size_t count;
    bool indexed; /* The first value had an index, so all must. */
};

#define REFUSE(...) REFUSE_LINE(&reader->lines, __VA_ARGS__)

static bool read_value(struct reader *reader, float *value)
{
    char *words[3], *end;
    const int count = read_words(&reader->lines, '#', words, 3);
    if (!count)
        return false;
    *value = (float)parse_real(&reader->lines, words[count - 1]);
    if (!isfinite(*value))
        REFUSE("'%s' is not a finite float", printable(words[count - 1]));
    if (!reader->count)
        reader->indexed = count == 2;
    if (count != 1 + reader->indexed)
        REFUSE("each line must hold one value, or else each an index and a value");
    if (reader->indexed && (strtoul(words[0], &end, 10) != reader->count || *end))
        REFUSE("a line with two numbers must start with the value's index, here %zu",
               reader->count);
    reader->count++;
    return true;
}

/* The array grows with the file, so a short file fails before much memory is taken. */
static float *read_values(struct reader *reader, size_t most_cells)
{
    float *values = nullptr;
    size_t capacity = 0;
    float value;
    for (size_t i = 0; read_value(reader, &value); i++) {
        if (i == most_cells)
            REFUSE("there are more values than the grid's %zu cells", most_cells);
        if (i == capacity)
            values = resize_array(values, capacity = 2 * i + 1024, sizeof *values);
        values[i] = value;
    }
    return values;
}

static float *cell_at_line(const struct grid *grid, size_t line)
{
    const size_t layers = (size_t)grid->layers;
    return grid->values + line % layers * grid_layer_cells(*grid) + line / layers;
}

struct grid grid_read(const char *path, int side, int layers, size_t most_cells)
{
    struct reader *reader = &(struct reader){.lines = open_lines(path)};
    float *values = read_values(
        reader, side ? grid_cells((struct grid){side, side, layers, nullptr}) : most_cells);
    close_lines(&reader->lines);

    if (!values)
        REFUSE("the file ends before any value");
    const int found = side ? side : (int)sqrt((double)reader->count / layers);
    const size_t cells = grid_cells((struct grid){found, found, layers, nullptr});
    if (side && reader->count != cells)
        REFUSE("the file ends after %zu values, and a %d x %d x %d grid needs %zu", reader->count,
               side, side, layers, cells);
    if (reader->count != cells)
        REFUSE("the file ends after %zu values, which is not a square grid of %d layer%s",
               reader->count, layers, layers > 1 ? "s" : "; see --layers");
    const struct grid grid = grid_allocate(found, found, layers);
    for (size_t i = 0; i < cells; i++)
        *cell_at_line(&grid, i) = values[i];
    free(values);
    return grid;
}

static bool write_lines(FILE *stream, const void *content)
{
    const struct grid *grid = content;
    for (size_t i = 0; i < grid_cells(*grid); i++)
        if (fprintf(stream, "%zu\t%.9g\n", i, *cell_at_line(grid, i)) < 0)
            return false;
    return true;
}

void grid_write(const char *path, struct grid grid)
{
    write_output(path, write_lines, &grid);
}
