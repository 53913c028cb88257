/** @file
 * Recording a round of launches once, and replaying it with no more work on the host.
 *
 *     yoke_record_begin(YOKE_BRANCHED);
 *     yoke_task_insert(&relax, ...);
 *     yoke_task_insert(&judge, ..., STARPU_RW, done, 0);
 *     yoke_record_end(&round);
 *     yoke_replay(round, 10000, done);
 *     yoke_recording_destroy(round);
 */
#ifndef YOKE_RECORD_H
#define YOKE_RECORD_H

#include "status.h"

#include <starpu.h>

YOKE_PUBLIC_BEGIN

struct yoke_recording;

enum yoke_order {
    /** On CUDA, launches that share no written handle run side by side. Those with reductions,
     * and wrapped codelets, keep their order among themselves.
     *
     * A round with STARPU_PRIORITY that is replayed once needs no graph. It runs on streams of
     * three priorities, which take the launches above 0, at 0 and below 0. */
    YOKE_BRANCHED,
    YOKE_SINGLE_FILE,
};

/** From now on, this thread's yoke_task_insert() checks and records a launch, and submits nothing.
 * It refuses the options that belong to one task, such as callbacks. StarPU's own calls are not
 * recorded, and stencils and solvers refuse to be. A round may not use both a handle and pieces
 * that were planned from it. */
yoke_status yoke_record_begin(enum yoke_order order);

/** Ends this thread's recording, also if it fails. The handles and kernels in @p recording must
 * stay as they are for as long as it is replayed, which is until yoke_shutdown() at the latest. */
yoke_status yoke_record_end(struct yoke_recording **recording);

/** Submits @p rounds rounds, with the values that were recorded.
 *
 * @p stop is NULL, or a handle whose data begins with an int. Once that is not 0 the replay ends,
 * but not at once, as the host seldom looks. So the kernels must test it too, and leave their
 * results alone when it is set. Their reductions are then empty ones, and STARPU_W buffers
 * undefined, so the kernel that sets the flag should copy out any total that is wanted. One round
 * at least is run.
 *
 * Under Yoke's policies the whole replay is one task, of its highest priority. Under StarPU's, or
 * if the round has over 512 launches or 64 handles, or mixes workers, or does not fit the device,
 * its launches are inserted in turn; with @p stop, this call then waits for them. */
yoke_status yoke_replay(struct yoke_recording *recording, long rounds, starpu_data_handle_t stop);

/** Replays that were submitted still run. NULL is ignored. */
void yoke_recording_destroy(struct yoke_recording *recording);

YOKE_PUBLIC_END
#endif
