/** @file
 * Getting a kernel to submit.
 *
 * The usual way is a kernel file named in CMake's yoke_add_kernels(). Each YOKE_KERNEL(heat, ...)
 * in it defines an object that the program declares as
 *
 *     extern struct yoke_kernel heat;
 *
 * The calls here need yoke_init(), and any thread may make them.
 */
#ifndef YOKE_KERNEL_H
#define YOKE_KERNEL_H

#include "language/signature.h"
#include "status.h"

#include <starpu.h>

YOKE_PUBLIC_BEGIN

/** Makes the kernel called @p name from @p source, a text in the kernel language.
 *
 * @p defines is NULL, or a list of "NAME" and "NAME=value" that ends with NULL. Messages about
 * the source give its lines as `<source>:LINE`, unless it has a #line of its own.
 * The host's C compiler lays out the arguments, so this needs one, or a warm cache. */
yoke_status yoke_kernel_create(const char *source, const char *name, const char *const defines[],
                               struct yoke_kernel **kernel);

/** Makes a copy of @p base with more @p defines: constants or types fixed at compile time. */
yoke_status yoke_kernel_specialize(const struct yoke_kernel *base, const char *const defines[],
                                   struct yoke_kernel **kernel);

/** Lets a hand-written @p codelet join groups, when it is submitted by yoke_task_insert().
 *
 * This declares that its device functions only queue asynchronous work on the worker's own
 * stream or queue, and that this work depends on nothing but their buffers and values. On CUDA
 * a function may be called once, under stream capture, and its work replayed many times; CUDA
 * refuses a cudaDeviceSynchronize() that another thread makes at that moment.
 *
 * The codelet must outlive the kernel, list its modes, and leave `can_execute`, `specific_nodes`
 * and its callback unset. */
yoke_status yoke_kernel_wrap(struct starpu_codelet *codelet, struct yoke_kernel **kernel);

/** Frees a kernel made by one of the three calls above, after waiting for all tasks; in a callback,
 * at the next yoke_wait().
 * Such a kernel stays valid across yoke_shutdown() and yoke_init(). NULL is ignored. */
void yoke_kernel_destroy(struct yoke_kernel *kernel);

/** Compiles @p kernel now, or loads it from the cache. Otherwise its first insert does. */
yoke_status yoke_kernel_prepare(struct yoke_kernel *kernel);

/** Gives @p kernel as a codelet for StarPU's own calls, valid until yoke_shutdown().
 *
 * starpu_task_insert() takes it with the arguments of yoke_task_insert(), the range first.
 * Such a task is never batched, and a mistake in its arguments shows in yoke_wait(). */
yoke_status yoke_kernel_codelet(struct yoke_kernel *kernel, struct starpu_codelet **codelet);

/** Gives the whole text that @p backend compiles for @p kernel, for the caller to free().
 * The backend must be built, but needs no device. */
yoke_status yoke_kernel_text(struct yoke_kernel *kernel, const char *backend, char **text);

/** The work that @p kernel declares with YOKE_COST for @p range, with all its values 0; or zeros.
 */
struct yoke_cost yoke_kernel_cost(const struct yoke_kernel *kernel, struct yoke_range range);

YOKE_PUBLIC_END
#endif
