// 128-bit FNV-1a, for cache keys and fingerprints. It guards against accidents, not attackers.
#ifndef GFXTUNE_BASE_DIGEST_H
#define GFXTUNE_BASE_DIGEST_H

#include <stddef.h>

enum { DIGEST_TEXT_SIZE = 33 };

typedef struct {
    __uint128_t state;
} Digest;

Digest digest_start(void);
void digest_add_bytes(Digest *digest, const void *bytes, size_t count);
// The same eight bytes at a time, for long data. Its value differs from that of the bytes.
void digest_add_words(Digest *digest, const void *bytes, size_t count);
// Includes the final NUL, so that "ab", "c" differs from "a", "bc".
void digest_add(Digest *digest, const char *string);
void digest_text(const Digest *digest, char text[DIGEST_TEXT_SIZE]);

#endif
