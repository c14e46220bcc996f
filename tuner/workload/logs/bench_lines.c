// The lines of rocBLAS's and hipBLASLt's logs: bench commands, and profiles in YAML.
#include "workload/experts/experts.h"
#include "workload/gemm_call.h"
#include "workload/logs/log.h"

static bool is_pair(const Record *record, int index, const char *names) {
    return index < record->pair_count && listed(record->pairs[index].name, names);
}

// The libraries print their options in a fixed order, so a logged command is known by its start.
// The names of what such a command has near its end, or NULL for one that a person wrote.
static const char *logged_ending(Record *record) {
    int first = record->groups > 0; // after the pair that fold_groups adds
    if (is_pair(record, first, "api_method") && is_pair(record, first + 1, "m grouped_gemm"))
        return record_find(record, "bias_source") ? "compute_type" : "d_type r precision";
    int alpha = is_pair(record, 1, "r") ? 7 : 6;
    if (!is_pair(record, 0, "f") || !is_pair(record, alpha - 5, "transposeA"))
        return NULL;
    const char *function = record->pairs[0].value;
    if (!is_pair(record, alpha, "alpha") || !is_pair(record, alpha + 1, "lda a_type"))
        return ends_with(function, "_ex") ? "a_type r precision" : NULL;
    if (ends_with(function, "_ex"))
        return "compute_type r precision";
    return strstr(function, "batched") ? "batch_count batch" : "ldc";
}

static void read_command(Record *record, char *text) {
    bool is_rocblas = strncasecmp(text, "rocblas", strlen("rocblas")) == 0;
    fold_groups(record, text);
    record_add_flags(record, skip_word(text));
    record_check_end(record, logged_ending(record));
    blas_call_read(record, is_rocblas ? BLAS_ROCBLAS_COMMAND : BLAS_HIPBLASLT_COMMAND);
}

const LineFormat bench_command_line = {
    "-bench", "(rocblas|hipblaslt)-bench(?=\\S{0,80}\\s+-(?!-yaml|-help|-version| ))", read_command,
    command_joint};

void record_add_flow_map(Record *record, const char *text, YamlTree *tree) {
    const char *end = strchr(text, '}');
    ScopedText map = {0};
    Error error;
    text_add_bytes(&map, text, end ? (size_t)(end - text) + 1 : 0);
    if (!end)
        record_refuse(record, "there is no closing }; was the line cut short?");
    else if (!yaml_tree_parse(tree, "in the braces", &map, &error))
        record_refuse(record, "%s", error.text);
    for (size_t i = 0; record->verdict == RECORD_TUNABLE && tree->root && i < tree->root->count;
         i++) {
        const char *key = tree->root->keys[i]->text, *value = tree->root->items[i]->text;
        if (!value)
            record_refuse(record, "%.200s must be a single value", key);
        record_add_pair(record, key, value ? value : "");
    }
}

static void read_profile(Record *record, char *text) {
    ScopedYamlTree tree = {0};
    record_add_flow_map(record, text, &tree);
    blas_call_read(record, BLAS_YAML);
}

static const char *profile_joint(const char *text, const char *next) {
    return strchr(text, '}') || !memchr(next, ':', strcspn(next, "\r\n")) ? NULL : " ";
}

const LineFormat bench_profile_line = {"function",
                                       "\\{[^{]*?function[\"' ]*:[\"' ]*(rocblas_|matmul|gemm)",
                                       read_profile, profile_joint};
