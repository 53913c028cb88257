#include "support/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 4096 };

static thread_local char message[MESSAGE_SIZE];

static struct {
    pthread_mutex_t lock;
    yoke_status status;
    char message[MESSAGE_SIZE];
} deferred = {.lock = PTHREAD_MUTEX_INITIALIZER};

const char *yoke_last_error(void)
{
    return message;
}

void yoke_set_error(const char *format, ...)
{
    char formatted[MESSAGE_SIZE]; /* The old message may be one of the arguments. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted, sizeof formatted, format, arguments);
    va_end(arguments);
    memcpy(message, formatted, sizeof message);
}

void yoke_defer_failure(yoke_status status)
{
    if (status == YOKE_OK)
        return;
    pthread_mutex_lock(&deferred.lock);
    if (deferred.status == YOKE_OK) {
        deferred.status = status;
        memcpy(deferred.message, message, sizeof message);
    }
    pthread_mutex_unlock(&deferred.lock);
}

yoke_status yoke_take_deferred_failure(void)
{
    pthread_mutex_lock(&deferred.lock);
    const yoke_status status = deferred.status;
    if (status != YOKE_OK)
        memcpy(message, deferred.message, sizeof message);
    deferred.status = YOKE_OK;
    pthread_mutex_unlock(&deferred.lock);
    return status;
}
