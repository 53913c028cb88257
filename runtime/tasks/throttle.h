/* Bounds the memory of a thread that submits faster than the workers run. */
#pragma once

/* Pauses while the backlog is large and shrinking. It never waits for work that is blocked, since
 * this very thread may be the one to unblock it. */
void yoke_throttle(void);
