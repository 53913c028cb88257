/* What the host's side of batched Cholesky shares. */
#pragma once

#include "batch_teams.h"
#include "machine.h"
#include "support/error.h"
#include "support/util.h"
#include "yoke/cholesky_batch.h"

/* So many parcels fit a device, unless one member alone is larger. */
enum { YOKE_PARCELS_IN_MEMORY = 8 };

struct yoke_cholesky_plan {
    int count;
    int largest;
    int *bins;   /* As batch_call.kernel.h lays them out, or NULL where they would not pay. */
    int *orders; /* A copy, kept only if the batch is split. */
    starpu_data_handle_t shared_bins; /* Made when a task first needs them. */
    bool is_pinned;                   /* If not, any device of the first one's kind will do. */
    int device_count;
    const struct yoke_device *devices[];
};

/* A call on StarPU's data, once it has been checked. */
struct yoke_batch_job {
    struct yoke_cholesky_batch batch;
    struct yoke_matrices sides;
    struct yoke_batch_solve_call call; /* With no columns, it is a factorisation. */
};

/* batch_vectors.c: vectors in StarPU's own memory. Only a thread that may wait can fill one. */

/* `contents` may be NULL. */
starpu_data_handle_t yoke_batch_vector(const void *contents, size_t count, size_t element_size);
starpu_data_handle_t yoke_batch_zeros(int count); /* Ints. */
/* Acquires it in main memory, for the caller to release. */
void *yoke_batch_hold(starpu_data_handle_t vector, enum starpu_data_access_mode mode);
/* Frees it once its tasks have run. NULL is ignored. */
void yoke_batch_drop(starpu_data_handle_t vector);

/* plan.c */

/* Makes `shared_bins` if need be. */
yoke_status yoke_plan_share_bins(struct yoke_cholesky_plan *plan);

/* batch.c */

/* The checks that all calls share. `plan` may be NULL. */
yoke_status yoke_batch_check(int count, enum yoke_triangle triangle, int columns,
                             const struct yoke_cholesky_plan *plan);

/* The kernels' value. A room is -1 for addresses. */
struct yoke_batch_solve_call yoke_batch_value(int count, enum yoke_triangle triangle,
                                              const struct yoke_cholesky_plan *plan, int64_t room,
                                              struct yoke_batch_sides sides);

/* Submits the job to the plan's first device, or with no plan to the best. */
yoke_status yoke_batch_submit(const struct yoke_batch_job *job, struct yoke_cholesky_plan *plan);

/* The mode for the first launch of a factorisation that writes to `info`. */
enum starpu_data_access_mode yoke_batch_info_mode(const struct yoke_cholesky_batch *batch);

/* Ends an insert's arguments, and keeps it to the device, or if not `is_pinned` to its kind. */
#define ON_DEVICE(device, is_pinned)                                                               \
    STARPU_EXECUTE_WHERE, (unsigned long long)yoke_device_where(device), STARPU_EXECUTE_ON_WORKER, \
        (is_pinned) && (device)->memory_node != STARPU_MAIN_RAM ? (device)->first_worker : -1, 0

/* A kernel in the precision of the vector `values`. */
#define KERNEL_FOR(values, name) \
    (starpu_vector_get_elemsize(values) == sizeof(float) ? &name##_f32 : &(name))

/* batch_parcels.c: cutting a batch into parcels, which are batches of their own on one device */

struct yoke_parcel {
    const struct yoke_device *device;
    int count;
    const int *members; /* Their indices in the whole batch. */
    /* Its matrices have no padding, and no contents yet. Its `info` is zeros. */
    struct yoke_batch_job job;
    struct yoke_cholesky_plan *plan;
};

struct yoke_deal {
    struct yoke_batch_solve_call call;
    size_t element_size;
    const int *orders;
    int *members; /* The largest first. */
    struct yoke_parcel *parcels;
    uint32_t count, capacity;
};

/* Fills in the rest of a deal from its first three fields, with orders that are all valid. Each
 * parcel goes to the device that would finish it soonest. Free the deal also if this fails. */
yoke_status yoke_deal_out(struct yoke_deal *deal, const struct yoke_device *const *devices,
                          int device_count);
void yoke_deal_free(struct yoke_deal *deal);

/* Makes a parcel's `job` and `plan`, and gives them up, with no wait, once they have been used. */
yoke_status yoke_parcel_open(const struct yoke_deal *deal, struct yoke_parcel *parcel);
void yoke_parcel_close(struct yoke_parcel *parcel);

/* batch_split.c */

/* Submits the job to all the plan's devices. */
yoke_status yoke_batch_split(const struct yoke_batch_job *job,
                             const struct yoke_cholesky_plan *plan);
