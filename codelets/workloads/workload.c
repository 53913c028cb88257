/* Making a workload, and what it tells of itself. */

#include "workload.h"

#include "machine.h"
#include "support/error.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIELD_ALIGNMENT = 4096 };

static const struct workload_kind *const kinds[] = {&yoke_vec_workload,
                                                    &yoke_black_scholes_workload, &yoke_ml_workload,
                                                    &yoke_cg_workload, &yoke_mul_workload};

bool yoke_workload_at(int index, struct yoke_workload_info *info)
{
    if (index < 0 || index >= COUNT_OF(kinds))
        return false;
    *info = kinds[index]->info;
    return true;
}

static yoke_status find_kind(const char *name, const struct workload_kind **kind)
{
    char names[128] = "";
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        *kind = kinds[i];
        if (strcmp(kinds[i]->info.name, name) == 0)
            return YOKE_OK;
        sprintf(strchr(names, '\0'), "%s%s", i ? ", " : "", kinds[i]->info.name);
    }
    return yoke_fail(YOKE_INVALID, "unknown workload '%s'; the workloads are: %s", name, names);
}

/* Kernels index a piece with an int, and StarPU counts its elements in 32 bits. */
static yoke_status check_pieces(const struct yoke_workload *workload)
{
    for (const struct field *field = workload->fields; field->name; field++) {
        const int pieces = field->cut == SPLIT ? workload->parts : 1;
        if (field->rows < pieces)
            return yoke_fail(YOKE_INVALID, "%s of size %ld cannot be cut into %d parts",
                             workload->kind->info.name, workload->size, workload->parts);
        const int64_t elements = howmany(field->rows, pieces) * field->width;
        if (elements > YOKE_MAX_EXTENT)
            return yoke_fail(YOKE_INVALID,
                             "a part of %s would have %ld elements, and may have %d; take more "
                             "parts or a smaller size",
                             workload->kind->info.name, elements, YOKE_MAX_EXTENT);
    }
    return YOKE_OK;
}

static yoke_status lay_out(const struct yoke_workload_spec *spec, struct yoke_workload *workload)
{
    YOKE_TRY(find_kind(spec->name, &workload->kind));
    if (spec->size < 0 || spec->size > YOKE_MAX_EXTENT)
        return yoke_fail(YOKE_INVALID, "a workload's size is from 1 to %d, not %ld",
                         YOKE_MAX_EXTENT, spec->size);
    if (spec->parts < 0 || spec->parts > YOKE_WORKLOAD_MAX_PARTS)
        return yoke_fail(YOKE_INVALID, "a workload has from 1 to %d parts, not %d",
                         YOKE_WORKLOAD_MAX_PARTS, spec->parts);
    const struct workload_kind *kind = workload->kind;
    workload->size = spec->size            ? spec->size
                     : yoke_is_simulated() ? kind->info.paper_sizes[0]
                                           : kind->small_size;
    workload->parts = spec->parts ? spec->parts : kind->parts;
    kind->lay_out(workload);
    return check_pieces(workload);
}

static size_t field_bytes(const struct field *field)
{
    return (size_t)field->rows * row_bytes(field);
}

static size_t host_bytes(const struct field *field)
{
    return field->role == SCRATCH ? 0 : roundup(field_bytes(field), FIELD_ALIGNMENT);
}

/* Scratch counts too, since it lies in the host's memory on cores, or once a device evicts it. */
static yoke_status check_memory(const struct yoke_workload *workload)
{
    double needed = (double)workload->fields->rows * MAX(workload->kind->choices, 1) *
                    sizeof *workload->expected;
    for (const struct field *field = workload->fields; field->name; field++)
        needed += (double)field_bytes(field);
    const double present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return needed <= present
               ? YOKE_OK
               : yoke_fail(YOKE_NO_MEMORY,
                           "%s of size %ld needs %.1f GiB of memory, and the machine has %.1f GiB",
                           workload->kind->info.name, workload->size, needed / 0x1p30,
                           present / 0x1p30);
}

static yoke_status map_fields(struct yoke_workload *workload)
{
    for (const struct field *field = workload->fields; field->name; field++)
        workload->bytes += host_bytes(field);
    char *next =
        mmap(nullptr, workload->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (next == MAP_FAILED)
        return yoke_fail_no_memory();
    workload->memory = next;
    for (struct field *field = workload->fields; field->name; next += host_bytes(field++))
        field->host = field->role == SCRATCH ? nullptr : next;
    return YOKE_OK;
}

/* All the cores touch the pages before they are pinned, which starpu_malloc() would do on one. */
static yoke_status make_data(struct yoke_workload *workload)
{
    if (yoke_is_simulated())
        return YOKE_OK;
    YOKE_TRY(check_memory(workload));
    YOKE_TRY(map_fields(workload));
    madvise(workload->memory, workload->bytes, MADV_HUGEPAGE);
    workload->kind->generate(workload);
    yoke_workload_spoil(workload);
    workload->is_pinned = yoke_machine.ranking[0]->accelerator &&
                          starpu_memory_pin(workload->memory, workload->bytes) == 0;
    return YOKE_OK;
}

void yoke_workload_add(struct yoke_workload *workload, struct task task)
{
    if (reserve(&workload->tasks, &workload->task_capacity, workload->task_count + 1, sizeof task))
        workload->tasks[workload->task_count++] = task;
    else
        workload->lost_a_task = true;
}

static yoke_status make_tasks(struct yoke_workload *workload)
{
    workload->kind->list_tasks(workload);
    if (workload->lost_a_task)
        return yoke_fail_no_memory();
    for (uint32_t i = 0; i < workload->task_count; i++)
        YOKE_TRY(yoke_kernel_prepare(workload->tasks[i].kernel));
    return YOKE_OK;
}

static yoke_status build(const struct yoke_workload_spec *spec, struct yoke_workload *workload)
{
    YOKE_TRY(lay_out(spec, workload));
    YOKE_TRY(make_data(workload));
    return make_tasks(workload);
}

yoke_status yoke_workload_create(const struct yoke_workload_spec *spec, struct yoke_workload **made)
{
    YOKE_TRY(yoke_require_running());
    if (!spec || !spec->name || !made)
        return yoke_fail(YOKE_INVALID, "a workload needs a name, and a place to go");
    struct yoke_workload *workload = calloc(1, sizeof *workload);
    if (!workload)
        return yoke_fail_no_memory();
    const yoke_status status = build(spec, workload);
    if (status == YOKE_OK)
        *made = workload;
    else
        yoke_workload_destroy(workload);
    return status;
}

void yoke_workload_destroy(struct yoke_workload *workload)
{
    if (!workload)
        return;
    if (workload->is_pinned)
        starpu_memory_unpin(workload->memory, workload->bytes);
    if (workload->memory)
        munmap(workload->memory, workload->bytes);
    free(workload->tasks);
    free(workload->expected);
    free(workload);
}

struct yoke_workload_shape yoke_workload_shape(const struct yoke_workload *workload)
{
    struct yoke_workload_shape shape = {.size = workload->size,
                                        .parts = workload->parts,
                                        .tasks = (int)workload->task_count,
                                        .result_bytes = field_bytes(workload->fields)};
    for (const struct field *field = workload->fields; field->name; field++)
        shape.input_bytes += field->role == INPUT ? field_bytes(field) : 0;
    return shape;
}

int yoke_workload_part_of(const struct yoke_workload *workload, int task)
{
    return (unsigned)task < workload->task_count ? workload->tasks[task].part : NO_PART;
}

void *yoke_workload_data(const struct yoke_workload *workload, const char *name)
{
    const struct field *field = workload->fields;
    while (field->name && strcmp(field->name, name) != 0)
        field++;
    return field->host;
}
