#include "support/fixture.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_OWNED = 256, PATIENCE_SECONDS = 150 };

static struct {
    int vector_count, kernel_count;
    starpu_data_handle_t vectors[MAX_OWNED];
    struct yoke_kernel *kernels[MAX_OWNED];
} owned;

const char *backend(void)
{
    const char *name = getenv("YOKE_BACKEND");
    return name ? name : "cpu";
}

bool backend_is(const char *name)
{
    return strcmp(backend(), name) == 0;
}

void only_on(const char *name)
{
    if (!backend_is(name))
        cr_skip_test("this is for backend %s", name);
}

void start_with(struct yoke_options options)
{
    alarm(PATIENCE_SECONDS);
    options.backend = options.backend ? options.backend : backend();
    if (!options.cpu_workers && !options.core_count)
        options.cpu_workers = backend_is("cpu") ? 3 : 1;
    const yoke_status status = yoke_init(&options);
    if (status == YOKE_NO_DEVICE && !backend_is("cpu"))
        cr_skip_test("%s", yoke_last_error());
    OK(status);
}

void start(void)
{
    start_with((struct yoke_options){0});
}

void start_on_four_devices(struct yoke_options options)
{
    only_on("opencl");
    setenv("POCL_DEVICES", "pthread pthread pthread pthread", 1);
    start_with(options);
    if (starpu_opencl_worker_get_count() != 4)
        cr_skip_test("this needs PoCL's four devices");
}

void start_greedy_everywhere(const char *rule, size_t device_memory_mib)
{
    setenv("YOKE_GREEDY", rule, 1);
    setenv("STARPU_OPENCL_ONLY_ON_CPUS", "1", 1);
    setenv("STARPU_NCUDA", "0", 1);
    start_on_four_devices((struct yoke_options){
        .backend = "auto", .scheduler = "greedy", .device_memory_mib = device_memory_mib});
}

void stop(void)
{
    while (owned.vector_count) {
        starpu_data_handle_t vector = owned.vectors[--owned.vector_count];
        void *memory = starpu_data_get_user_data(vector);
        starpu_data_unregister_no_coherency(vector);
        free(memory);
    }
    while (owned.kernel_count)
        yoke_kernel_destroy(owned.kernels[--owned.kernel_count]);
    if (yoke_scheduler_name())
        OK(yoke_shutdown());
}

starpu_data_handle_t copy_of(const void *data, size_t count, size_t element_size)
{
    void *memory = calloc(count, element_size);
    cr_assert(memory && owned.vector_count < MAX_OWNED);
    if (memory && data)
        memcpy(memory, data, count * element_size);
    starpu_data_handle_t *vector = &owned.vectors[owned.vector_count++];
    starpu_vector_data_register(vector, STARPU_MAIN_RAM, (uintptr_t)memory, (uint32_t)count,
                                element_size);
    starpu_data_set_user_data(*vector, memory);
    return *vector;
}

starpu_data_handle_t new_vector(size_t count, size_t element_size)
{
    return copy_of(nullptr, count, element_size);
}

const void *contents(starpu_data_handle_t vector)
{
    cr_assert_eq(starpu_data_acquire(vector, STARPU_R), 0);
    const void *elements = starpu_data_get_local_ptr(vector);
    starpu_data_release(vector);
    return elements;
}

struct yoke_kernel *kernel_from(const char *source)
{
    OK(yoke_kernel_create(source, "test", nullptr, &owned.kernels[owned.kernel_count]));
    return owned.kernels[owned.kernel_count++];
}

const char *scratch_folder(void)
{
    static char folder[PATH_MAX / 2];
    if (!*folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(folder, sizeof folder, "%s/yoke-test-XXXXXX", parent ? parent : "/tmp");
        cr_assert(mkdtemp(folder));
    }
    return folder;
}

double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
