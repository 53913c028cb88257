/* What the Hotspot stages and their caller share. */
#pragma once

#define HOTSPOT_AMBIENT 80.0f

/* The change in one step, for each unit of power or of difference in temperature. */
struct hotspot_rates {
    float power, x, y, ambient;
};
