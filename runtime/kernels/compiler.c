#include "kernels/compiler.h"

#include "stats.h"
#include "support/cache.h"
#include "support/error.h"
#include "support/util.h"

#include <unistd.h>

static bool load(const struct yoke_compiler *compiler, const char *const key[],
                 struct yoke_blob *binary)
{
    const bool found = yoke_cache_load(key, compiler->version, binary);
    YOKE_COUNT(cache_loads, found);
    return found;
}

static yoke_status compile_and_store(const struct yoke_compiler *compiler, const char *const key[],
                                     const char *text, struct yoke_blob *binary)
{
    const double start = seconds_now();
    YOKE_TRY(compiler->compile(compiler, text, binary));
    YOKE_COUNT(compilations, 1);
    YOKE_COUNT(compile_microseconds, 1e6 * (seconds_now() - start));
    yoke_cache_store(key, compiler->version, binary->data, binary->size);
    return YOKE_OK;
}

/* Of the processes that want one kernel, the first compiles it and the rest wait. PoCL exports a
 * damaged binary if another process is building or running the same program. */
yoke_status yoke_compile(const struct yoke_compiler *compiler, const char *text,
                         struct yoke_blob *binary)
{
    const char *key[] = {compiler->target, compiler->options, text, nullptr};
    if (load(compiler, key, binary))
        return YOKE_OK;
    const int lock = yoke_cache_lock(key);
    const yoke_status status =
        load(compiler, key, binary) ? YOKE_OK : compile_and_store(compiler, key, text, binary);
    if (lock >= 0)
        close(lock);
    return status;
}
