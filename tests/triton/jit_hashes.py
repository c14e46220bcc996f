"""Prints the SHA-256 of what Triton's JIT compiles for the family's kernel, called from PyTorch."""

import hashlib
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import torch
import triton
from triton.backends.compiler import GPUTarget

sys.path.append(f"{os.environ['BUILD']}/lib/gfxtune")
from gfxtune_triton.excerpt import Excerpt

triton.knobs.cache.dir = "jit-cache"
matmul = Excerpt(Path(os.environ["KERNELS"], "matmul.py"), {})["matmul"]

for target in (GPUTarget("hip", "gfx942", 64), GPUTarget("cuda", 90, 32)):
    driver = SimpleNamespace(get_current_stream=lambda device: 0)
    driver.get_current_device = driver.get_current_target = lambda target=target: target
    triton.runtime.driver.set_active(driver)
    for m, n, k, lda in ((1, 48, 64, 64), (37, 20, 41, 48)):
        a, b, out = (
            torch.empty(shape, dtype=torch.float16) for shape in ((m, lda), (n, k), (m, n))
        )
        compiled = matmul.run(
            *(a, b, None, out, m, n, k, *a.stride(), b.stride(0), out.stride(0), 1.0),
            **{"BM": 32, "BN": 32, "BK": 32, "num_warps": 2, "num_stages": 2},
            grid=(1,),
            warmup=True,
        )
        print(hashlib.sha256(compiled.kernel).hexdigest())
