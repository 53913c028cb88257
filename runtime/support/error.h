/* Failures: a status for the caller, and a message that it can ask for. */
#pragma once

#include "yoke/status.h"

[[gnu::format(printf, 1, 2)]] void yoke_set_error(const char *format, ...);

/* Keeps the message, and yields the status. */
#define yoke_fail(status, ...) (yoke_set_error(__VA_ARGS__), (status))
#define yoke_fail_no_memory() yoke_fail(YOKE_NO_MEMORY, "the host is out of memory")

#define YOKE_TRY(call)                       \
    do {                                     \
        const yoke_status outcome_ = (call); \
        if (outcome_ != YOKE_OK)             \
            return outcome_;                 \
    } while (0)

/* A worker has no caller, so its first failure waits for yoke_wait(). Ignores YOKE_OK. */
void yoke_defer_failure(yoke_status status);
yoke_status yoke_take_deferred_failure(void);
