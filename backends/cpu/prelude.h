/* The kernel language on CPU cores. */

#include "yoke/language/host.h"

#define YOKE_LOCAL_STORAGE _Alignas(64)
