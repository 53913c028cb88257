/* What the suites are made of. */
#pragma once

#include "contender.h"

#include <yoke/stencil.h>

extern struct settings {
    const char *suite, *backend;
    const char *workload; /* Only this one, or NULL. */
    int size;             /* Only this one, or 0. */
    const char *matrix;   /* A file for the krylov suite, or NULL. */
    int tile;             /* For the cholesky suite, or 0. */
    bool json, quick, sweep;

    /* Of the device that is measured. */
    const char *machine; /* Its name, if it is simulated. */
    char device[256];
    bool on_gpu;
    int cores;
    struct yoke_batch_model batch_model;
} settings;

void batch_suite(void);
void cholesky_suite(void);
void cholesky_batch_suite(void);
void kernels_suite(void);
void krylov_suite(void);
void placement_suite(void);
void stencil_suite(void);

/* The peer that drives the backend with the least in between. */
const struct contender *native_peer(void);

/* Bytes read and written in a second, by a plain copy far beyond the caches. Yoke must be stopped.
 */
double copy_bandwidth(void);

/* Sorts the values. */
double median(double *values, int count);

/* Whether the command line asks for this workload. */
bool is_wanted(const struct workload *workload);

/* Times Yoke and each peer in turn, checks that all agree, and reports. NULL peers are skipped. */
void measure(struct workload *workload, const struct contender *const peers[], int peer_count);
#define MEASURE(workload, ...)                                   \
    measure(workload, (const struct contender *[]){__VA_ARGS__}, \
            sizeof((const struct contender *[]){__VA_ARGS__}) / sizeof(void *))

/* Times Yoke at each batch size, beside its own choice and the model's prediction. */
void sweep(struct workload *workload);

/* Reports the processor time that a runtime with nothing to do takes in a second. */
void measure_idling(void);

/* The one-step stencil, as `chains` independent grids. */
struct workload stencil_workload(const char *name, int size, int chains);

/* Starts Yoke on the device that is measured. */
void start_yoke(struct yoke_options options);

/* That device's memory node. */
unsigned device_node(void);

/* Registers a vector in main memory, and copies it to that device. */
starpu_data_handle_t place_on_device(void *data, size_t count, size_t element_size);

/* The counters of Yoke's latest run, and its tiling if it was a stencil. */
extern struct yoke_stats latest_stats;
extern struct yoke_tiling latest_tiling;
