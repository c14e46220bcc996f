name: llm-grid
description: Linear layers of many sizes, from which an exported table learns to answer for others.

# Each layer has its own numbers of tokens, few of them round. That shows every instance many
# different counts of tiles, and so where its waves end. A run that is cut short is still spread.
defaults: {op: gemm, dtype: bf16, layout: rcr}

problems:
  - {name: llama-3.2-1b-qkv, n: 3072, k: 2048, m: [7, 33, 122, 430, 1486, 5112]}
  - {name: llama-3.2-1b-attention-output, n: 2048, k: 2048, m: [3, 19, 75, 267, 926, 3190]}
  - {name: llama-3.2-1b-gate-up, n: 16384, k: 2048, m: [10, 45, 165, 577, 1990, 6842]}
  - {name: llama-3.2-1b-down, n: 2048, k: 8192, m: [5, 27, 102, 358, 1241, 4270]}
  - {name: llama-3-70b-tp2-qkv, n: 5120, k: 8192, m: [2, 15, 62, 222, 773, 2664]}
  - {name: llama-3-70b-tp2-attention-output, n: 8192, k: 4096, m: [8, 37, 137, 481, 1661, 5714]}
  - {name: llama-3-70b-tp2-gate-up, n: 28672, k: 8192, m: [3, 22, 84, 299, 1036, 3566]}
  - {name: llama-3-70b-tp2-down, n: 8192, k: 14336, m: [12, 51, 185, 645, 2224, 7647]}
  - {name: qwen3-4b-qkv, n: 6144, k: 2560, m: [6, 30, 114, 401, 1387, 4772]}
  - {name: qwen3-4b-attention-output, n: 2560, k: 4096, m: [2, 17, 70, 249, 864, 2978]}
  - {name: qwen3-4b-gate-up, n: 19456, k: 2560, m: [9, 42, 154, 538, 1857, 6387]}
  - {name: qwen3-4b-down, n: 2560, k: 9728, m: [4, 25, 95, 334, 1158, 3986]}
  - {name: gemma-3-1b-qkv, n: 1536, k: 1152, m: [1, 14, 58, 207, 721, 2486]}
  - {name: gemma-3-1b-attention-output, n: 1152, k: 1024, m: [7, 34, 128, 449, 1551, 5334]}
  - {name: gemma-3-1b-gate-up, n: 13824, k: 1152, m: [3, 20, 78, 279, 966, 3328]}
  - {name: gemma-3-1b-down, n: 1152, k: 6912, m: [11, 47, 172, 602, 2076, 7139]}
  - {name: llama-2-7b-qkv, n: 12288, k: 4096, m: [5, 28, 106, 374, 1295, 4455]}
  - {name: llama-2-7b-attention-output, n: 4096, k: 4096, m: [2, 16, 65, 232, 807, 2780]}
  - {name: llama-2-7b-gate-up, n: 22016, k: 4096, m: [8, 39, 143, 502, 1734, 5962]}
  - {name: llama-2-7b-down, n: 4096, k: 11008, m: [4, 23, 88, 312, 1081, 3721]}
  - {name: llama-3-70b-tp8-qkv, n: 1280, k: 8192, m: [13, 53, 193, 673, 2321, 7980]}
  - {name: llama-3-70b-tp8-attention-output, n: 8192, k: 1024, m: [6, 32, 119, 419, 1447, 4980]}
  - {name: llama-3-70b-tp8-gate-up, n: 7168, k: 8192, m: [3, 18, 73, 260, 902, 3107]}
  - {name: llama-3-70b-tp8-down, n: 8192, k: 3584, m: [10, 44, 161, 562, 1938, 6665]}
  - {name: qwen3-0.6b-qkv, n: 4096, k: 1024, m: [5, 26, 99, 349, 1208, 4159]}
  - {name: qwen3-0.6b-attention-output, n: 1024, k: 2048, m: [1, 15, 60, 216, 753, 2595]}
  - {name: qwen3-0.6b-gate-up, n: 6144, k: 1024, m: [8, 36, 134, 468, 1618, 5566]}
  - {name: qwen3-0.6b-down, n: 1024, k: 3072, m: [3, 21, 82, 291, 1009, 3473]}
  - {name: gemma-3-12b-qkv, n: 8192, k: 3840, m: [12, 50, 180, 628, 2167, 7449]}
  - {name: gemma-3-12b-attention-output, n: 3840, k: 4096, m: [6, 29, 111, 391, 1351, 4649]}
  - {name: gemma-3-12b-gate-up, n: 30720, k: 3840, m: [2, 17, 68, 242, 842, 2900]}
  - {name: gemma-3-12b-down, n: 3840, k: 15360, m: [9, 41, 150, 524, 1809, 6221]}
  - {name: qwen3-1.7b-qkv, n: 4096, k: 2048, m: [4, 24, 92, 326, 1128, 3882]}
  - {name: qwen3-1.7b-attention-output, n: 2048, k: 2048, m: [1, 13, 56, 202, 702, 2422]}
  - {name: qwen3-1.7b-gate-up, n: 12288, k: 2048, m: [7, 33, 124, 437, 1510, 5196]}
  - {name: qwen3-1.7b-down, n: 2048, k: 6144, m: [3, 19, 76, 271, 941, 3242]}
  - {name: qwen3-32b-tp2-attention-output, n: 5120, k: 4096, m: [11, 46, 168, 586, 2022, 6954]}
  - {name: qwen3-32b-tp2-gate-up, n: 25600, k: 5120, m: [5, 27, 103, 364, 1261, 4339]}
  - {name: qwen3-32b-tp2-down, n: 5120, k: 12800, m: [2, 16, 63, 226, 786, 2707]}
  - {name: llama-3-8b-tp2-qkv, n: 3072, k: 4096, m: [8, 38, 140, 489, 1689, 5808]}
  - {name: llama-3-8b-tp2-attention-output, n: 4096, k: 2048, m: [4, 22, 86, 304, 1053, 3624]}
  - {name: llama-3-8b-tp2-gate-up, n: 14336, k: 4096, m: [12, 52, 188, 656, 2261, 7773]}
  - {name: llama-3-8b-tp2-down, n: 4096, k: 7168, m: [6, 31, 116, 408, 1410, 4851]}
  - {name: qwen3-14b-qkv, n: 7168, k: 5120, m: [2, 18, 71, 253, 879, 3026]}
  - {name: qwen3-14b-gate-up, n: 34816, k: 5120, m: [10, 43, 156, 547, 1888, 6492]}
  - {name: qwen3-14b-down, n: 5120, k: 17408, m: [4, 25, 96, 340, 1177, 4051]}
