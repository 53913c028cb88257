/* cuSOLVER's Cholesky, and what Yoke's side needs of CUDA. All are NULL in a build without it.
 * They use device 0 in its primary context, whose memory both sides work in. */
#pragma once

#include "cholesky/race.h"

OPTIONAL bool cuda_has_device(void);
OPTIONAL void *cuda_allocate_pinned(size_t bytes);
OPTIONAL void cuda_free_pinned(void *memory);
OPTIONAL void *cuda_stream(void);
OPTIONAL void cuda_wait_for_stream(void);

/* The batched calls take one order. These time the calls and the wait alone: sorting the batch,
 * padding it, and taking the answers out again are free. */
OPTIONAL cholesky_run cusolver_grouped, cusolver_padded;

/* One matrix. If it is in the host's memory, its triangle's way there and back counts. */
OPTIONAL cholesky_run cusolver_dense;
