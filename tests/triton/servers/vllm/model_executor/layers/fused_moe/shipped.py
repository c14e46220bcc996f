TILE = {"BLOCK_SIZE_N": 32, "BLOCK_SIZE_K": 64, "GROUP_SIZE_M": 1, "num_warps": 8, "num_stages": 2}

shipped_configs = {(6, 96): {1: TILE | {"BLOCK_SIZE_M": 16}, 32: TILE | {"BLOCK_SIZE_M": 64}}}
