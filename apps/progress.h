/* Timing a run of steps, with a progress bar on a terminal. */
#pragma once

double seconds_now(void);

/* Calls `submit` for all the steps, in one piece or in several, and waits for them. Returns the
 * seconds that took. */
double run_steps(long steps, void (*submit)(void *problem, long steps), void *problem);
