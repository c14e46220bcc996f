#include "base/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

Digest digest_start(void) {
    return (Digest){0};
}

static __uint128_t hash_of(const void *bytes, size_t count) {
    XXH128_hash_t hash = XXH3_128bits(bytes, count);
    return (__uint128_t)hash.high64 << 64 | hash.low64;
}

void digest_add_bytes(Digest *digest, const void *bytes, size_t count) {
    const __uint128_t chain[] = {digest->state, hash_of(bytes, count)};
    digest->state = hash_of(chain, sizeof chain);
}

void digest_add(Digest *digest, const char *string) {
    digest_add_bytes(digest, string, strlen(string));
}

void digest_text(const Digest *digest, char text[DIGEST_TEXT_SIZE]) {
    snprintf(text, DIGEST_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, (uint64_t)(digest->state >> 64),
             (uint64_t)digest->state);
}
