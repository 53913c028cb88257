/* CUDA allows 48 KiB of static shared memory, of which reductions take some. Local arrays that
 * need more than this lie in the dynamic kind. */
#pragma once

#define YOKE_MOST_STATIC_BYTES 32768
