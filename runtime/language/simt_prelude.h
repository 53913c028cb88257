/* The part of a prelude that is the same wherever each lane is a thread. The backend supplies
 * yoke_barrier(), yoke_await(), and yoke_local_id, yoke_local_size, yoke_group_id and yoke_group_count of an
 * axis. */

#define YOKE_DEVICE 1
#define YOKE_UNROLL _Pragma("unroll")
#define YOKE_PRIVATE_COPIES 1

#define YOKE_LANE_ID (int)(yoke_local_id(0) + (YOKE_LANES_Y > 1 ? yoke_local_id(1) * YOKE_LANES_X : 0))
#define YOKE_WITH_LANE(...) \
    for (int yoke_lane_once = 1, __VA_ARGS__; yoke_lane_once; yoke_lane_once = 0, yoke_barrier())
#define YOKE_EACH_LANE(lane) YOKE_WITH_LANE(lane = YOKE_LANE_ID)
#define YOKE_EACH_LANE_2D(x, y) YOKE_WITH_LANE(x = yoke_local_id(0), y = yoke_local_id(1))

#define _Bool bool
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807L
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 18446744073709551615UL
