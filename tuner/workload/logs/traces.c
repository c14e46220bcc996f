// The traces of rocBLAS (ROCBLAS_LAYER=1), hipBLASLt and cuBLASLt (LOG_MASK=2).
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

#include <ctype.h>

// "rocblas_sgemm,T,N,80,24,48,1,0x7f00,48,...". A table with a column of functions has no address.
static void read_rocblas(Record *record, char *text) {
    static const char *const arguments[2][2] = {
        {"- lda - ldb beta - ldc", "- lda stride_a - ldb stride_b beta - ldc stride_c"},
        {"- a_type lda - b_type ldb beta - c_type ldc - d_type ldd",
         "- a_type lda stride_a - b_type ldb stride_b beta - c_type ldc stride_c - d_type ldd "
         "stride_d"}};
    const char *function = strsep(&text, ",");
    bool typed = strcasestr(function, "_ex"), strided = strcasestr(function, "strided");
    record_add_pair(record, "function", function);
    if (strchr(text, '('))
        record_decline(record, "complex types");
    if (!strcasestr(function, "gemm"))
        record_decline(record, "the routine %.40s", function);
    // One more word shows that the last number is whole.
    const char *names = record_format(
        record, "transA transB m n k alpha %s%s%s -", arguments[typed][strided],
        strcasestr(function, "batched") ? " batch_count" : "", typed ? " compute_type" : "");
    record_add_words(record, names, &text, ", ");
    blas_call_read(record, BLAS_YAML);
}

const LineFormat rocblas_trace_line = {"rocblas_",
                                       "rocblas_(?![sg]et_)\\w{0,80}+(?=,(?! ))(?=.{0,200}?,0x)",
                                       read_rocblas, NULL, true};

static const char *lt_joint(const char *text, const char *next) {
    (void)next;
    return strstr(text, " beta=") ? NULL : " ";
}

// `matrix` is the letter of the descriptor that the key is in, if it is a matrix's.
static void add_lt_pair(Record *record, char matrix, const char *key, const char *value) {
    // The last column is the pair's name, around the matrix's letter.
    static const char *const names[][3] = {
        {"type", "", "_type"},
        {"ld", "ld", ""},
        {"batch_stride stridedBatchOffset", "stride_", ""},
        {"rows", "rows_", ""},
        {"cols", "cols_", ""},
        {"order", "order_", ""},
        {"aScalePointer bScalePointer cScalePointer dScalePointer", "scale", ""},
        {"aScaleMode bScaleMode cScaleMode dScaleMode", "mode_", ""},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (listed_loosely(key, names[i][0]))
            key = record_format(record, "%s%c%s", names[i][1], matrix ? matrix : *key, names[i][2]);
    if (!starts_with(value, "0x") && !starts_with(value, "0X"))
        record_add_pair(record, key, value);
    else if (value[2] != '0' && (strlen(key) > 1 && !listed_loosely(key, "workSpace stream")))
        record_add_pair(record, key, "1");
}

static void add_lt_pairs(Record *record, char *text) {
    char matrix = 0, *rest = NULL;
    bool in_algorithm = false;
    for (char *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
        char *inner = strstr(word, "=["), *closing = strchr(word, ']');
        if (inner) {
            matrix = (char)(strncasecmp(word + 1, "desc=", 5) == 0 ? *word : 0);
            in_algorithm = starts_with(word, "algo");
            word = inner + 2;
        }
        if (closing)
            *closing = '\0';
        const char *key = strsep(&word, "=");
        if (!word && *key)
            record_refuse(record, "'%.200s' is not key=value", key);
        else if (word && !in_algorithm)
            add_lt_pair(record, matrix, key, word);
        matrix = (char)(closing ? 0 : matrix);
        in_algorithm &= !closing;
        if (listed_loosely(key, "beta"))
            return;
    }
    record_refuse(record, "beta is missing; was the line cut short?");
}

// Gives the rows and columns of a matrix after its transpose, and that transpose as BLAS takes it.
static void read_lt_matrix(Record *record, char matrix, bool row_major, int64_t size[2]) {
    const char *order = record_text(record, record_format(record, "order_%c", matrix), "ORDER_COL");
    const char *name = record_format(record, "trans%c", matrix);
    const char *operation = record_text(record, name, "OP_N");
    bool transposed = record_transposed(record, operation + strspn(operation, "OPop_"));
    size[transposed] =
        record_integer(record, record_format(record, "rows_%c", matrix), 0, REQUIRED);
    size[!transposed] =
        record_integer(record, record_format(record, "cols_%c", matrix), 0, REQUIRED);
    transposed ^= listed_loosely(order, "ORDER_ROW") != row_major;
    if (!listed_loosely(order, "ORDER_ROW ORDER_COL") || (matrix > 'b' && transposed))
        record_decline(record, "the order %.40s of %c", order, toupper(matrix));
    if (matrix <= 'b')
        record_replace_pair(record, name, transposed ? "T" : "N");
    const char *mode = record_text(record, record_format(record, "mode_%c", matrix), NULL);
    if (mode)
        record_replace_pair(record, record_format(record, "scale%c", matrix), mode);
}

// "EPILOGUE_RELU_BIAS"
static void read_lt_epilogue(Record *record) {
    const char *epilogue = record_text(record, "epilogue", "EPILOGUE_DEFAULT");
    record_add_match(record, "activation_type bias_vector", epilogue,
                     "^[^_]*(?:_DEFAULT|_(?!BIAS$)(.+?))?(?:_BIAS())?$");
    record_find(record, "biasPointer smCountTarget fastAccumulationFlag workSpaceSizeInBytes");
}

// hipBLASLt has no name for i32, and prints the first four bytes of alpha and beta as a float.
static void mend_hipblaslt_scalars(Record *record) {
    const char *compute = record_text(record, "computeType", "");
    for (Pair *pair = record->pairs; pair < record->pairs + record->pair_count; pair++) {
        bool is_scalar = listed(pair->name, "alpha beta");
        if (ends_with(compute, "32I") && equal(pair->value, "Invalid"))
            pair->value = "i32";
        else if (ends_with(compute, "32I") && is_scalar)
            pair->value = record_format(record, "%.0f", strtod(pair->value, NULL) / 0x1p-149);
        else if (ends_with(compute, "64F") && is_scalar)
            pair->value = *pair->name == 'a' ? "1" : "0";
    }
    if (ends_with(compute, "64F"))
        record_assume(record, "alpha 1 and beta 0, which hipBLASLt's trace garbles for f64");
}

// "[Trace][cublasLtMatmul] A=0X7F00 Adesc=[type=R_16F rows=48 cols=96 ld=48] B=..."
static void read_lt(Record *record, char *text) {
    bool from_amd = matches("^\\[trace]\\[rocblaslt", text);
    record->strict = true;
    record_add_pair(record, "function", from_amd ? "matmul" : "cublasLtMatmul");
    add_lt_pairs(record, skip_word(text));
    bool row_major = listed_loosely(record_text(record, "order_d", ""), "ORDER_ROW");
    int64_t sizes[4][2];
    for (int i = 0; i < 4; i++)
        read_lt_matrix(record, "abcd"[i], row_major, sizes[i]);
    if (sizes[0][1] != sizes[1][0] || sizes[0][0] != sizes[3][0] || sizes[1][1] != sizes[3][1])
        record_refuse(record, "the shapes of A, B and D do not make a product");
    record_add_pair(record, "order", row_major ? "row" : "column");
    record_add_pair(record, "m", record_format(record, "%lld", (long long)sizes[0][0]));
    record_add_pair(record, "n", record_format(record, "%lld", (long long)sizes[1][1]));
    record_add_pair(record, "k", record_format(record, "%lld", (long long)sizes[0][1]));
    read_lt_epilogue(record);
    if (from_amd)
        mend_hipblaslt_scalars(record);
    bool hidden = equal(record_text(record, "beta", ""), "?");
    if (hidden)
        record_replace_pair(record, "beta", "1");
    if (hidden || !record_find(record, "alpha"))
        record_assume(record, "alpha 1, and beta 1 unless it is 0, where the trace does not say");
    if (from_amd && strcasestr(record_text(record, "a_type", ""), "R_8F"))
        record_assume(record,
                      "no scales, which hipBLASLt's trace leaves out; its bench log has them");
    blas_call_read(record, BLAS_YAML);
}

const LineFormat lt_trace_line = {"[trace][", "\\[trace]\\[[^]]{0,80}matmul]", read_lt, lt_joint,
                                  true};
