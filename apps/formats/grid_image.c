#include "formats/grid.h"

#include "app.h"
#include "formats/output_file.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <sys/param.h>

/* A smaller grid is drawn with several pixels to a cell. */
enum { LEAST_PIXELS = 512, SHADES = 256 };

/* Colours at even steps, each lighter than the last, so that the map also reads in grey. */
static const float ramp[][3] = {
    {8, 8, 32}, {72, 20, 120}, {184, 52, 88}, {248, 140, 24}, {252, 248, 180}};

static void fill_palette(png_byte palette[SHADES][3])
{
    const int spans = sizeof ramp / sizeof *ramp - 1;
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
    const struct grid *grid = content;
    const struct grid_summary summary = grid_summarize(*grid);
    const double scale =
        summary.most > summary.least ? (SHADES - 1) / (summary.most - summary.least) : 0;
    const size_t cells = (size_t)grid->side, zoom = howmany(LEAST_PIXELS, cells),
                 side = zoom * cells;
    png_byte *pixels = allocate(side * side), palette[SHADES][3];
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++)
            pixels[y * side + x] = (png_byte)lrint(
                scale * (grid->values[y / zoom * cells + x / zoom] - summary.least));
    fill_palette(palette);

    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)side,
                       .height = (png_uint_32)side,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .colormap_entries = SHADES};
    const bool written = png_image_write_to_stdio(&image, stream, 0, pixels, 0, palette);
    free(pixels);
    return written;
}

void grid_draw(const char *path, struct grid grid)
{
    write_output(path, write_png, &grid);
}
