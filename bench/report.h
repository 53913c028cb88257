/* One comparison, as a line of a table or of JSON. */
#pragma once

#include "contender.h"

struct comparison {
    const struct workload *workload;
    const struct contender *peer;
    int variant;
    double seconds, peer_seconds;
    double compile_seconds;
    int batch;                /* The largest that Yoke used, or 0. */
    double copy_bandwidth;    /* In bytes a second, or 0. */
    double predicted_seconds; /* For the peer, or 0. */
};

void report(const struct comparison *comparison);
