#!/usr/bin/env python3
"""linear.py LIBRARY: a bf16 linear layer from a bundle, checked against PyTorch's own.

Build the library with the bundle's folder and its runtime (-lcuda, -lamdhip64, or none):

    cc -O2 -shared -fPIC -Ibundle linear.c bundle/gfxtune_bundle.c -o liblinear.so -lcuda
"""

import ctypes
import os
import sys

import torch


class TunedLinear:
    """Runs on the current stream. Make one for each stream, since it has one workspace."""

    def __init__(self, library: str, device: torch.device) -> None:
        self.library = ctypes.CDLL(os.path.abspath(library))
        pointer, size = ctypes.c_void_p, ctypes.c_int64
        self.library.linear.argtypes = [pointer, *[size] * 3, *[pointer] * 4, size, pointer]
        self.library.gfxtune_status_text.restype = ctypes.c_char_p
        self.workspace = torch.empty(64 << 20, dtype=torch.uint8, device=device)
        self.bundle = pointer()
        ordinal = self.workspace.device.index or 0
        self.check(self.library.gfxtune_bundle_open(ctypes.byref(self.bundle), ordinal, 0))

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(self.library.gfxtune_status_text(status).decode())

    def __call__(self, x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        n, k = weight.shape
        if x.shape[-1] != k or any(
            t.dtype != torch.bfloat16 or t.device != self.workspace.device for t in (x, weight)
        ):
            raise ValueError("expected bf16 tensors [..., k] and [n, k] on the bundle's device")
        x, weight = x.contiguous(), weight.contiguous()
        out = x.new_empty((*x.shape[:-1], n))
        stream = torch.cuda.current_stream(x.device).cuda_stream if x.is_cuda else None
        pointers = [tensor.data_ptr() for tensor in (x, weight, out, self.workspace)]
        sizes = (x.numel() // k, n, k)
        self.check(self.library.linear(self.bundle, *sizes, *pointers, len(self.workspace), stream))
        return out


def main(library: str) -> None:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    linear = TunedLinear(library, device)
    # The last input starts two bytes into its storage.
    for m, n, k, offset in [(16, 4096, 4096, 0), (333, 1000, 1536, 0), (77, 515, 1031, 1)]:
        storage = torch.randn(offset + m * k, device=device).bfloat16()
        x, weight = storage[offset:].view(m, k), torch.randn(n, k, device=device).bfloat16()
        expected = torch.nn.functional.linear(x.double(), weight.double())
        torch.testing.assert_close(linear(x, weight).double(), expected, rtol=2**-7, atol=1e-6 * k)
        print(f"{m}x{n}x{k} agrees with PyTorch on {device}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
