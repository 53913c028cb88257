#include "formats/grid.h"

#include "app.h"
#include "formats/output_file.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_SIZE = 1024 };

static const char blanks[] = " \t\r\n", byte_order_mark[] = "\xEF\xBB\xBF";

struct reader {
    const char *path;
    FILE *stream;
    size_t line, count;
    bool indexed; /* The first value had an index, so all must. */
};

#define REFUSE(format, ...) \
    fail(EXIT_USAGE, "%s:%zu: " format, reader->path, reader->line, ##__VA_ARGS__)

/* Splits the next line that has words in it, and counts up to three of them. 0 is the end. */
static int read_words(struct reader *reader, char text[LINE_SIZE], char *words[3])
{
    int count = 0;
    while (!count && fgets(text, LINE_SIZE, reader->stream)) {
        reader->line++;
        if (!strchr(text, '\n') && !feof(reader->stream))
            REFUSE("this is not a line of UTF-8 text with one number on it");
        text[strcspn(text, "#")] = '\0';
        char *rest = text + (strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0);
        while (count < 3 && (words[count] = strtok_r(rest, blanks, &rest)))
            count++;
    }
    if (ferror(reader->stream))
        fail(EXIT_USAGE, "cannot read %s: %s", reader->path, strerror(errno));
    return count;
}

static float parse_number(const struct reader *reader, char *word)
{
    char *end;
    const float value = strtof(word, &end);
    for (char *letter = end; *letter; letter++)
        *letter = isprint((unsigned char)*letter) ? *letter : '?';
    if (*end)
        REFUSE("'%.40s' is not a number%s", word,
               *end == ',' ? "; write one value a line, with a decimal point" : "");
    if (!isfinite(value))
        REFUSE("'%.40s' is not a finite float", word);
    return value;
}

static bool read_value(struct reader *reader, float *value)
{
    char text[LINE_SIZE], *words[3], *end;
    const int count = read_words(reader, text, words);
    if (!count)
        return false;
    *value = parse_number(reader, words[count - 1]);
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
    float *values = NULL;
    size_t capacity = 0;
    float value;
    for (size_t i = 0; read_value(reader, &value); i++) {
        if (i == most_cells)
            REFUSE("there are more values than the grid's %zu cells", most_cells);
        if (i == capacity &&
            !(values = reallocarray(values, capacity = 2 * i + 1024, sizeof *values)))
            fail(EXIT_MACHINE, "there is no memory for the values of %s", reader->path);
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
    struct reader *reader = &(struct reader){.path = path, .stream = fopen(path, "re")};
    if (!reader->stream)
        fail(EXIT_USAGE, "cannot read %s: %s", path, strerror(errno));
    float *values = read_values(reader, side ? grid_cells((struct grid){side, side, layers, NULL})
                                             : most_cells);
    fclose(reader->stream);

    reader->line++;
    if (!values)
        REFUSE("the file ends before any value");
    const int found = side ? side : (int)sqrt((double)reader->count / layers);
    const size_t cells = grid_cells((struct grid){found, found, layers, NULL});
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
