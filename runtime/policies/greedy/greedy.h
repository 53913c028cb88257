/* greedy: placement on several devices, with no calibration.
 *
 * A ready task joins the line of the site where it costs least (placement.h). It is given to a
 * worker, and its data sent, only shortly before it can run (dealer.h). Until then an idle site may
 * take it. This file has StarPU's hooks, and the locking. */
#pragma once

#include "yoke/status.h"

#include <starpu.h>

/* Reads YOKE_GREEDY, before the policy starts. */
yoke_status yoke_greedy_choose_rule(void);

void yoke_greedy_start(unsigned context);
void yoke_greedy_stop(unsigned context);
int yoke_greedy_push(struct starpu_task *task);
struct starpu_task *yoke_greedy_pop(unsigned context);
void yoke_greedy_see_task(struct starpu_task *task);
void yoke_greedy_see_wait(unsigned context);
void yoke_greedy_see_start(struct starpu_task *task, unsigned context);
void yoke_greedy_see_end(struct starpu_task *task, unsigned context);
