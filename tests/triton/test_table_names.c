#include "tests/support/unit.h"

#include "triton/expert_tables.h"

#include <stdlib.h>

#define LAYER "grouped_gemm m=4 groups=128 top_k=8 "
#define BLOCK_FP8 " dtype=f8 a_block=1x128 b_block=128x128"

static void assert_name(const Server *server, const char *device, const char *text,
                        const char *expected) {
    Problem problem;
    Error error;
    assert_succeeds(problem_parse(&problem, text, &error), &error);
    char *name = expert_table_name(server, device, &problem);
    assert_string_equal(name, expected);
    free(name);
}

static void each_server_spells_names_its_own_way(void **state) {
    (void)state;
    assert_name(&vllm_server, "NVIDIA H200 NVL", LAYER "n=1536 k=2048 gate=silu(g)*u" BLOCK_FP8,
                "E=128,N=768,device_name=NVIDIA_H200,dtype=fp8_w8a8,block_shape=[128,128].json");
    assert_name(
        &sglang_server, "NVIDIA H200 NVL", LAYER "n=2048 k=768" BLOCK_FP8,
        "E=128,N=768,device_name=NVIDIA_H200_NVL,dtype=fp8_w8a8,block_shape=[128, 128].json");
    assert_name(&vllm_server, "NVIDIA GH200 480GB", LAYER "n=1536 k=2048 a_rows=token dtype=bf16",
                "E=128,N=768,device_name=NVIDIA_GH200_480GB.json");
    assert_name(&vllm_server, "../a card", LAYER "n=2048 k=768 all_groups=256 dtype=f16",
                "E=128,N=768,device_name=.._a_card.json");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_server_spells_names_its_own_way)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
