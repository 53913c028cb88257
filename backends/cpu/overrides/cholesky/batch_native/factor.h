/* The text that is compiled for yoke_factor_batch. */

#include "factor_group.h"
#include "factor_member.h"

const struct yoke_native_entries yoke_entries = {LANES, factor_group, factor_member, strips_bytes};
