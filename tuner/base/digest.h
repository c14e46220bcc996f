// 128-bit xxHash, for cache keys and fingerprints. It guards against accidents, not attackers.
#ifndef GFXTUNE_BASE_DIGEST_H
#define GFXTUNE_BASE_DIGEST_H

#include <stddef.h>

enum { DIGEST_TEXT_SIZE = 33 };

typedef struct {
    __uint128_t state;
} Digest;

Digest digest_start(void);
// Each call adds one piece, so "ab", "c" differs from "a", "bc".
void digest_add_bytes(Digest *digest, const void *bytes, size_t count);
void digest_add(Digest *digest, const char *string);
#define DIGEST_ADD_VALUE(digest, value) digest_add_bytes(digest, &(value), sizeof(value))
void digest_text(const Digest *digest, char text[DIGEST_TEXT_SIZE]);

#endif
