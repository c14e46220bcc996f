#include "triton/expert_tables.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <gfxtune/words.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static char *with_underscores(const char *device_name) {
    char *name = duplicate(device_name);
    for (char *at = name; (at = strpbrk(at, " /"));)
        *at = '_';
    return name;
}

// vLLM has one name for all H200s, and names AMD's cards by their PCI ids.
static char *vllm_card_name(const char *device_name) {
    static const char *const names[][2] = {
        {"* H200", "NVIDIA_H200"},
        {"* H200 *", "NVIDIA_H200"},
        {"*MI300X VF", "AMD_Instinct_MI300X"},
        {"*MI325X VF", "AMD_Instinct_MI325X"},
        {"*RX 7900 XTX", "AMD_Radeon_RX7900XTX"},
        {"*RX 9070 XT", "AMD_Radeon_RX9070XT"},
        {"*R9700", "AMD_Radeon_R9700"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fnmatch(names[i][0], device_name, 0) == 0)
            return duplicate(names[i][1]);
    return with_underscores(device_name);
}

const Server vllm_server = {"vllm", vllm_card_name, ",", false, "VLLM_TUNED_CONFIG_FOLDER"};
const Server sglang_server = {"sglang", with_underscores, ", ", true, "SGLANG_MOE_CONFIG_DIR"};

bool is_first_product(const Problem *problem) {
    return problem_integer(problem, "is_gated") ||
           problem_integer(problem, "a_rows") == GFXTUNE_TOKEN;
}

int64_t intermediate_size(const Problem *problem) {
    return is_first_product(problem) ? problem_integer(problem, "n") / 2
                                     : problem_integer(problem, "k");
}

char *expert_table_name(const Server *server, const char *device_name, const Problem *problem) {
    Text name = {0};
    char *card = server->card_name(device_name);
    text_printf(&name, "E=%" PRId64 ",N=%" PRId64 ",device_name=%s",
                problem_integer(problem, "groups"), intermediate_size(problem), card);
    if (problem_integer(problem, "dtype") == GFXTUNE_F8)
        text_printf(&name, ",dtype=fp8_w8a8,block_shape=[%" PRId64 "%s%" PRId64 "]",
                    problem_integer(problem, "b_block_columns"), server->block_separator,
                    problem_integer(problem, "b_block_k"));
    text_add(&name, ".json");
    free(card);
    return text_take(&name);
}

char *expert_table_entry(const Problem *problem) {
    if (!equal(problem->op->name, "grouped_gemm"))
        return NULL;
    char *table = expert_table_name(&vllm_server, "", problem);
    char *entry = formatted("%s %" PRId64, table, problem_integer(problem, "m"));
    free(table);
    return entry;
}
