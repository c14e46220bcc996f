// The five calls of hipRAND that we use. Its own header is C in some releases and not in others.
#ifndef GFXTUNE_BACKEND_GPU_HIPRAND_API_H
#define GFXTUNE_BACKEND_GPU_HIPRAND_API_H

#include <hip/hip_runtime_api.h>

typedef void *hiprandGenerator_t;
typedef int hiprandStatus_t;

enum { HIPRAND_STATUS_SUCCESS = 0, HIPRAND_RNG_PSEUDO_PHILOX4_32_10 = 405 };

hiprandStatus_t hiprandCreateGenerator(hiprandGenerator_t *generator, int type);
hiprandStatus_t hiprandSetStream(hiprandGenerator_t generator, hipStream_t stream);
hiprandStatus_t hiprandSetPseudoRandomGeneratorSeed(hiprandGenerator_t generator,
                                                    unsigned long long seed);
hiprandStatus_t hiprandSetGeneratorOffset(hiprandGenerator_t generator, unsigned long long offset);
hiprandStatus_t hiprandGenerate(hiprandGenerator_t generator, unsigned *words, size_t count);

#endif
