#include "machine.h"

#include "support/error.h"
#include "support/util.h"

#include <stdio.h>
#include <string.h>

struct yoke_machine yoke_machine;

yoke_status yoke_require_running(void)
{
    return yoke_machine.running ? YOKE_OK : yoke_fail(YOKE_INVALID, "call yoke_init() first");
}

yoke_status yoke_backend_find(const char *name, const struct yoke_backend **backend)
{
    char names[128] = "auto";
    for (const struct yoke_registration *entry = yoke_registry; entry->name; entry++) {
        snprintf(strchr(names, '\0'), sizeof names - strlen(names), ", %s", entry->name);
        if (strcmp(entry->name, name) != 0)
            continue;
        *backend = entry->backend;
        if (!entry->backend)
            return yoke_fail(YOKE_NO_DEVICE, "backend %s: %s", name, entry->how_to_build);
        if (entry->backend->version != YOKE_BACKEND_VERSION)
            return yoke_fail(YOKE_NO_DEVICE, "backend %s was written for another Yoke", name);
        return YOKE_OK;
    }
    return yoke_fail(YOKE_INVALID, "unknown backend '%s'; the backends are: %s", name, names);
}

void yoke_install_everywhere(struct starpu_codelet *codelet, yoke_codelet_function function)
{
    for (const struct yoke_registration *entry = yoke_registry; entry->name; entry++)
        if (entry->backend)
            entry->backend->install(codelet, function);
}

static void name_variable(char name[64], const char *before, const struct yoke_backend *backend,
                          const char *after)
{
    snprintf(name, 64, "STARPU_%s%s%s", before, backend->starpu_name, after);
}

static yoke_status override_number(struct yoke_saved_variable **environment, const char *name,
                                   size_t number)
{
    char text[32];
    snprintf(text, sizeof text, "%zu", number);
    return yoke_variable_set(environment, name, text);
}

static yoke_status override_list(struct yoke_saved_variable **environment, const char *name,
                                 const int *items, int count)
{
    char text[12 * STARPU_NMAXWORKERS] = "";
    if (count > STARPU_NMAXWORKERS)
        return yoke_fail(YOKE_INVALID, "StarPU allows %d workers at most", STARPU_NMAXWORKERS);
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < i; j++)
            if (items[j] == items[i])
                return yoke_fail(YOKE_INVALID, "core or device %d is listed twice", items[i]);
        sprintf(strchr(text, '\0'), i ? " %d" : "%d", items[i]);
    }
    return yoke_variable_set(environment, name, text);
}

static bool is_capped(const struct yoke_backend *backend, int devices)
{
    for (int device = -1; device < devices; device++) {
        char name[64], ending[32];
        snprintf(ending, sizeof ending, "_%d_MEM", device);
        name_variable(name, "LIMIT_", backend, device < 0 ? "_MEM" : ending);
        if (getenv(name))
            return true;
    }
    return false;
}

/* Tells StarPU which of a backend's devices to take, and counts them in `taken`. */
static yoke_status choose_devices(const struct yoke_backend *backend, struct yoke_survey *survey,
                                  const struct yoke_backend *chosen,
                                  struct yoke_saved_variable **environment, int *taken)
{
    const struct yoke_options *options = &yoke_machine.options;
    char count_name[64], name[64];
    name_variable(count_name, "N", backend, "");
    if (chosen ? chosen != backend : survey->only_by_request) {
        if (!survey->missing)
            survey->missing = "another backend was chosen";
        return yoke_variable_set(environment, count_name, "0");
    }
    if (chosen && !survey->devices)
        return yoke_fail(YOKE_NO_DEVICE, "backend %s: %s", backend->name, survey->missing);
    if (survey->devices)
        survey->missing = nullptr;

    if (options->device_memory_mib) {
        name_variable(name, "LIMIT_", backend, "_MEM");
        YOKE_TRY(override_number(environment, name, options->device_memory_mib));
    }
    /* StarPU takes small buffers out of 32 MiB chunks, and waits for ever for one past a cap. */
    if (is_capped(backend, survey->devices) && !getenv("STARPU_SUBALLOCATOR"))
        YOKE_TRY(yoke_variable_set(environment, "STARPU_SUBALLOCATOR", "0"));
    if (!options->device_count) {
        const int limit = starpu_getenv_number(count_name);
        *taken += limit < 0 ? survey->devices : MIN(limit, survey->devices);
        return YOKE_OK;
    }
    for (int i = 0; i < options->device_count; i++)
        if (options->devices[i] < 0 || options->devices[i] >= survey->devices)
            return yoke_fail(YOKE_NO_DEVICE, "backend %s has no device %d: it has %d, from 0 up",
                             backend->name, options->devices[i], survey->devices);
    *taken += options->device_count;
    name_variable(name, "WORKERS_", backend, "ID");
    YOKE_TRY(override_list(environment, name, options->devices, options->device_count));
    return override_number(environment, count_name, (size_t)options->device_count);
}

static yoke_status choose_cores(int device_workers, struct yoke_saved_variable **environment)
{
    const struct yoke_options *options = &yoke_machine.options;
    int workers = MAX(options->cpu_workers, 0);
    if (options->core_count) {
        const int free_cores = MAX(options->core_count - device_workers, 0);
        if (workers > free_cores)
            return yoke_fail(YOKE_INVALID, "%d CPU workers do not fit on the %d free cores listed",
                             workers, free_cores);
        for (int i = 0; i < options->core_count; i++)
            if (options->cores[i] < 0 || options->cores[i] >= sysconf(_SC_NPROCESSORS_ONLN))
                return yoke_fail(YOKE_INVALID, "there is no core %d", options->cores[i]);
        workers = options->cpu_workers ? workers : free_cores;
        YOKE_TRY(override_list(environment, "STARPU_WORKERS_CPUID", options->cores,
                               options->core_count));
    }
    if (!options->core_count && !options->cpu_workers)
        return YOKE_OK;
    return override_number(environment, "STARPU_NCPU", (size_t)workers);
}

yoke_status yoke_machine_survey(const struct yoke_backend *chosen,
                                struct yoke_saved_variable **environment)
{
    if (yoke_machine.options.device_count && !(chosen && chosen->starpu_name))
        return yoke_fail(YOKE_INVALID, "a list of devices needs a device backend to be named");
    int device_workers = 0;
    for (int i = 0; yoke_registry[i].name; i++) {
        const struct yoke_backend *backend = yoke_registry[i].backend;
        if (!backend || !backend->survey)
            continue;
        struct yoke_survey *survey = &yoke_machine.surveys[i];
        YOKE_TRY(backend->survey(environment, survey));
        YOKE_TRY(choose_devices(backend, survey, chosen, environment, &device_workers));
    }
    return choose_cores(device_workers, environment);
}

static yoke_status open_devices(const struct yoke_backend *backend)
{
    const int first = yoke_machine.device_count;
    for (int worker = 0; worker < (int)starpu_worker_get_count(); worker++) {
        if (starpu_worker_get_type(worker) != backend->worker_type)
            continue;
        const int id = backend->starpu_name ? starpu_worker_get_devid(worker) : 0;
        int index = first;
        while (index < yoke_machine.device_count && yoke_machine.devices[index].id != id)
            index++;
        if (index == YOKE_MAX_DEVICES)
            return yoke_fail(YOKE_INVALID, "Yoke drives %d devices at most", YOKE_MAX_DEVICES);
        struct yoke_device *device = yoke_machine.device_of_worker[worker] =
            &yoke_machine.devices[index];
        if (index == yoke_machine.device_count) {
            const unsigned node = starpu_worker_get_memory_node((unsigned)worker);
            const starpu_ssize_t memory = starpu_memory_get_total(node);
            *device = (struct yoke_device){.backend = backend,
                                           .index = yoke_machine.device_count++,
                                           .id = id,
                                           .first_worker = worker,
                                           .memory_node = node,
                                           .memory = memory > 0 ? (size_t)memory : SIZE_MAX,
                                           .largest_buffer = SIZE_MAX};
        }
        device->workers++;
    }
    for (int i = first; i < yoke_machine.device_count; i++)
        YOKE_TRY(backend->open(&yoke_machine.devices[i]));
    return YOKE_OK;
}

/* Accelerators in the registry's order, then the host's cores, then other ways to those cores. */
static int tier_of(const struct yoke_device *device)
{
    return device->accelerator ? 0 : device->backend->starpu_name ? 2 : 1;
}

static const char *why_missing(int backend)
{
    const char *surveyed = yoke_machine.surveys[backend].missing;
    return surveyed ? surveyed
                    : "StarPU started no worker for it; see STARPU_NCPU, STARPU_NCUDA and "
                      "STARPU_NOPENCL";
}

yoke_status yoke_machine_open(const struct yoke_backend *chosen)
{
    for (int i = 0; yoke_registry[i].name; i++) {
        const struct yoke_backend *backend = yoke_registry[i].backend;
        const int before = yoke_machine.device_count;
        if (backend)
            YOKE_TRY(open_devices(backend));
        if (chosen && chosen == backend && yoke_machine.device_count == before)
            return yoke_fail(YOKE_NO_DEVICE, "backend %s: %s", chosen->name, why_missing(i));
    }
    for (int tier = 0; tier < 3; tier++)
        for (int i = 0; i < yoke_machine.device_count; i++) {
            const struct yoke_device *device = &yoke_machine.devices[i];
            if (tier_of(device) == tier && (!chosen || device->backend == chosen) &&
                !(yoke_machine.allowed & yoke_device_where(device))) {
                yoke_machine.allowed |= yoke_device_where(device);
                yoke_machine.ranking[yoke_machine.ranked++] = device;
            }
        }
    return yoke_machine.ranked ? YOKE_OK
                               : yoke_fail(YOKE_NO_DEVICE, "StarPU has no worker that Yoke drives");
}

void yoke_machine_close(void)
{
    for (int i = 0; i < yoke_machine.device_count; i++)
        yoke_machine.devices[i].backend->close(&yoke_machine.devices[i]);
    memset(&yoke_machine, 0, sizeof yoke_machine);
}

/* StarPU waits for ever for room that cannot be had, so such a task must not reach it. */
yoke_status yoke_machine_fit(size_t total_bytes, size_t largest_buffer, uint32_t *where)
{
    for (int i = 0; i < yoke_machine.device_count; i++) {
        const struct yoke_device *device = &yoke_machine.devices[i];
        const bool too_many = total_bytes > device->memory;
        if (!device->backend->starpu_name || !(*where & yoke_device_where(device)) ||
            (!too_many && largest_buffer <= device->largest_buffer))
            continue;
        *where &= ~yoke_device_where(device);
        if (!*where)
            return yoke_fail(YOKE_NO_MEMORY, "%s needs %.1f MiB of memory, and %s allows %.1f MiB",
                             too_many ? "the data" : "one buffer",
                             (double)(too_many ? total_bytes : largest_buffer) / 0x1p20,
                             device->name,
                             (double)(too_many ? device->memory : device->largest_buffer) / 0x1p20);
    }
    return YOKE_OK;
}

int yoke_machine_count(uint32_t where)
{
    int count = 0;
    for (int i = 0; i < yoke_machine.device_count; i++)
        count += (where & yoke_device_where(&yoke_machine.devices[i])) != 0;
    return count;
}

yoke_status yoke_machine_find_device(const int *wanted, const struct yoke_device **device)
{
    const int index = wanted ? *wanted : yoke_machine.ranking[0]->index;
    if (index < 0 || index >= yoke_machine.device_count)
        return yoke_fail(YOKE_NO_DEVICE, "there is no device %d; they go from 0 to %d", index,
                         yoke_machine.device_count - 1);
    *device = &yoke_machine.devices[index];
    if (!(yoke_device_where(*device) & yoke_machine.allowed))
        return yoke_fail(YOKE_NO_DEVICE, "device %d is on %s, and kernels were kept to %s", index,
                         (*device)->backend->name, yoke_backend_name());
    return YOKE_OK;
}

bool yoke_is_simulated(void)
{
    return YOKE_SIMULATED;
}

double yoke_seconds(void)
{
    return seconds_now();
}

const char *yoke_backend_name(void)
{
    return yoke_machine.running ? yoke_machine.ranking[0]->backend->name : nullptr;
}

bool yoke_backend_at(int index, struct yoke_backend_info *info)
{
    for (int i = 0; i <= index; i++)
        if (!yoke_registry[i].name)
            return false;
    if (index < 0)
        return false;
    const struct yoke_registration *entry = &yoke_registry[index];
    *info = (struct yoke_backend_info){.name = entry->name, .built = entry->backend != nullptr};
    for (int i = 0; i < yoke_machine.device_count; i++)
        info->devices += yoke_machine.devices[i].backend == entry->backend;
    if (!info->devices)
        info->missing = info->built ? why_missing(index) : entry->how_to_build;
    return true;
}

bool yoke_device_at(int index, struct yoke_device_info *info)
{
    if (index < 0 || index >= yoke_machine.device_count)
        return false;
    const struct yoke_device *device = &yoke_machine.devices[index];
    *info = (struct yoke_device_info){.backend = device->backend->name,
                                      .name = device->name,
                                      .id = device->id,
                                      .workers = device->workers,
                                      .memory_node = device->memory_node,
                                      .memory = device->memory,
                                      .accelerator = device->accelerator,
                                      .teams = device->teams,
                                      .batch_model = device->batch_model};
    return true;
}
