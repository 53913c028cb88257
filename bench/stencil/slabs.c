#include "stencil/slabs.h"

#include <string.h>

/* A GPU is joined by the host's cores, which only "auto" allows beside it. */
const char *backend_for_slabs(void)
{
    return settings.on_gpu ? "auto" : settings.backend;
}

struct yoke_stencil_options slab_on_each_device(void)
{
    struct yoke_stencil_options options = {0};
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device) && options.slab_count < YOKE_MAX_SLABS; i++)
        if (strcmp(device.backend, settings.backend) == 0 ||
            (settings.on_gpu && strcmp(device.backend, "cpu") == 0))
            options.slabs[options.slab_count++].device = i;
    return options;
}

bool has_devices_to_share(void)
{
    must(yoke_init(&(struct yoke_options){.backend = backend_for_slabs()}));
    const int count = slab_on_each_device().slab_count;
    must(yoke_shutdown());
    return count > 1;
}

static double run_whole(const struct workload *workload, int batch, void *result)
{
    struct workload whole = *workload;
    whole.split_backend = nullptr;
    const struct yoke_tiling reported = latest_tiling;
    const double seconds = yoke_contender.run(&whole, batch, result);
    latest_tiling = reported;
    return seconds;
}

const struct contender one_device_peer = {"one-device", run_whole, nullptr, {0}};
