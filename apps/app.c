#include "app.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void must(yoke_status status)
{
    if (status != YOKE_OK)
        fail(status == YOKE_INVALID ? EXIT_USAGE : EXIT_MACHINE, "%s", yoke_last_error());
}

void *allocate(size_t bytes)
{
    void *memory;
    return check_allocation(posix_memalign(&memory, 128, bytes) ? nullptr : memory, (double)bytes);
}

static void show_progress(const char *message)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "yoke: %s\n", message);
}

void start_runtime(void)
{
    const char *backend = common_options.backend ? common_options.backend : getenv("YOKE_BACKEND");
    const bool is_cpu = backend && strcmp(backend, "cpu") == 0;
    const bool is_cuda = backend && strcmp(backend, "cuda") == 0;
    /* StarPU wakes every driver, used or not, and a GPU's takes most of a second. Hiding one lasts
     * for the life of the process, which is why the library leaves this to the program. */
    if (is_cpu)
        setenv("CUDA_VISIBLE_DEVICES", "", 1);
    if (is_cpu || is_cuda)
        setenv("OCL_ICD_VENDORS", "/dev/null", 1);
    must(yoke_init(
        &(struct yoke_options){.backend = common_options.backend, .on_progress = show_progress}));
}

starpu_data_handle_t share_array(void *elements, size_t count, size_t element_size)
{
    starpu_data_handle_t handle;
    starpu_vector_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)elements, (uint32_t)count,
                                element_size);
    return handle;
}

json_t *begin_result(double seconds)
{
    json_t *result = yoke_is_simulated()
                         ? json_pack("{sb ss si}", "simulated", true, "machine",
                                     getenv("YOKE_MACHINE"), "gpus", starpu_cuda_worker_get_count())
                         : json_object();
    json_object_update_new(result, json_pack("{ss ss sf sI}", "scheduler", yoke_scheduler_name(),
                                             "backend", yoke_backend_name(), "seconds", seconds,
                                             "tasks", (json_int_t)yoke_stats_read().tasks));
    return result;
}

void print_result_in_detail(json_t *result, const char *detailed_key)
{
    const char *key;
    json_t *value;
    if (common_options.json) {
        json_dumpf(result, stdout, JSON_REAL_PRECISION(*detailed_key ? 15 : 10));
        putchar('\n');
    } else {
        json_object_foreach(result, key, value) {
            if (json_is_string(value))
                printf("%-20s%s\n", key, json_string_value(value));
            else if (json_is_true(value))
                printf("%-20syes\n", key);
            else
                printf("%-20s%.*g\n", key,
                       json_is_real(value) && strcmp(key, detailed_key) != 0 ? 7 : 15,
                       json_number_value(value));
        }
    }
    json_decref(result);
}

void print_result(json_t *result)
{
    print_result_in_detail(result, "");
}

void flush_results(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(EXIT_MACHINE, "could not write the result: %s", strerror(errno));
}
