// What the copy engine needs of the barriers.
#ifndef GFXTUNE_SIMULATOR_HOPPER_BARRIERS_H
#define GFXTUNE_SIMULATOR_HOPPER_BARRIERS_H

// Tells the barrier at `address` that these bytes have landed.
void count_bytes(unsigned address, int bytes);

#endif
