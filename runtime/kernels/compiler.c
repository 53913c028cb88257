#include "kernels/compiler.h"

#include "stats.h"
#include "support/cache.h"
#include "support/error.h"
#include "support/util.h"

yoke_status yoke_compile(const struct yoke_compiler *compiler, const char *text,
                         struct yoke_blob *binary)
{
    const char *key[] = {compiler->target, compiler->options, text, NULL};
    if (yoke_cache_load(key, compiler->version, binary)) {
        YOKE_COUNT(cache_loads, 1);
        return YOKE_OK;
    }
    const double start = seconds_now();
    YOKE_TRY(compiler->compile(compiler, text, binary));
    YOKE_COUNT(compilations, 1);
    YOKE_COUNT(compile_microseconds, 1e6 * (seconds_now() - start));
    yoke_cache_store(key, compiler->version, binary->data, binary->size);
    return YOKE_OK;
}
