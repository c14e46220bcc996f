#include "workload/spelling.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

int64_t capped_product(int64_t a, int64_t b) {
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? MOST_WHOLE + 1
                                                  : smaller(product, MOST_WHOLE + 1);
}

void make_lower_case(char *text) {
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

// Plain, no-break or zero-width, or a stray byte-order mark.
#define SPACES "(?:\\s|\xc2\xa0|\xe2\x80[\xaf\x8b]|\xef\xbb\xbf)++"

char *trim(char *text) {
    pattern_replace("^" SPACES "|" SPACES "(*SKIP)$", text, "");
    return text;
}

static const char *next_listed(const char *list) {
    list = strchrnul(list, ' ');
    return list + (*list == ' ');
}

bool listed(const char *word, const char *list) {
    size_t length = strlen(word);
    for (; *list; list = next_listed(list))
        if (strncmp(list, word, length) == 0 && (list[length] == ' ' || !list[length]))
            return true;
    return false;
}

static bool is_filler(char letter) {
    return letter == '_' || letter == '-' || letter == ' ';
}

static bool starts_list_loosely(const char *word, const char *list) {
    for (;; word++, list++) {
        while (is_filler(*word))
            word++;
        while (*list == '_')
            list++;
        if (!*word)
            return !*list || *list == ' ';
        if (tolower((unsigned char)*word) != tolower((unsigned char)*list))
            return false;
    }
}

uint64_t loose_hash(const char *word, size_t length) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        if (!is_filler(word[i]))
            hash = hash * 131 + (unsigned)tolower((unsigned char)word[i]);
    return hash;
}

uint64_t text_hash(const char *text) {
    return XXH3_64bits(text, strlen(text));
}

bool listed_loosely(const char *word, const char *list) {
    for (; *list; list = next_listed(list))
        if (starts_list_loosely(word, list))
            return true;
    return false;
}

bool parse_whole(const char *text, int64_t least, int64_t *value, Error *error) {
    if (!strpbrk(text, "eE.,"))
        return parse_integer(text, least, MOST_WHOLE, value, error);
    if (matches("^[\\d+-]{1,3}[.,]\\d{3}(?!\\d)[^e]*$", text))
        return fail(error, EXIT_USAGE,
                    "in '%.200s', '%c' may mark thousands or a fraction; write only the digits",
                    text, *strpbrk(text, ".,"));
    double real = 0;
    bool has_exponent = strpbrk(text, "eE") && parse_real(text, &real, error) &&
                        real == trunc(real) && fabs(real) <= 0x1p53;
    ScopedString digits = has_exponent ? formatted("%.0f", real) : duplicate(text);
    // A spreadsheet shows 128256 as 1.28E+05, so only a form with every digit is taken.
    if (has_exponent && strcspn(text, "eE") - (strchr(text, '.') != NULL) < strlen(digits))
        return fail(error, EXIT_USAGE, "'%.200s' may have been rounded; write all its digits",
                    text);
    pattern_replace("^[\\d+-]+\\K[.,]0*$", digits, "");
    return parse_integer(digits, least, MOST_WHOLE, value, error);
}

bool parse_truth(const char *text, bool *value, Error *error) {
    *value = listed_loosely(text, "true yes on 1 1.0");
    return *value || listed_loosely(text, "false no off 0 0.0") ||
           fail(error, EXIT_USAGE, "'%.200s' is neither true nor false", text);
}

const char *type_name(const char *spelling) {
    static const struct {
        const char *name, *spellings;
    } types[] = {
        {"f64", "f64 fp64 float64 double f64_r double_type r_64f 64f"},
        {"f32", "f32 fp32 float32 float single f32_r float_type r_32f 32f 32f_pedantic bf16x9 "
                "bf16x9_r 32f_emulated_16bfx9"},
        {"f16", "f16 fp16 float16 half f16_r half_type r_16f 16f"},
        {"bf16", "bf16 bfp16 bfloat16 bf16_r bf16_type r_16bf"},
        {"f8", "f8 fp8 e4m3 fp8_e4m3 float8_e4m3fn float8_e4m3fnuz f8_r f8_fnuz_r f8_ocp_r "
               "fp8e4m3fn_type fp8e4m3fnuz_type r_8f_e4m3 r_8f_e4m3_fnuz"},
        {"bf8", "bf8 e5m2 bf8_r bf8_fnuz_r bf8_ocp_r float8_e5m2 float8_e5m2fnuz fp8e5m2_type "
                "r_8f_e5m2 r_8f_e5m2_fnuz"},
        {"f4", "f4 fp4 fp4x2 e2m1 f4_r float4_e2m1fn_x2 r_4f_e2m1"},
        {"i4", "i4 int4"},
        {"i8", "i8 int8 i8_r int8_type r_8i"},
        {"i32", "i32 int32 i32_r i_r32 int32_type r_32i 32i"},
        {"complex", "f16_c bf16_c f32_c f64_c i8_c i32_c complex64 complex128 cfloat cdouble "
                    "c10::complex<float> c10::complex<double> c_16f c_32f c_64f"},
        {"tf32", "tf32 xf32 xf32_r f32_fast_f16_r f32_fast_bf16_r f32_f16_r f32_bf16_r 32xf "
                 "32f_fast_tf32 32f_fast_16f 32f_fast_16bf 32f_16f 32f_16bf"},
        {"unsigned", "u8 uint8 u8_r u32_r uint8_type r_8u"},
        {"6-bit", "f6_r bf6_r r_6f_e2m3 r_6f_e3m2"},
    };
    if (strncasecmp(spelling, "torch.", 6) == 0)
        spelling += 6;
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (listed_loosely(spelling, types[i].spellings))
            return types[i].name;
    return NULL;
}

bool problem_set_loosely(Problem *problem, int field, const char *text, Error *error) {
    if (problem_set(problem, field, text, error))
        return true;
    const Field *info = &problem->op->fields[field];
    const char *type =
        equal(info->name, "out") || ends_with(info->name, "dtype") ? type_name(text) : NULL;
    int64_t whole = 0;
    Error ignored; // the first message quotes what was written
    bool is_whole = info->kind != FIELD_REAL && parse_whole(text, 0, &whole, &ignored);
    ScopedString plain = is_whole ? formatted("%" PRId64, whole) : duplicate(type ? type : text);
    make_lower_case(plain);
    bool ok = problem_set(problem, field, trim(plain), &ignored);
    if (!ok && info->kind == FIELD_INTEGER && !parse_whole(text, info->least, &whole, error))
        error_prefix(error, "%s", info->name);
    return ok;
}

const Op *op_find_loosely(const char *name, Error *error) {
    ScopedString lower = duplicate(name);
    make_lower_case(lower);
    return op_find(lower, error);
}
