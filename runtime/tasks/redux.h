/* STARPU_REDUX, with a kernel as the method that merges. */
#pragma once

#include "tasks/arguments.h"

/* The function of a kernel's `merger` codelet. */
void yoke_redux_merge(void *interfaces[], void *unused);

/* Reads the launch from a task with that function. */
yoke_status yoke_redux_read(struct starpu_task *task, struct yoke_arguments *arguments);
