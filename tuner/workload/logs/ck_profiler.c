// Composable Kernel's profiler: "ckProfiler gemm 1 1 1 1 0 1 3840 4096 4096 -1 -1 -1".
#include "base/memory.h"
#include "base/number.h"
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

// The arguments, in order. Only batched_gemm has the last four.
static const char *const arguments[] = {"type",     "layout",   "verify",   "init", "print", "time",
                                        "M",        "N",        "K",        "lda",  "ldb",   "ldc",
                                        "stride_a", "stride_b", "stride_c", "batch"};
enum { COMMON_ARGUMENTS = 12 };

static const char *locate(const char *line, const char *marker) {
    (void)line;
    const char *operation = skip_word(marker);
    return isalpha((unsigned char)*operation) && isdigit((unsigned char)*skip_word(operation))
               ? operation
               : NULL;
}

static int64_t read_stride(Record *record, const char *name) {
    return larger(PACKED, record_integer(record, name, -MOST_WHOLE, REQUIRED));
}

static const char *read_type(Record *record, const char *operation) {
    static const char *const types[] = {"f32", "f16", "bf16", "i8", "f8"};
    int64_t type = record_integer(record, "type", 0, REQUIRED);
    if (type < 4 || (type == 4 && listed_loosely(operation, "gemm")))
        return types[type];
    record_decline(record, "type %" PRId64 " of %s", type, operation);
    return NULL;
}

static void read_line(Record *record, char *text) {
    char *rest = NULL, *word = NULL;
    const char *operation = strtok_r(text, " \t", &rest);
    bool batched = listed_loosely(operation, "batched_gemm");
    if (!batched && !listed_loosely(operation, "gemm gemm_universal"))
        record_decline(record, "the routine %.40s", operation);
    size_t count = batched ? COUNT_OF(arguments) : COMMON_ARGUMENTS;
    for (size_t i = 0; i < count && (word = strtok_r(NULL, " \t;", &rest)); i++)
        record_add_pair(record, arguments[i], word);

    GemmCall call = gemm_call_begin();
    call.dtype = call.out = read_type(record, operation);
    int64_t layout = record_integer(record, "layout", 0, REQUIRED);
    if (layout > 3)
        record_refuse(record, "the layout must be from 0 to 3");
    call.a.transposed = layout & 2;
    call.b.transposed = layout & 1;
    call.m = record_integer(record, "M", 0, REQUIRED);
    call.n = record_integer(record, "N", 0, REQUIRED);
    call.k = record_integer(record, "K", 0, REQUIRED);
    call.a.ld = read_stride(record, "lda");
    call.b.ld = read_stride(record, "ldb");
    call.c.ld = read_stride(record, "ldc");
    if (batched) {
        call.a.stride = read_stride(record, "stride_a");
        call.b.stride = read_stride(record, "stride_b");
        call.c.stride = read_stride(record, "stride_c");
        call.batch = record_integer(record, "batch", 0, REQUIRED);
    }
    gemm_call_add(&call, record, "align");
}

const LineFormat ck_profiler_line = {"ckprofiler", locate, read_line};
