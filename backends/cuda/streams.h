/* A branched round that runs only once, launched directly on several streams. A graph would take
 * longer to build than such a round takes to launch. */
#pragma once

#include "cuda/launch.h"

/* The worker's stream waits for it all, also after a failure. */
yoke_status yoke_streams_run(struct yoke_cuda_launcher *launcher);

/* A worker's streams and events are made as they are first needed. */
yoke_status yoke_streams_create(struct yoke_streams **streams);
void yoke_streams_destroy(struct yoke_streams *streams);
