// What AITER prints about a shape that its tuned tables lack: "shape is M:24, N:80, K:48
// dtype='torch.bfloat16' bias=True, not found tuned config in FILE, will use default config!"
#include "workload/logs/log.h"
#include "workload/quantized/calls.h"

static void read_gemm(Record *record, char *text) {
    char *table = strcasestr(text, "not found tuned"), *rest = NULL;
    char *end = table ? strstr(table, ", ") : NULL;
    if (!end) {
        record_refuse(record, "the table's name is missing; was the line cut short?");
        return;
    }
    table[-1] = *end = '\0';
    record->strict = true;
    pattern_replace(" dtype is ", text, " dtype=");
    for (char *name = strtok_r(text + strlen("shape is"), ":=, '\"", &rest); name;
         name = strtok_r(NULL, ":=, '\"", &rest)) {
        const char *value = strtok_r(NULL, ", '\"", &rest);
        record_add_pair(record, name, value ? value : "");
    }
    aiter_read_gemm(record, aiter_scheme_of_miss(record, table));
}

const LineFormat aiter_gemm_line = {"shape is ", "shape is [mb]:(?!.{0,400}is tuned)", read_gemm};
