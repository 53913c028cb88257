#include "simulated/machines.h"

#include "yoke/language/signature.h"

/* No datasheet gives these. A GPU's is that of a plain launch on a CUDA stream. */
#define GPU_LAUNCH 5e-6
#define CORE_LAUNCH 1e-6

/* GPUs are as in NVIDIA's datasheets: the V100 SXM2 at its boost clock, and the others at their
 * base clocks. Cores are as in Intel's product specifications: the base clock times the flops of a
 * cycle, and an equal share of the socket's bandwidth. v100 has the host of a DGX-1. */
const struct yoke_simulated_machine yoke_simulated_machines[] = {
    {"v100", 8, 512,
     .gpu = {"NVIDIA Tesla V100", GPU_LAUNCH, 15.7e12, 7.8e12, 900e9, {80, 1024, 96 << 10, true}},
     .core = {"Intel Xeon E5-2698 v4",
              CORE_LAUNCH,
              2.2e9 * 32,
              2.2e9 * 16,
              76.8e9 / 20,
              {1, YOKE_MAX_LANES, 256 << 10, false}}},
    {"sirocco", 4, 128,
     .gpu = {"NVIDIA Tesla K40m", GPU_LAUNCH, 4.29e12, 1.43e12, 288e9, {15, 1024, 48 << 10, false}},
     .core = {"Intel Xeon E5-2680 v3",
              CORE_LAUNCH,
              2.5e9 * 32,
              2.5e9 * 16,
              68e9 / 12,
              {1, YOKE_MAX_LANES, 256 << 10, false}}},
    {"idgraf", 8, 72,
     .gpu = {"NVIDIA Tesla C2050", GPU_LAUNCH, 1.03e12, 515e9, 144e9, {14, 1024, 48 << 10, false}},
     .core = {"Intel Xeon X5650",
              CORE_LAUNCH,
              2.66e9 * 8,
              2.66e9 * 4,
              32e9 / 6,
              {1, YOKE_MAX_LANES, 256 << 10, false}}},
    {0},
};
