#include "formats/entries.h"

#include "failure.h"

#include <stdlib.h>

double entries_peak_bytes(double rows, double columns, double count)
{
    return 2 * count * sizeof(struct entry) + (rows + columns) * sizeof(int);
}

void entries_append(struct entries *entries, struct entry entry)
{
    if (entries->count == entries->capacity) {
        entries->capacity += entries->capacity / 2 + 1024;
        entries->list = resize_array(entries->list, entries->capacity, sizeof entry);
    }
    entries->list[entries->count++] = entry;
}

static int compare_places(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

static struct entry mirror_image(struct entry entry, double sign)
{
    return (struct entry){entry.column, entry.row, sign * entry.value};
}

const struct entry *entries_find_mirrored(struct entries *entries)
{
    bool below = false, above = false;
    for (size_t i = 0; i < entries->count; i++) {
        below |= entries->list[i].row > entries->list[i].column;
        above |= entries->list[i].row < entries->list[i].column;
    }
    if (!below || !above)
        return nullptr;
    entries_merge(entries);
    for (size_t i = 0; i < entries->count; i++) {
        const struct entry image = mirror_image(entries->list[i], 1);
        if (image.row < image.column &&
            bsearch(&image, entries->list, entries->count, sizeof image, compare_places))
            return &entries->list[i];
    }
    return nullptr;
}

void entries_mirror(struct entries *entries, double sign)
{
    for (size_t i = 0, listed = entries->count; i < listed; i++)
        if (entries->list[i].row != entries->list[i].column)
            entries_append(entries, mirror_image(entries->list[i], sign));
}

void entries_drop_zeros(struct entries *entries)
{
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++)
        if (entries->list[i].value != 0)
            entries->list[kept++] = entries->list[i];
    entries->count = kept;
}

enum axis { BY_ROW, BY_COLUMN };

static int index_along(enum axis axis, struct entry entry)
{
    return axis == BY_ROW ? entry.row : entry.column;
}

/* Where each row or column would start in a list sorted that way, and where the last would end. */
static int *find_starts(const struct entries *entries, enum axis axis)
{
    const int length = axis == BY_ROW ? entries->rows : entries->columns;
    int *starts = zeroed_array((size_t)length + 1, sizeof *starts);
    for (size_t i = 0; i < entries->count; i++)
        starts[index_along(axis, entries->list[i]) + 1]++;
    for (int i = 0; i < length; i++)
        starts[i + 1] += starts[i];
    return starts;
}

/* A stable counting sort into `spare`. It returns the old list, as the next spare. */
static struct entry *sort_along(struct entries *entries, enum axis axis, struct entry *spare)
{
    struct entry *list = entries->list;
    int *starts = find_starts(entries, axis);
    for (size_t i = 0; i < entries->count; i++)
        spare[starts[index_along(axis, list[i])]++] = list[i];
    free(starts);
    entries->list = spare;
    return list;
}

void entries_merge(struct entries *entries)
{
    struct entry *spare = resize_array(nullptr, entries->count, sizeof *spare);
    free(sort_along(entries, BY_ROW, sort_along(entries, BY_COLUMN, spare)));

    struct entry *list = entries->list;
    size_t kept = 0;
    for (size_t i = 0; i < entries->count; i++)
        if (kept && compare_places(&list[kept - 1], &list[i]) == 0)
            list[kept - 1].value += list[i].value;
        else
            list[kept++] = list[i];
    entries->count = kept;
}

struct yoke_csr entries_compress(const struct entries *entries)
{
    const struct yoke_csr csr = {.rows = entries->rows,
                                 .row_starts = find_starts(entries, BY_ROW),
                                 .columns = resize_array(nullptr, entries->count, sizeof(int)),
                                 .values = resize_array(nullptr, entries->count, sizeof(double))};
    for (size_t i = 0; i < entries->count; i++) {
        csr.columns[i] = entries->list[i].column;
        csr.values[i] = entries->list[i].value;
    }
    return csr;
}
