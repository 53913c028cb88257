/* YOKE_CHECK: runs a launch on guarded copies of its buffers, and judges what it did to them.
 * docs/debugging.md lists what this finds. */
#pragma once

#include "kernels/program.h"

/* On a worker, for a task of one launch. */
yoke_status yoke_check_run(struct yoke_device *device, const struct yoke_sequence *sequence);
