#include "cpu/cpu.h"
#include "cpu/width.h"
#include "machine.h"
#include "support/error.h"
#include "support/util.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

extern const char yoke_cpu_prelude[], yoke_cpu_entry_text[];
extern const struct yoke_override *const yoke_cpu_overrides[];

enum { LEAST_CACHE = 256 << 10 };

#ifdef __x86_64__
#define NATIVE_FLAGS "-march=native -mprefer-vector-width=512"
#else
#define NATIVE_FLAGS "-mcpu=native"
#endif

/* Following variables through optimised code would take a fifth of the time to compile. */
#define DEBUG_FLAGS "-g -fno-var-tracking"

/* Names the model, and gives the lines that decide what "native" means. */
static char *describe_processor(char *name, size_t name_size)
{
    static const char *const telling[] = {"model name", "flags", "Features", "CPU part", "cpu\t"};
    char *description = nullptr, line[8192];
    size_t size;
    FILE *out = open_memstream(&description, &size);
    if (!out)
        return nullptr;
    snprintf(name, name_size, "CPU");
    FILE *info = fopen("/proc/cpuinfo", "re");
    while (info && fgets(line, sizeof line, info) && line[0] != '\n') {
        for (int i = 0; i < COUNT_OF(telling); i++)
            if (strncmp(line, telling[i], strlen(telling[i])) == 0)
                fputs(line, out);
        int start = 0;
        sscanf(line, "model name : %n", &start);
        if (start)
            snprintf(name, name_size, "%.*s", (int)strcspn(line + start, "\n"), line + start);
    }
    if (info)
        fclose(info);
    fclose(out);
    return description;
}

static yoke_status open_device(struct yoke_device *device)
{
    device->compiler.target = describe_processor(device->name, sizeof device->name);
    device->state = yoke_widths_create(device->workers);
    const long cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
    device->teams = (struct yoke_team_limits){device->workers, YOKE_MAX_LANES,
                                              (size_t)MAX(cache, LEAST_CACHE), false};
    AUTO_FREE char *flags = nullptr;
    if (!device->compiler.target || !device->state ||
        asprintf(&flags,
                 "-O3 -funroll-loops " DEBUG_FLAGS " " NATIVE_FLAGS
                 " -fno-math-errno -fno-trapping-math "
                 "-ffp-contract=%s %s",
                 yoke_machine.options.no_fma ? "off" : "fast", getenv_or("YOKE_CFLAGS", "")) < 0)
        return yoke_fail_no_memory();
    return yoke_host_compiler_open(&device->compiler, device->compiler.target, flags);
}

static void close_device(struct yoke_device *device)
{
    yoke_host_compiler_close(&device->compiler);
    free((char *)device->compiler.target);
    free(device->state);
}

static void install(struct starpu_codelet *codelet, yoke_codelet_function function)
{
    codelet->cpu_funcs[0] = function;
}

static yoke_codelet_function installed(const struct starpu_codelet *codelet)
{
    return codelet->cpu_funcs[0];
}

/* StarPU's workers have the default stack. */
static size_t stack_room(void)
{
    pthread_attr_t defaults;
    size_t size = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &size);
    pthread_attr_destroy(&defaults);
    return size - size / 4;
}

static yoke_status load(struct yoke_device *device, const struct yoke_layout *layout,
                        struct yoke_blob binary, void **loaded)
{
    (void)device;
    const size_t room = stack_room();
    if (layout->local_bytes > room)
        return yoke_fail(
            YOKE_BAD_KERNEL,
            "its local arrays take %zu bytes, and a worker's stack has room for %zu; see ulimit -s",
            layout->local_bytes, room);
    struct yoke_library library;
    YOKE_TRY(yoke_library_open(binary, &library));
    struct yoke_cpu_program *program = *loaded = malloc(sizeof *program);
    if (!program) {
        yoke_library_close(&library);
        return yoke_fail_no_memory();
    }
    *program = (struct yoke_cpu_program){library, dlsym(library.handle, "yoke_share"),
                                         dlsym(library.handle, "yoke_finish")};
    return YOKE_OK;
}

static void unload(void *program)
{
    yoke_library_close(&((struct yoke_cpu_program *)program)->library);
    free(program);
}

static yoke_status drain(struct yoke_device *device)
{
    (void)device;
    return YOKE_OK;
}

const struct yoke_backend yoke_cpu_backend = {
    .version = YOKE_BACKEND_VERSION,
    .name = "cpu",
    .worker_type = STARPU_CPU_WORKER,
    .prelude = yoke_cpu_prelude,
    .entry = yoke_cpu_entry_text,
    .overrides = yoke_cpu_overrides,
    .flat_lanes = 16,
    .open = open_device,
    .close = close_device,
    .install = install,
    .installed = installed,
    .load = load,
    .unload = unload,
    .run = yoke_cpu_run,
    .drain = drain,
};
