/* Generated matrices. */

#include "bands.h"
#include "support/error.h"
#include "support/util.h"

#include <limits.h>
#include <math.h>

enum { SKEWED_PERIOD = 100, SKEWED_RATIO = 10 };

static int largest_drawn(const struct yoke_batch_recipe *recipe)
{
    return recipe->orders == YOKE_ORDERS_SKEWED ? MAX(recipe->largest / SKEWED_RATIO, 1)
                                                : recipe->largest;
}

/* Every so many members have the largest order, from the first on. */
static int period_of_largest(const struct yoke_batch_recipe *recipe)
{
    return recipe->orders == YOKE_ORDERS_FIXED    ? 1
           : recipe->orders == YOKE_ORDERS_SKEWED ? SKEWED_PERIOD
                                                  : INT_MAX;
}

static uint64_t key_of(const struct yoke_batch_recipe *recipe, int member)
{
    return hash_word(hash_word(1, recipe->seed), (uint64_t)member);
}

static int order_of(const struct yoke_batch_recipe *recipe, int member)
{
    if (member % period_of_largest(recipe) == 0)
        return recipe->largest;
    const int most = largest_drawn(recipe);
    return 1 + (int)(fabs(random_at(key_of(recipe, member))) * most) % most;
}

double yoke_batch_recipe_length(const struct yoke_batch_recipe *recipe)
{
    const double n = recipe->largest, m = largest_drawn(recipe);
    const double largest_members = ceil((double)recipe->count / period_of_largest(recipe));
    const double mean_drawn = (m + 1) * ((2 * m + 1) / 6 + recipe->padding / 2.0);
    return largest_members * n * (n + recipe->padding) +
           (recipe->count - largest_members) * mean_drawn;
}

yoke_status yoke_batch_shape_create(const struct yoke_batch_recipe *recipe,
                                    struct yoke_batch_shape *shape)
{
    if (recipe->count < 0 || recipe->largest < 1 || recipe->padding < 0 ||
        recipe->padding > INT_MAX - recipe->largest)
        return yoke_fail(YOKE_INVALID, "a batch's count, largest order or padding is out of range");
    if (yoke_batch_recipe_length(recipe) > 0x1p56)
        return yoke_fail_no_memory();
    const size_t slots = (size_t)MAX(recipe->count, 1);
    *shape =
        (struct yoke_batch_shape){.recipe = *recipe,
                                  .orders = calloc(slots, sizeof(int)),
                                  .strides = calloc(slots, sizeof(int)),
                                  .starts = calloc(slots, sizeof(int64_t)),
                                  .first_rows = calloc(slots, sizeof(int64_t)),
                                  .element_size = recipe->floats ? sizeof(float) : sizeof(double)};
    if (!shape->orders || !shape->strides || !shape->starts || !shape->first_rows) {
        yoke_batch_shape_free(shape);
        return yoke_fail_no_memory();
    }
    for (int i = 0; i < recipe->count; i++) {
        const int n = shape->orders[i] = order_of(recipe, i);
        shape->strides[i] = n + recipe->padding;
        shape->starts[i] = (int64_t)shape->length;
        shape->first_rows[i] = (int64_t)shape->rows;
        shape->length += (size_t)n * (size_t)shape->strides[i];
        shape->rows += (size_t)n;
        shape->flops += n * (n + 1.0) * (2.0 * n + 1) / 6;
    }
    return YOKE_OK;
}

void yoke_batch_shape_free(struct yoke_batch_shape *shape)
{
    free(shape->orders);
    free(shape->strides);
    free(shape->starts);
    free(shape->first_rows);
    *shape = (struct yoke_batch_shape){0};
}

static void generate_columns(const struct yoke_batch_shape *shape, struct band band, void *values)
{
    const int64_t n = shape->orders[band.member], stride = shape->strides[band.member];
    const uint64_t key = key_of(&shape->recipe, band.member);
    const bool floats = shape->recipe.floats;
    for (int64_t j = band.begin; j < band.end; j++) {
        const int64_t top = top_of(shape, band.member, (int)j);
        for (int64_t i = 0; i < j; i++)
            store(values, floats, top + i, random_at(key + (uint64_t)(i * n + j)));
        store(values, floats, top + j, (double)n + 1 + random_at(key + (uint64_t)(j * n + j)));
        for (int64_t i = j + 1; i < n; i++)
            store(values, floats, top + i, random_at(key + (uint64_t)(j * n + i)));
        for (int64_t i = n; i < stride; i++)
            store(values, floats, top + i, NAN);
    }
}

void yoke_batch_generate(const struct yoke_batch_shape *shape, void *values)
{
    yoke_for_each_band(shape, generate_columns, values);
}
