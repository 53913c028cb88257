#include "calibration.h"

#include "machine.h"
#include "support/cache.h"
#include "support/error.h"
#include "support/process.h"
#include "support/util.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum { NAME_SIZE = 64 }; /* StarPU cuts a longer host name. */

/* StarPU keeps one calibration for each host name, and redoes it when the count of devices
 * differs. A name for each view of the machine lets the views take turns. */
static void name_this_view(char name[NAME_SIZE])
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): its last byte stays 0
    host[strcspn(host, ".")] = '\0';

    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    uint64_t view = hash_word((uint64_t)sysconf(_SC_NPROCESSORS_ONLN), (uint64_t)CPU_COUNT(&cores));
    view = hash_word(view, STARPU_MAXNODES);
    for (int i = 0; yoke_registry[i].name; i++)
        view = hash_word(view, (uint64_t)yoke_machine.surveys[i].devices);
    snprintf(name, NAME_SIZE, "%.48s-%08x", getenv_or("STARPU_HOSTNAME", host), (unsigned)view);
}

/* Changes when the calibration's files are missing or damaged, wherever StarPU keeps them. */
static uint64_t fingerprint_files(const char *name)
{
    static const char *const kinds[] = {"config", "affinity", "latency", "bandwidth",
                                        "platform.xml"};
    const char *home = getenv_or("XDG_CACHE_HOME", getenv_or("STARPU_HOME", getenv_or("HOME", "")));
    const char *folders[2][2] = {{getenv_or("STARPU_PERF_MODEL_DIR", ""), ""},
                                 {home, "/.starpu/sampling"}};
    uint64_t fingerprint = 0;
    for (int folder = 0; folder < COUNT_OF(folders); folder++)
        for (int kind = 0; kind < COUNT_OF(kinds); kind++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%s%s/bus/%s.%s", folders[folder][0], folders[folder][1],
                     name, kinds[kind]);
            struct yoke_blob file;
            if (yoke_blob_read_path(path, &file)) {
                fingerprint = XXH3_64bits_withSeed(file.data, file.size, fingerprint);
                free(file.data);
            }
        }
    return fingerprint;
}

static yoke_status run_calibrator(void)
{
    Dl_info library;
    dladdr(&yoke_machine, &library);
    const char *slash = strrchr(library.dli_fname, '/');
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s../libexec/yoke-calibrate",
             slash ? (int)(slash + 1 - library.dli_fname) : 0, library.dli_fname);

    if (yoke_machine.options.on_progress)
        yoke_machine.options.on_progress("measuring this machine's memory bus, once");
    struct yoke_blob output;
    const int status = yoke_process_run((const char *[]){path, nullptr}, "", &output);
    AUTO_FREE char *said = output.data;
    if (status != 0)
        return yoke_fail(YOKE_SYSTEM_ERROR, "could not calibrate StarPU with %s: %s", path,
                         status < 0 ? strerror(errno) : said);
    return YOKE_OK;
}

static bool is_calibrated(const char *const key[], const char *name)
{
    const uint64_t fingerprint = fingerprint_files(name);
    struct yoke_blob stamp;
    if (!yoke_cache_load(key, nullptr, &stamp))
        return false;
    AUTO_FREE char *stamped = stamp.data;
    return stamp.size == sizeof fingerprint && memcmp(stamped, &fingerprint, stamp.size) == 0;
}

yoke_status yoke_calibrate_if_needed(struct yoke_saved_variable **environment)
{
    char name[NAME_SIZE];
    name_this_view(name);
    const bool forced = starpu_getenv_number("STARPU_BUS_CALIBRATE") > 0;
    YOKE_TRY(yoke_variable_set(environment, "STARPU_HOSTNAME", name));
    YOKE_TRY(yoke_variable_set(environment, "STARPU_BUS_CALIBRATE", nullptr));

    const char *key[] = {"bus", name, getenv_or("STARPU_PERF_MODEL_DIR", ""),
                         getenv_or("STARPU_HOME", ""), nullptr};
    if (!forced && is_calibrated(key, name))
        return YOKE_OK;

    const int lock = yoke_cache_lock((const char *[]){"calibration", nullptr});
    const yoke_status status = forced || !is_calibrated(key, name) ? run_calibrator() : YOKE_OK;
    if (status == YOKE_OK) {
        const uint64_t fingerprint = fingerprint_files(name);
        yoke_cache_store(key, nullptr, &fingerprint, sizeof fingerprint);
    }
    close(lock);
    return status;
}
