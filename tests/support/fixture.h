/* Starting Yoke on the backend under test, and data that lives as long as the test. */
#pragma once

#include "all_kernels.h"

#include <criterion/criterion.h>
#include <string.h>
#include <yoke/yoke.h>

#define DECLARE_KERNEL(name) extern struct yoke_kernel name;
ALL_KERNELS(DECLARE_KERNEL)
#define ADDRESS_OF(name) &name,

#define COUNT_OF(array) ((int)_Countof(array))

#define OK(call) cr_assert_eq(call, YOKE_OK, "%s: %s", #call, yoke_last_error())
#define FAILS(call, status, words)                                                     \
    do {                                                                               \
        cr_assert_eq(call, status, "%s: %s", #call, yoke_last_error());                \
        cr_assert(strstr(yoke_last_error(), words), "it said: %s", yoke_last_error()); \
    } while (0)
#define INSERT(...) OK(yoke_task_insert(__VA_ARGS__, 0))

const char *backend(void);
bool backend_is(const char *name);
void only_on(const char *name); /* Skips the test on the other backends. */

/* Each skips the test if the backend is absent, and ends one that hangs. */
void start_with(struct yoke_options options);
void start(void);
/* On four of PoCL's devices, and the cores. It skips the test on other backends. */
void start_on_four_devices(struct yoke_options options);
/* The same under greedy, with kernels on the cores too. The first rule is greedy's own. */
#define GREEDY_RULES "", "round-robin", "stream-aware", "min-transfer-size", "minmin", "minmax"
void start_greedy_everywhere(const char *rule, size_t device_memory_mib);

/* Unregisters the test's data, and checks that no kernel failed. */
void stop(void);

/* A registered vector of zeros. */
starpu_data_handle_t new_vector(size_t count, size_t element_size);
/* A registered copy of an array. */
starpu_data_handle_t copy_of(const void *data, size_t count, size_t element_size);
#define VECTOR_OF(array) copy_of(array, COUNT_OF(array), sizeof *(array))

/* Waits for a vector's tasks, and gives its elements, which are valid until its next task. */
const void *contents(starpu_data_handle_t vector);

/* A kernel called `test`, from its source. It lives until stop(). */
struct yoke_kernel *kernel_from(const char *source);

/* A folder that only this test uses. */
const char *scratch_folder(void);

double seconds_of(clockid_t clock);
