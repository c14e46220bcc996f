#include "base/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const __uint128_t prime = ((__uint128_t)1 << 88) | 0x13b;

Digest digest_start(void) {
    return (Digest){((__uint128_t)0x6c62272e07bb0142U << 64) | 0x62b821756295c58dU};
}

void digest_add_bytes(Digest *digest, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        digest->state = (digest->state ^ ((const unsigned char *)bytes)[i]) * prime;
}

void digest_add_words(Digest *digest, const void *bytes, size_t count) {
    size_t done = 0;
    for (uint64_t word = 0; done + sizeof word <= count; done += sizeof word) {
        memcpy(&word, (const char *)bytes + done, sizeof word);
        digest->state = (digest->state ^ word) * prime;
    }
    digest_add_bytes(digest, (const char *)bytes + done, count - done);
}

void digest_add(Digest *digest, const char *string) {
    digest_add_bytes(digest, string, strlen(string) + 1);
}

void digest_text(const Digest *digest, char text[DIGEST_TEXT_SIZE]) {
    snprintf(text, DIGEST_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, (uint64_t)(digest->state >> 64),
             (uint64_t)digest->state);
}
