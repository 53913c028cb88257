#include "solve/system.h"

#include "app.h"
#include "formats/output_file.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SIDE = 50 };
#define DEFAULT_PECLET 0.5

enum problem { POISSON, CONVECTION };
static const char *const problem_names[] = {
    [POISSON] = "poisson", [CONVECTION] = "convection", nullptr};

static struct {
    const char *matrix, *rhs, *guess, *problem, *cells;
    long side;
    double peclet;
} given = {.peclet = NAN};

const struct app_operand matrix_operand = {"F.mtx", &given.matrix};

const struct app_option system_option_table[] = {
    {"rhs", "F", "b, with a column for each solve (default: A times ones)", .text = &given.rhs},
    {"x0", "F", "a first guess for each column of b, or one for all (default: 0)",
     .text = &given.guess},
    {"problem", "P", "with no file, generate poisson (the default) or convection",
     .text = &given.problem},
    {"size", "N", "on a grid of N x N x N cells (default: 50)", .number = &given.side, .least = 1,
     .most = INT_MAX},
    {"cells", "XxYxZ", "or on one with these 1, 2 or 3 sides", .text = &given.cells},
    {"peclet", "P", "convection's cell Peclet number (default: 0.5)", .real = &given.peclet},
    {0}};

void check_system_is_spared(const char *option, const char *path)
{
    check_input_is_spared(option, path, given.matrix);
    check_input_is_spared(option, path, given.rhs);
    check_input_is_spared(option, path, given.guess);
}

/* The solver keeps its own copy of the values. */
static void require_system(double rows, double entries, double vectors)
{
    require_memory("this system", entries * (sizeof(int) + 2 * sizeof(double)) +
                                      rows * (sizeof(int) + vectors * sizeof(double)));
}

static double read_peclet(void)
{
    const bool has_peclet = !isnan(given.peclet);
    if (given.problem && read_choice("problem", given.problem, problem_names) == CONVECTION)
        return has_peclet ? given.peclet : DEFAULT_PECLET;
    if (has_peclet)
        fail(EXIT_USAGE, "--peclet needs --problem convection");
    return 0;
}

static struct yoke_csr generate_matrix(int work_vectors)
{
    if (given.side && given.cells)
        fail(EXIT_USAGE, "give --size or --cells, not both");
    const int side = given.cells ? 1 : given.side ? (int)given.side : DEFAULT_SIDE;
    int cells[3] = {side, side, side};
    if (given.cells)
        read_numbers("cells", given.cells, "40x30x20", 1, 3, cells);
    const double peclet = read_peclet(), rows = (double)cells[0] * cells[1] * cells[2];
    const int axes = (cells[0] > 1) + (cells[1] > 1) + (cells[2] > 1);
    require_system(rows, (1 + 2 * axes) * rows, 2 + work_vectors);
    struct yoke_csr matrix;
    must(yoke_csr_generate(cells, peclet, &matrix));
    return matrix;
}

static struct yoke_csr read_matrix(void)
{
    if (given.problem || given.side || given.cells || !isnan(given.peclet))
        fail(EXIT_USAGE, "--problem, --size, --cells and --peclet do not go with a matrix file");
    return market_read_square(given.matrix, 0);
}

static struct dense_matrix zeros(int rows, int columns)
{
    return (struct dense_matrix){rows, columns,
                                 zeroed_array((size_t)rows * (size_t)columns, sizeof(double))};
}

static struct dense_matrix row_sums(const struct yoke_csr *matrix)
{
    const struct dense_matrix sums = zeros(matrix->rows, 1);
    for (int row = 0; row < matrix->rows; row++) {
        for (int entry = matrix->row_starts[row]; entry < matrix->row_starts[row + 1]; entry++)
            sums.values[row] += matrix->values[entry];
        if (!isfinite(sums.values[row]))
            fail(EXIT_USAGE, "row %d adds up to more than a double holds, so b needs --rhs",
                 row + 1);
    }
    return sums;
}

static void read_guess(struct dense_matrix x)
{
    const struct dense_matrix guess = market_read_vectors("x0", given.guess, x.rows);
    if (guess.columns != 1 && guess.columns != x.columns)
        fail(EXIT_USAGE, "%s has %d columns, and b has %d", given.guess, guess.columns, x.columns);
    for (int column = 0; column < x.columns; column++)
        memcpy(column_of(x, column), column_of(guess, column % guess.columns),
               (size_t)x.rows * sizeof(double));
    free(guess.values);
}

struct linear_system system_load(int work_vectors)
{
    const struct yoke_csr matrix = given.matrix ? read_matrix() : generate_matrix(work_vectors);
    const struct dense_matrix b =
        given.rhs ? market_read_vectors("rhs", given.rhs, matrix.rows) : row_sums(&matrix);
    require_system(matrix.rows, matrix.row_starts[matrix.rows], 2.0 * b.columns + work_vectors);
    const struct dense_matrix x = zeros(b.rows, b.columns);
    if (given.guess)
        read_guess(x);
    return (struct linear_system){matrix, b, x, .has_guess = given.guess};
}

void system_free(struct linear_system *system)
{
    yoke_csr_free(&system->matrix);
    free(system->b.values);
    free(system->x.values);
}
