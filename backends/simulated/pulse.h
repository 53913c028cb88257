/* A real worker polls, and so tries again at a copy that found no room. A simulated one may sleep
 * for ever instead, and SimGrid then ends the program as if all were well. So a pulse wakes the
 * workers now and then. If that does not help, it ends the program with an error. */
#pragma once

/* Each does nothing the second time. */
void yoke_pulse_start(void);
void yoke_pulse_stop(void);
