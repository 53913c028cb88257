/* The texts that compilers are given. Each is for the caller to free(). */
#pragma once

#include "backend.h"

/* The backend's prelude, the language, the user's source, and the backend's entry points. */
yoke_status yoke_text_for_backend(const struct yoke_kernel *kernel,
                                  const struct yoke_layout *layout,
                                  const struct yoke_backend *backend, bool fma, char **text);

/* C that defines a struct yoke_kernel for each kernel in `source`, named NAME_yoke. */
yoke_status yoke_text_for_description(const char *defines, const char *source, char **text);

/* `earlier`, and then #define lines for a list of "NAME" and "NAME=value". */
yoke_status yoke_text_for_defines(const char *earlier, const char *const defines[], char **text);
