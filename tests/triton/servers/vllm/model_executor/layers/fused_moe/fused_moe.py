import stand_in_experts
from vllm.model_executor.layers.fused_moe.shipped import shipped_configs
from vllm.platforms import current_platform

fused_moe_kernel = stand_in_experts.experts


def invoke_fused_moe_triton_kernel(B_bias, **given):
    uses_tma = given["use_fp8_w8a8"] and current_platform.is_device_capability_family(90)
    stand_in_experts.launch(fused_moe_kernel, B_bias, uses_tma, given)


def get_moe_configs(E, N, dtype, block_n, block_k):
    return shipped_configs.get((E, N))


def get_default_config(M, E, N, K, topk, dtype, block_shape):
    return stand_in_experts.small_config(M) | {"SPLIT_K": 1}
