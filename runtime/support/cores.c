#include "support/cores.h"

#include "support/util.h"

enum { MAX_THREADS = 64, VALUES_WORTH_A_THREAD = 1 << 17 };

void yoke_run_on_cores(void *(*work)(void *), void *argument, size_t values)
{
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    const size_t wanted = MIN(values / VALUES_WORTH_A_THREAD, (size_t)MIN(cores, MAX_THREADS) - 1);
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    while (started < wanted && pthread_create(&helpers[started], nullptr, work, argument) == 0)
        started++;
    work(argument);
    while (started)
        pthread_join(helpers[--started], nullptr);
}
