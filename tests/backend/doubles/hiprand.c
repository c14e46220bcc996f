// The double of hipRAND.
//
//   DOUBLE_HIPRAND_LACKS_CARD   it crashes, as the real one does with no code for the card
#include "backend/gpu/hiprand_api.h"
#include "base/random.h"
#include "device.h"

#include <signal.h>
#include <stdlib.h>

enum { LAUNCH_FAILURE = 201, INTERNAL_ERROR = 999 };

typedef struct {
    uint64_t seed, offset;
    unsigned *words;
    size_t count;
} Draw;

static Draw next_draw;
static hipStream_t its_stream;

#define OUTCOME (device_fails(__func__) ? INTERNAL_ERROR : HIPRAND_STATUS_SUCCESS)

hiprandStatus_t hiprandCreateGenerator(hiprandGenerator_t *generator, int type) {
    *generator = &next_draw;
    return type == HIPRAND_RNG_PSEUDO_PHILOX4_32_10 ? OUTCOME : INTERNAL_ERROR;
}

hiprandStatus_t hiprandSetStream(hiprandGenerator_t generator, hipStream_t stream) {
    (void)generator;
    its_stream = stream;
    return OUTCOME;
}

hiprandStatus_t hiprandSetPseudoRandomGeneratorSeed(hiprandGenerator_t generator,
                                                    unsigned long long seed) {
    ((Draw *)generator)->seed = seed;
    return OUTCOME;
}

hiprandStatus_t hiprandSetGeneratorOffset(hiprandGenerator_t generator, unsigned long long offset) {
    ((Draw *)generator)->offset = offset;
    return OUTCOME;
}

static void draw(const void *argument) {
    const Draw *asked = argument;
    for (size_t i = 0; i < asked->count; i++) {
        uint64_t state = asked->seed + (asked->offset + i) * 0xd1342543de82ef95U;
        asked->words[i] = (unsigned)random_next(&state);
    }
}

hiprandStatus_t hiprandGenerate(hiprandGenerator_t generator, unsigned *words, size_t count) {
    if (getenv("DOUBLE_HIPRAND_LACKS_CARD"))
        raise(SIGSEGV);
    if (hipGetLastError() != hipSuccess)
        return LAUNCH_FAILURE;
    Draw *asked = generator;
    asked->words = words;
    asked->count = count;
    return device_enqueue(its_stream, draw, asked, sizeof *asked, 1) ? OUTCOME : INTERNAL_ERROR;
}
