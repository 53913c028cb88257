/* What the FDTD stages and their caller share. */
#pragma once

/* The change in one step, for each unit of difference along each axis. */
struct fdtd_rates {
    double x, y, z;
};

struct fdtd_cell {
    int x, y, z;
};
