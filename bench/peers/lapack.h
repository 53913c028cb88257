/* OpenBLAS's Cholesky, on the host's cores. */
#pragma once

#include "cholesky/race.h"

/* An OpenMP loop over a batch, with OpenBLAS on one thread for each matrix. */
cholesky_run lapack_loop;
/* The same on an eighth of the cores: small matrices queue for the lock on OpenBLAS's buffers. */
cholesky_run lapack_narrow_loop;

/* One matrix, on OpenBLAS's own threads. */
cholesky_run lapack_threaded;
