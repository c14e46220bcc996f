#include "compiler/code_object.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// The notes are a MessagePack map for each kernel. These are that format's type bytes.
enum { LARGEST_SMALL_INTEGER = 0x7f, SHORT_STRING = 0xa0, UINT_8 = 0xcc, UINT_32 = 0xce };

// -1 when it is no unsigned integer.
static int64_t read_integer(const unsigned char *at, const unsigned char *end) {
    if (at < end && *at <= LARGEST_SMALL_INTEGER)
        return *at;
    if (at == end || *at < UINT_8 || *at > UINT_32 || end - at <= 1 << (*at - UINT_8))
        return -1;
    int64_t value = 0;
    for (int i = 1; i <= 1 << (*at - UINT_8); i++)
        value = value << 8 | at[i];
    return value;
}

// With its length in front a key is unmistakable, so the maps need not be walked, and it does not
// matter whether the compiler wrapped the object in a bundle. -1 when the key is absent.
static int64_t largest_value(const Text *code, const char *key) {
    char pattern[32];
    size_t length =
        (size_t)snprintf(pattern, sizeof pattern, "%c%s", (int)(SHORT_STRING + strlen(key)), key);
    const unsigned char *at = (const unsigned char *)text_string(code), *end = at + code->length;
    int64_t largest = -1;
    while ((at = memmem(at, (size_t)(end - at), pattern, length))) {
        at += length;
        largest = larger(largest, read_integer(at, end));
    }
    return largest;
}

static int64_t amount(const Text *code, const char *key) {
    return larger(0, largest_value(code, key));
}

bool code_resources(const Text *code, CodeResources *resources) {
    *resources = (CodeResources){.vgprs = amount(code, ".vgpr_count"),
                                 .agprs = amount(code, ".agpr_count"),
                                 .sgprs = amount(code, ".sgpr_count"),
                                 .spilled_vgprs = amount(code, ".vgpr_spill_count"),
                                 .spilled_sgprs = amount(code, ".sgpr_spill_count"),
                                 .scratch_bytes = amount(code, ".private_segment_fixed_size"),
                                 .lds_bytes = amount(code, ".group_segment_fixed_size")};
    return largest_value(code, ".vgpr_count") >= 0;
}

bool code_fits(const Text *code, int64_t launch_lds_bytes, int64_t lds_limit, Error *reason) {
    CodeResources used;
    if (!code_resources(code, &used))
        return true;
    if (used.spilled_vgprs)
        return fail(reason, EXIT_FOUND, "spills %" PRId64 " registers", used.spilled_vgprs);
    int64_t lds_bytes = used.lds_bytes + launch_lds_bytes;
    return lds_bytes <= lds_limit ||
           fail(reason, EXIT_FOUND, "needs %" PRId64 " bytes of LDS, and there are %" PRId64,
                lds_bytes, lds_limit);
}
