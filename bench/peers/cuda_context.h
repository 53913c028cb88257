/* What the CUDA peers share. */
#pragma once

#include <cuda_runtime_api.h>

void check(cudaError_t error);

/* Plain launches leave an H200 in a state in which each node of a graph takes 0.18 µs longer, until
 * it switches context. With a context of their own, the peers start as a fresh program would. */
void use_own_context(bool own);

/* Device memory that outlasts a run, one buffer a slot. The driver scrubs what is freed, which
 * would hold up the next contender's copies. */
void *cuda_kept_memory(int slot, size_t bytes);
