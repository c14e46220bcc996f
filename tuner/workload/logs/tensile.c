// Tensile's lists of sizes: "- Exact: [M, N, batch, K]", perhaps followed by ldd, ldc, lda and ldb.
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

static void read_line(Record *record, char *text) {
    char *list = strsep(&text, "]");
    record_add_words(record, "M N batch K", &list, "[, \t");
    if (list && list[strspn(list, ", \t")])
        record_add_words(record, "ldd ldc lda ldb", &list, ", \t");
    if (!text || (list && list[strspn(list, ", \t")]))
        record_refuse(record, "expected [M, N, batch, K], with or without four leading dimensions");
    blas_call_read(record, BLAS_TABLE);
}

const LineFormat tensile_line = {"exact:", "^\\s*-\\S*\\s+exact:\\s*\\K\\[", read_line};
