#include "workload.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void die(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("yoke-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(status); /* Workers may be running. */
}

void must(yoke_status status)
{
    if (status != YOKE_OK)
        die(status == YOKE_INVALID ? 2 : 3, "%s", yoke_last_error());
}

void *allocate(size_t bytes)
{
    void *memory = aligned_alloc(128, roundup(bytes, 128));
    if (!memory)
        die(3, "no memory for %zu bytes", bytes);
    return memory;
}

int field_count(const struct workload *workload)
{
    int count = 0;
    while (count < MAX_FIELDS && workload->fields[count].count)
        count++;
    return count;
}

size_t field_bytes(const struct field *field)
{
    static const size_t sizes[] = {
        [FLOATS] = sizeof(float), [DOUBLES] = sizeof(double), [INTS] = sizeof(int), [LETTERS] = 1};
    return field->count * sizes[field->element];
}

void *field_copy(const struct field *field)
{
    return memcpy(allocate(field_bytes(field)), field->data, field_bytes(field));
}

static void fill(struct field *field, uint64_t state)
{
    field->data = allocate(field_bytes(field));
    for (size_t i = 0; i < field->count; i++) {
        state = state * 6364136223846793005 + 1442695040888963407;
        const int bits = (int)(state >> 40);
        switch (field->element) {
        case FLOATS:
            ((float *)field->data)[i] = 1 + (float)bits * 0x1p-24f;
            break;
        case DOUBLES:
            ((double *)field->data)[i] = 1 + field->offset + bits * 0x1p-24;
            break;
        case INTS:
            ((int *)field->data)[i] = bits % 16;
            break;
        case LETTERS:
            ((char *)field->data)[i] = "ACGT"[bits % 4];
            break;
        }
    }
}

void workload_fill(struct workload *workload)
{
    for (int i = 0; i < field_count(workload); i++)
        if (!workload->fields[i].data)
            fill(&workload->fields[i], (uint64_t)i + 1);
}

void workload_free(struct workload *workload)
{
    for (int i = 0; i < field_count(workload); i++)
        free(workload->fields[i].data);
}

bool results_agree(const struct workload *workload, const void *a, const void *b)
{
    const struct field *field = &workload->fields[workload->result];
    if (field->element != FLOATS && field->element != DOUBLES)
        return memcmp(a, b, field_bytes(field)) == 0;
    const bool narrow = field->element == FLOATS;
    double slack = 0;
    for (size_t i = 0; workload->signed_tolerance && i < field->count; i++)
        slack = MAX(slack, workload->signed_tolerance * fabs(((const double *)b)[i]));
    for (size_t i = 0; i < field->count; i++) {
        const double x = narrow ? ((const float *)a)[i] : ((const double *)a)[i];
        const double y = narrow ? ((const float *)b)[i] : ((const double *)b)[i];
        if (!(fabs(x - y) <= slack + (narrow ? 1e-4 : 1e-10) * fabs(y)))
            return false;
    }
    return true;
}
