/* OpenBLAS's Cholesky, on the host's cores. */
#pragma once

#include "cholesky/race.h"

/* An OpenMP loop over a batch, with OpenBLAS on one thread for each matrix. */
cholesky_run lapack_loop;

/* One matrix, on OpenBLAS's own threads. */
cholesky_run lapack_threaded;
