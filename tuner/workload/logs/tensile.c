// Tensile's lists of sizes: "- Exact: [M, N, batch, K]", perhaps followed by ldd, ldc, lda and ldb.
#include "base/memory.h"
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

#include <string.h>

static const char *locate(const char *line, const char *marker) {
    const char *dash = line + strspn(line, " \t"), *list = marker + strlen("exact:");
    list += strspn(list, " \t");
    return *dash == '-' && skip_word(dash) == marker && *list == '[' ? list : NULL;
}

static void read_line(Record *record, char *text) {
    static const char *const names[] = {"M", "N", "batch", "K", "ldd", "ldc", "lda", "ldb"};
    char *end = strchrnul(text, ']'), *rest = NULL;
    bool closed = *end != '\0';
    *end = '\0';
    size_t count = 0;
    for (char *word = strtok_r(text, "[, \t", &rest); word; word = strtok_r(NULL, ", \t", &rest))
        if (count++ < COUNT_OF(names))
            record_add_pair(record, names[count - 1], word);
    if (!closed || (count != 4 && count != COUNT_OF(names)))
        record_refuse(record, "expected [M, N, batch, K], with or without four leading dimensions");

    GemmCall call = gemm_call_begin();
    call.m = record_integer(record, "M", 0, REQUIRED);
    call.n = record_integer(record, "N", 0, REQUIRED);
    call.k = record_integer(record, "K", 0, REQUIRED);
    call.batch = record_integer(record, "batch", 0, REQUIRED);
    call.a.ld = record_integer(record, "lda", 1, PACKED);
    call.b.ld = record_integer(record, "ldb", 1, PACKED);
    call.c.ld = record_integer(record, "ldd", 1, PACKED);
    record_require_type_setting(record);
    gemm_call_read_transposes(&call, record);
    gemm_call_add(&call, record, "align dtype out alpha beta");
}

const LineFormat tensile_line = {"exact:", locate, read_line};
