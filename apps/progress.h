/* A line of progress on a terminal. */
#pragma once

/* Each call replaces the last one's line. It shows nothing unless the standard error is a terminal.
 */
[[gnu::format(printf, 1, 2)]] void draw_progress(const char *format, ...);
void clear_progress(void);

/* Calls `submit` for all the steps, in one piece or in several, and waits for them. Returns the
 * seconds that took. */
double run_steps(long steps, void (*submit)(void *problem, long steps), void *problem);
