family: my_gemm
op: gemm
source: my_gemm.c            # .c for the CPU, .hip for GPUs
archs: ["*"]                 # globs over gfx942, sm_90, x86_64...
params: {BM: [32, 64], BN: [32, 64]}
valid: BM * BN <= 2048       # which combinations exist
supports: dtype == f32 && layout == rcr && k % 8 == 0
handles: []                  # epilogue, and any field added after the first release, must be listed to be offered
