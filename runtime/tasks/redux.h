/* STARPU_REDUX, with a kernel as the method that merges. */
#pragma once

/* The function of a kernel's `merger` codelet. */
void yoke_redux_merge(void *interfaces[], void *unused);
