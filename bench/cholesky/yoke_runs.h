/* The ways to call Yoke. */
#pragma once

#include "race.h"

/* A plan is made and destroyed within the time. On the host, the call makes its own. */
cholesky_run yoke_on_pointers, yoke_on_pointers_unplanned;
cholesky_run yoke_on_handles, yoke_on_handles_unplanned;

/* One matrix, from registering it to having its factor where the matrix was. */
cholesky_run yoke_by_tiles;
cholesky_run yoke_by_quarters; /* With four tiles a side. */
