/* yoke info: what this machine offers, and why anything is missing. */

#include "app.h"

#include <hwloc.h>

#ifdef STARPU_HAVE_HWLOC
static json_t *describe_topology(void)
{
    static const struct {
        const char *key;
        hwloc_obj_type_t type;
    } parts[] = {{"packages", HWLOC_OBJ_PACKAGE}, {"numa_nodes", HWLOC_OBJ_NUMANODE},
                 {"cores", HWLOC_OBJ_CORE},       {"threads", HWLOC_OBJ_PU},
                 {"l1_bytes", HWLOC_OBJ_L1CACHE}, {"l2_bytes", HWLOC_OBJ_L2CACHE},
                 {"l3_bytes", HWLOC_OBJ_L3CACHE}};
    hwloc_topology_t topology = starpu_get_hwloc_topology();
    json_t *described = json_object();
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        const struct hwloc_obj *first = hwloc_get_obj_by_type(topology, parts[i].type, 0);
        if (first)
            json_object_set_new(
                described, parts[i].key,
                json_integer(hwloc_obj_type_is_cache(first->type)
                                 ? (json_int_t)first->attr->cache.size
                                 : hwloc_get_nbobjs_by_type(topology, first->type)));
    }
    json_object_set_new(described, "memory_bytes",
                        json_integer((json_int_t)hwloc_get_root_obj(topology)->total_memory));
    return described;
}
#else
static json_t *describe_topology(void)
{
    return json_pack("{si}", "cores", (int)starpu_worker_get_count());
}
#endif

static json_t *describe_all(double seconds)
{
    json_t *backends = json_array(), *devices = json_array(), *schedulers = json_array();
    struct yoke_backend_info backend;
    for (int i = 0; yoke_backend_at(i, &backend); i++)
        json_array_append_new(backends, json_pack("{ss sb si ss*}", "name", backend.name, "built",
                                                  backend.built, "devices", backend.devices,
                                                  "missing", backend.missing));
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device); i++)
        json_array_append_new(devices,
                              json_pack("{ss si ss si sI sb sf sf}", "backend", device.backend,
                                        "id", device.id, "name", device.name, "workers",
                                        device.workers, "memory_bytes", (json_int_t)device.memory,
                                        "accelerator", device.accelerator, "graph_node_seconds",
                                        device.batch_model.node_seconds, "graph_replay_seconds",
                                        device.batch_model.replay_seconds));
    struct yoke_scheduler_info scheduler;
    for (int i = 0; yoke_scheduler_at(i, &scheduler); i++)
        json_array_append_new(schedulers, json_string(scheduler.name));

    json_t *result = begin_result(seconds);
    json_object_update_new(result,
                           json_pack("{so so so so}", "topology", describe_topology(), "backends",
                                     backends, "devices", devices, "schedulers", schedulers));
    return result;
}

static void print_topology(void)
{
    json_t *topology = describe_topology(), *value;
    const char *key;
    puts("Topology");
    json_object_foreach(topology, key, value)
        printf("  %-14s%" JSON_INTEGER_FORMAT "\n", key, json_integer_value(value));
    json_decref(topology);
}

static void print_devices(void)
{
    printf("\nBackends (kernels go to %s)\n", yoke_backend_name());
    struct yoke_backend_info backend;
    for (int i = 0; yoke_backend_at(i, &backend); i++)
        printf("  %-14s%s%s\n", backend.name, backend.missing ? "not in use: " : "ready",
               backend.missing ? backend.missing : "");

    puts("\nDevices");
    struct yoke_device_info device;
    for (int i = 0; yoke_device_at(i, &device); i++) {
        const int used = printf("  %d: %s", i, device.backend);
        printf("%*s%s, %d worker%s, %.1f GiB\n", 16 - used, "", device.name, device.workers,
               device.workers == 1 ? "" : "s", (double)device.memory / 0x1p30);
        if (device.batch_model.node_seconds > 0)
            printf("%16sa graph costs %.2f µs a kernel to build, and %.2f µs a replay\n", "",
                   1e6 * device.batch_model.node_seconds, 1e6 * device.batch_model.replay_seconds);
    }
}

static void print_schedulers(void)
{
    printf("\nSchedulers for STARPU_SCHED (now %s)\n", yoke_scheduler_name());
    struct yoke_scheduler_info scheduler;
    for (int i = 0; yoke_scheduler_at(i, &scheduler); i++)
        printf("  %-36s%s\n", scheduler.name, scheduler.description);
}

static void run(void)
{
    const double began = yoke_seconds();
    start_runtime();
    if (common_options.json) {
        print_result(describe_all(yoke_seconds() - began));
    } else {
        if (yoke_is_simulated())
            printf("Simulated machine %s\n\n", getenv("YOKE_MACHINE"));
        print_topology();
        print_devices();
        print_schedulers();
    }
    must(yoke_shutdown());
}

const struct app info_app = {
    "info", "Show the topology, devices, backends and schedulers.", {nullptr}, .run = run};
