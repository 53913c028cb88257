/** @file
 * How calls report failure. Yoke never aborts or exits, and prints only what YOKE_STATS asks for.
 */
#ifndef YOKE_STATUS_H
#define YOKE_STATUS_H

#ifdef __cplusplus
#define YOKE_PUBLIC_BEGIN                              \
    _Pragma("GCC visibility push(default)") extern "C" \
    {
#define YOKE_PUBLIC_END \
    }                   \
    _Pragma("GCC visibility pop")
#else
#define YOKE_PUBLIC_BEGIN _Pragma("GCC visibility push(default)")
#define YOKE_PUBLIC_END _Pragma("GCC visibility pop")
#endif

YOKE_PUBLIC_BEGIN

/** Zero is success. After any other value, yoke_last_error() names the cause. */
typedef enum yoke_status {
    YOKE_OK = 0,
    YOKE_INVALID,      /**< A bad argument or setting, or a call made at the wrong time. */
    YOKE_BAD_KERNEL,   /**< A kernel does not compile, or fails under YOKE_CHECK. */
    YOKE_NO_DEVICE,    /**< The backend was not built, or has no device that fits. */
    YOKE_NO_MEMORY,    /**< The host or a device has too little memory. */
    YOKE_SYSTEM_ERROR, /**< A driver, a compiler or the operating system failed. */
} yoke_status;

/** The message of this thread's last failed call. It lasts until the thread's next failure. */
const char *yoke_last_error(void);

YOKE_PUBLIC_END
#endif
