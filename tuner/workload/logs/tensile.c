// Tensile's lists of sizes: "- Exact: [M, N, batch, K]", perhaps followed by ldd, ldc, lda and ldb.
#include "workload/blas_call.h"
#include "workload/logs/log.h"

#include <string.h>

static const char *locate(const char *line, const char *marker) {
    const char *dash = line + strspn(line, " \t"), *list = marker + strlen("exact:");
    list += strspn(list, " \t");
    return *dash == '-' && skip_word(dash) == marker && *list == '[' ? list : NULL;
}

static void read_line(Record *record, char *text) {
    char *list = strsep(&text, "]");
    record_add_words(record, "M N batch K", &list, "[, \t");
    if (list && list[strspn(list, ", \t")])
        record_add_words(record, "ldd ldc lda ldb", &list, ", \t");
    if (!text || (list && list[strspn(list, ", \t")]))
        record_refuse(record, "expected [M, N, batch, K], with or without four leading dimensions");
    blas_call_read(record, BLAS_TABLE);
}

const LineFormat tensile_line = {"exact:", locate, read_line};
