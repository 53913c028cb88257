/* StarPU measures the bus on its first start. That prints warnings and resets each GPU, which
 * would free the program's own memory, so a child process does it beforehand. */
#pragma once

#include "support/environment.h"

/* Call after yoke_machine_survey(), with the same `environment`. */
yoke_status yoke_calibrate_if_needed(struct yoke_saved_variable **environment);
