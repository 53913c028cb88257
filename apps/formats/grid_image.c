#include "formats/grid.h"

#include "app.h"
#include "formats/output_file.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <sys/param.h>

/* A smaller grid is drawn with several pixels to a cell. */
enum { LEAST_PIXELS = 512, SHADES = 256 };

/* Colours at even steps. Heat's are each lighter than the last, so that they also read in grey. */
static const float ramps[][5][3] = {
    [GRID_HEAT] = {{8, 8, 32}, {72, 20, 120}, {184, 52, 88}, {248, 140, 24}, {252, 248, 180}},
    [GRID_SIGNED] = {
        {16, 56, 128}, {96, 156, 208}, {250, 250, 250}, {228, 124, 96}, {140, 16, 36}}};

struct picture {
    struct grid grid;
    enum grid_scale scale;
};

static void fill_palette(enum grid_scale scale, png_byte palette[SHADES][3])
{
    const float (*ramp)[3] = ramps[scale];
    const int spans = sizeof *ramps / sizeof **ramps - 1;
    for (int shade = 0; shade < SHADES; shade++) {
        const int span = shade * spans / SHADES;
        const float along = (float)(shade * spans % SHADES) / SHADES;
        for (int channel = 0; channel < 3; channel++)
            palette[shade][channel] =
                (png_byte)((1 - along) * ramp[span][channel] + along * ramp[span + 1][channel]);
    }
}

static bool write_png(FILE *stream, const void *content)
{
    const struct picture *picture = content;
    const struct grid *grid = &picture->grid;
    const struct grid_summary summary = grid_summarize(*grid);
    const double reach = MAX(summary.most, -summary.least);
    const double least = picture->scale == GRID_HEAT ? summary.least : reach ? -reach : -1;
    const double most = picture->scale == GRID_HEAT ? summary.most : -least;
    const double scale = most > least ? (SHADES - 1) / (most - least) : 0;
    const size_t columns = (size_t)grid->columns, rows = (size_t)grid->rows;
    const size_t zoom = howmany(LEAST_PIXELS, MAX(columns, rows)), width = zoom * columns,
                 height = zoom * rows;
    png_byte *pixels = allocate(width * height), palette[SHADES][3];
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            pixels[y * width + x] =
                (png_byte)lrint(scale * (grid->values[y / zoom * columns + x / zoom] - least));
    fill_palette(picture->scale, palette);

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = SHADES};
    const bool written = png_image_write_to_stdio(&image, stream, 0, pixels, 0, palette);
    free(pixels);
    return written;
}

void grid_draw(const char *path, struct grid grid, enum grid_scale scale)
{
    grid.values += grid_summarize(grid).most_at / grid_layer_cells(grid) * grid_layer_cells(grid);
    grid.layers = 1;
    write_output(path, write_png, &(struct picture){grid, scale});
}
