#include "workload/blas_call.h"

#include "base/memory.h"
#include "base/number.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

// They steer the benchmark or the choice of a solution, and leave the problem as it is.
static const char harmless[] =
    "name category i iters j cold_iters v verify timing norm_check unit_check allclose_check "
    "initialization device algo algo_method api api_method solution_index requested_solution flags "
    "atomics_mode atomics_allowed atomics_not_allowed workspace flush rotating flush_batch_count "
    "flush_memory_size use_gpu_timer print_kernel_info splitk wgm gsu_vector wgm_vector gpu_arch "
    "scale_type aux_type bias_source lde stride_e incx incy scan c_equal_d outofplace HMM "
    "pointer_mode_host pointer_mode_device log_function_name log_datatype activation_arg1 "
    "activation_arg2 skip_slow_solution_ratio use_user_args";

typedef struct {
    Record *record;
    BenchForm form;
    bool is_hipblaslt, batched, strided;
    const char *precision, *a_type, *b_type, *c_type, *compute_type; // as the tool spells them
    GemmCall call;
} Bench;

// "gemm_strided_batched_ex", or in a profile "rocblas_sgemm_batched_64".
static void read_rocblas_function(Bench *bench, const char *function) {
    static const char *const letters[] = {"h", "s", "d", "c", "z"};
    char name[64];
    COPY_STRING(name, function);
    make_lower_case(name);
    if (ends_with(name, "_64"))
        name[strlen(name) - 3] = '\0';
    const char *routine = name + (starts_with(name, "rocblas_") ? strlen("rocblas_") : 0);
    for (size_t i = 0; i < COUNT_OF(letters); i++)
        if (routine[0] == letters[i][0] && starts_with(routine + 1, "gemm"))
            bench->precision = letters[i];
    routine += bench->precision != NULL;
    if (!listed(routine, "gemm gemm_batched gemm_strided_batched gemm_ex gemm_batched_ex "
                         "gemm_strided_batched_ex"))
        record_decline(bench->record, "the routine %s", name);
    bench->batched = strstr(routine, "batched") != NULL;
    bench->strided = strstr(routine, "strided") != NULL;
}

static void read_function(Bench *bench) {
    bool from_hipblaslt = bench->form == BENCH_HIPBLASLT_COMMAND;
    const char *function =
        record_text(bench->record, "f function rocblas_function", from_hipblaslt ? "matmul" : NULL);
    if (!function)
        record_refuse(bench->record, "the function is missing");
    else if (bench->form != BENCH_ROCBLAS_COMMAND && listed_loosely(function, "matmul"))
        bench->is_hipblaslt = bench->batched = bench->strided = true;
    else
        read_rocblas_function(bench, function);
}

// Letters become the names that the tools' tables use.
static const char *read_spelling(Bench *bench, const char *names, const char *fallback) {
    static const char *const spellings[][2] = {{"h", "f16_r"}, {"s", "f32_r"}, {"d", "f64_r"},
                                               {"c", "f32_c"}, {"z", "f64_c"}, {"x", "xf32_r"}};
    const char *spelling = record_text(bench->record, names, fallback);
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (listed_loosely(spelling, spellings[i][0]))
            return spellings[i][1];
    return strncasecmp(spelling, "c_", 2) == 0 ? spelling + 2 : spelling;
}

static void read_types(Bench *bench) {
    Record *record = bench->record;
    GemmCall *call = &bench->call;
    const char *usual = bench->is_hipblaslt ? "f16_r" : "f32_r";
    const char *precision =
        read_spelling(bench, "r precision", bench->precision ? bench->precision : usual);
    bench->a_type = read_spelling(bench, "a_type", precision);
    bench->b_type = read_spelling(bench, "b_type", precision);
    bench->c_type = read_spelling(bench, "c_type", precision);
    bench->compute_type =
        read_spelling(bench, "compute_type", bench->is_hipblaslt ? "f32_r" : precision);
    call->dtype = record_type(record, bench->a_type);
    call->out = record_type(record, read_spelling(bench, "d_type", precision));
    const char *compute = record_type(record, bench->compute_type);
    if (!equal(call->dtype, record_type(record, bench->b_type)) ||
        (call->beta != 0 && !equal(call->out, record_type(record, bench->c_type))) ||
        type_name(record_text(record, "compute_input_typeA", "none")) ||
        type_name(record_text(record, "compute_input_typeB", "none")) ||
        (equal(compute, "f64") && !equal(call->dtype, "f64")))
        record_decline(record, "mixed types");
    if (record_integer(record, "math_mode", 0, 0))
        record_decline(record, "tf32 types");
    if (listed(compute, "f16 bf16"))
        record_assume(record, "sums in f32, though the call allows %s", compute);
}

static void read_matrix(Bench *bench, CallMatrix *matrix, const char *ld, const char *stride,
                        bool is_output) {
    Record *record = bench->record;
    bool old_defaults = bench->form == BENCH_ROCBLAS_COMMAND;
    int64_t least = gemm_call_least_ld(&bench->call, matrix);
    int64_t given = record_integer(record, ld, 0, PACKED);
    if (given != PACKED && given < least)
        record_assume(record, "a leading dimension that is too small is raised, as the tool does");
    matrix->ld = larger(least, given == PACKED && old_defaults ? 128 : given);

    int64_t packed = gemm_call_packed_stride(&bench->call, matrix);
    matrix->stride = record_integer(record, stride, 0, old_defaults ? 16384 : packed);
    bool raises = !record_switch(record, "any_stride") &&
                  (bench->form == BENCH_HIPBLASLT_COMMAND || (old_defaults && is_output));
    if (!bench->strided) {
        matrix->stride = packed;
    } else if (raises && matrix->stride < packed && bench->call.batch > 1) {
        matrix->stride = packed;
        record_assume(record,
                      "a short batch stride is raised, as the tool does without --any_stride");
    }
}

static void read_matrices(Bench *bench) {
    Record *record = bench->record;
    GemmCall *call = &bench->call;
    read_matrix(bench, &call->a, "lda", "stride_a", false);
    read_matrix(bench, &call->b, "ldb", "stride_b", false);
    read_matrix(bench, &call->c, "ldc", "stride_c", true);
    if (call->batch > 1 && !bench->strided)
        record_assume(record, "a batch given as pointers lies packed in memory");
}

// D takes the place of C, which must then lie in the same way or not be read.
static void read_output(Bench *bench) {
    GemmCall *call = &bench->call;
    const CallMatrix c = call->c;
    if (!record_find(bench->record, "ldd stride_d"))
        return;
    read_matrix(bench, &call->c, record_find(bench->record, "ldd") ? "ldd" : "ldc",
                record_find(bench->record, "stride_d") ? "stride_d" : "stride_c", true);
    if (call->beta != 0 && (c.ld != call->c.ld || (call->batch > 1 && c.stride != call->c.stride)))
        record_decline(bench->record, "C and D with different strides");
}

// Once a switch, later a letter, and now a number.
static Scale read_scale(Record *record, const char *name) {
    const char *value = record_find(record, name);
    if (!value || listed_loosely(value, "0 false none"))
        return SCALE_NONE;
    if (!value[0] || listed_loosely(value, "1 s scalar true f32_r"))
        return SCALE_SCALAR;
    if (!listed_loosely(value, "2 v vector"))
        record_decline(record, "block scales");
    return SCALE_VECTOR;
}

static void read_epilogue(Bench *bench) {
    static const char *const beyond_us[][2] = {
        {"gradient", "gradient epilogues"},
        {"use_e", "a second output"},
        {"amaxD", "a second output"},
        {"amaxScaleA", "scales found from the inputs"},
        {"amaxScaleB", "scales found from the inputs"},
        {"scaleE", "a second output"},
        {"swizzleA", "shuffled weights"},
        {"swizzleB", "shuffled weights"},
    };
    Record *record = bench->record;
    GemmCall *call = &bench->call;
    for (size_t i = 0; i < COUNT_OF(beyond_us); i++)
        if (record_switch(record, beyond_us[i][0]))
            record_decline(record, "%s", beyond_us[i][1]);
    const char *groups = record_find(record, "grouped_gemm");
    if (groups && !listed_loosely(groups, "0 false"))
        record_decline(record, "grouped GEMM");
    if (record_integer(record, "batch_mode", 0, 0))
        bench->strided = false;

    call->a.scale = read_scale(record, "scaleA");
    call->b.scale = read_scale(record, "scaleB");
    call->c.scale = read_scale(record, "scaleD");
    if (read_scale(record, "scaleC") && call->beta != 0)
        record_decline(record, "a scale on C");
    if (record_switch(record, "scaleAlpha_vector")) {
        if (call->a.scale)
            record_decline(record, "a vector of alphas together with a scale on A");
        call->a.scale = SCALE_VECTOR;
    }
    call->activation =
        record_activation(record, record_text(record, "activation_type activation", "none"));
    call->bias = record_switch(record, "bias_vector");
    const char *bias_type = record_text(record, "bias_type", "default");
    if (call->bias && !listed_loosely(bias_type, "default"))
        call->bias_dtype = record_type(record, bias_type);
    if (record_integer(record, "bias_stride", 0, 0) && call->bias && call->batch > 1)
        record_decline(record, "a bias for each product of a batch");
}

// The tools' own name for a type that a record may have spelled in another way.
static void add_type(Text *key, const char *column, const char *spelling) {
    const char *name = type_name(spelling);
    size_t start = key->length + strlen(column) + 1;
    if (!name || (strcasestr(spelling, "_r") && !equal(name, "i32"))) // logs have i_r32
        text_printf(key, " %s=%.40s", column, spelling);
    else
        text_printf(key, " %s=%s_r", column, name);
    make_lower_case(key->data + start);
}

static void add_rocblas_key(const Bench *bench, Text *key) {
    const GemmCall *call = &bench->call;
    text_printf(key, " M=%" PRId64 " N=%" PRId64 " batch_count=%" PRId64 " K=%" PRId64 " alpha=",
                call->m, call->n, call->batch, call->k);
    text_add_real(key, call->alpha);
    text_add(key, " beta=");
    text_add_real(key, call->beta);
    text_printf(key, " lda=%" PRId64 " ldb=%" PRId64 " ldc=%" PRId64, call->a.ld, call->b.ld,
                call->c.ld);
    if (bench->strided)
        text_printf(key, " stride_a=%" PRId64 " stride_b=%" PRId64 " stride_c=%" PRId64,
                    call->a.stride, call->b.stride, call->c.stride);
    add_type(key, "input_type", bench->a_type);
    add_type(key, "output_type", bench->c_type);
}

static void write_origin(const Bench *bench) {
    const GemmCall *call = &bench->call;
    Text key = {0};
    text_printf(&key, "%s:transA=%c transB=%c", bench->is_hipblaslt ? "hipblaslt" : "rocblas",
                call->a.transposed ? 'T' : 'N', call->b.transposed ? 'T' : 'N');
    if (bench->is_hipblaslt) {
        text_printf(&key, " batch_count=%" PRId64 " m=%" PRId64 " n=%" PRId64 " k=%" PRId64,
                    call->batch, call->m, call->n, call->k);
        add_type(&key, "a_type", bench->a_type);
        add_type(&key, "b_type", bench->b_type);
        add_type(&key, "c_type", bench->c_type);
    } else {
        add_rocblas_key(bench, &key);
    }
    add_type(&key, "compute_type", bench->compute_type);
    COPY_STRING(bench->record->origin, key.data);
    text_free(&key);
}

void bench_read(Record *record, BenchForm form) {
    Bench bench = {record, form, .call = gemm_call_begin()};
    GemmCall *call = &bench.call;
    read_function(&bench);
    call->column_major = true;
    call->m = record_integer(record, "m sizem", 0, 128);
    call->n = record_integer(record, "n sizen", 0, 128);
    call->k = record_integer(record, "k sizek", 0, 128);
    int64_t batch = record_integer(record, "batch_count batch", 0, 1);
    call->batch = bench.batched ? batch : 1;
    if (call->batch != batch)
        record_assume(record, "batch_count is 1 for a routine that takes no batch");
    call->a.transposed = record_transposed(record, record_text(record, "transA transposeA", "N"));
    call->b.transposed = record_transposed(record, record_text(record, "transB transposeB", "N"));
    call->alpha = record_real(record, "alpha", 1);
    call->beta = record_real(record, "beta", 0);
    record->count = capped_product(record->count, record_integer(record, "call_count", 1, 1));
    read_types(&bench);
    if (record_real(record, "alphai", 0) != 0 || record_real(record, "betai", 0) != 0)
        record_remark(record, REMARK_IGNORED, "imaginary parts of alpha and beta, for real types");
    read_epilogue(&bench);
    read_matrices(&bench);
    write_origin(&bench);
    read_output(&bench);
    record_ignore_rest(record, harmless);
    gemm_call_add(call, record, "align");
}
