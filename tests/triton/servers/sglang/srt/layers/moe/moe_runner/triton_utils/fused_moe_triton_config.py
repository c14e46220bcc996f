import stand_in_experts


def get_moe_configs(E, N, dtype, block_n, block_k):
    return None


def get_default_config(M, E, N, K, topk, dtype, is_marlin, block_shape):
    return stand_in_experts.small_config(M)
