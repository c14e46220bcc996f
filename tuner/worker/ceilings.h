// Measures the most that a device can do, with the kernels of kernels/ceilings/. The database works
// out each problem's `floor_us` from these rates.
#ifndef GFXTUNE_WORKER_CEILINGS_H
#define GFXTUNE_WORKER_CEILINGS_H

#include "provider/provider.h"

// A second. 0 for one that was not measured.
typedef struct {
    double bytes, flops;
} PeakRates;

// Fills the compile cache for the problem's input type.
bool ceilings_build(const ProviderContext *context, const Problem *problem, Error *error);
// The flops are for the problem's input type. They are 0 where the device has no instruction for
// that type, since a kernel might then widen it to any other.
bool ceilings_measure(const ProviderContext *context, const Problem *problem, bool with_memory,
                      PeakRates *rates, Error *error);

#endif
