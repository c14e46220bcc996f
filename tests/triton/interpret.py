"""interpret.py ARCH PROVIDER (PROBLEM INSTANCE)...: prints each instance's verdict in each pass.

triton_launches makes the launches that a device would get. Each one's arguments are checked against
the parameters of the compiled code, and then given to the kernel in Triton's interpreter. So every
number and pointer that the kernel sees is one that gfxtune passed.
"""

import ctypes
import hashlib
import json
import mmap
import os
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import triton
import triton.language as tl
from triton.runtime import interpreter
from triton.tools.tensor_descriptor import TensorDescriptor

sys.path.append(f"{os.environ['BUILD']}/lib/gfxtune")
from gfxtune_triton import experts, family, jit
from gfxtune_triton.protocol import Device

SIZES = {"i1": 1, "u1": 1, "i32": 4, "i64": 8, "fp32": 4}


def parameter_sizes(code):
    """From an AMD code object's notes, or a cubin's EIATTR_KPARAM_INFO records."""
    if b"amdhsa.kernels" in code:
        found = re.findall(rb"\xa5\.size(.)\xab\.value_kind.(\w{6})", code, re.DOTALL)
        return [size[0] for size, kind in found if kind != b"hidden"]
    found = re.findall(rb"\x04\x17\x0c\0\0\0\0\0(.{8})", code, re.DOTALL)
    return [flags >> 18 for _, _, flags in sorted(struct.unpack("<HHI", each) for each in found)]


def widen(handle):
    if handle.dtype.scalar == tl.bfloat16:
        return (handle.data.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    if handle.dtype.scalar == tl.float8e4nv:
        code = handle.data.view(np.uint8).astype(np.int32)
        exponent, fraction = code >> 3 & 15, code & 7
        size = np.ldexp(fraction + 8.0 * (exponent > 0), np.maximum(exponent, 1) - 10)
        return np.where(code & 128, -size, size).astype(np.float32)
    return handle.data


def mend_interpreter():
    """It truncates to bf16, multiplies bf16's bits as integers, and wants PyTorch's tensors."""
    builder, plain_cast = interpreter.InterpreterBuilder, interpreter.InterpreterBuilder.cast_impl

    def cast(self, source, target, rounding=None):
        if not source.dtype.scalar.is_floating():
            return plain_cast(self, source, target)
        if target.scalar != tl.bfloat16:
            wide = widen(source).astype(interpreter._get_np_dtype(target))
            return interpreter.TensorHandle(wide, target.scalar)
        bits = widen(source).astype(np.float32).view(np.uint32)
        rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
        return interpreter.TensorHandle(rounded.astype(np.uint16), tl.bfloat16)

    def dot(self, a, b, sums, *_):
        product = np.matmul(widen(a), widen(b), dtype=np.float32)
        return interpreter.TensorHandle(product + sums.data, sums.dtype.scalar)

    def call(self, *arguments, **keywords):
        return interpreter.InterpretedFunction(self.fn)(*arguments, **keywords)

    def patch_tensor(tensor, scope, plain=interpreter._patch_lang_tensor):
        plain(tensor, scope)
        scope.set_attr(tensor, "__index__", lambda self: self.handle.data.item())  # for NumPy 2.4

    interpreter._patch_lang_tensor = patch_tensor
    builder.cast_impl = builder.create_fp_to_fp = cast
    builder.create_dot = dot
    builder.get_bf16 = lambda self, value: cast(self, self.get_fp32(value), tl.bfloat16)
    builder.get_fp8e4nv = lambda self, value: interpreter.TensorHandle(
        np.zeros(1, np.uint8), tl.float8e4nv
    )
    interpreter.GridExecutor._init_args_hst = lambda self, *given: given
    interpreter.GridExecutor._restore_args_dev = lambda *_: None
    triton.JITFunction.__call__ = call
    tl.extra.cuda.gdc_wait = tl.extra.cuda.gdc_launch_dependents = lambda: None
    np.seterr(all="ignore")


class Address:
    def __init__(self, address, dtype):
        self.dtype, self.data_ptr = dtype, lambda: address


def descriptor_from(words, sizes, given, shift):
    """A tensor map, its shape and its strides must all say the same."""
    shape_of_map = next(words)
    shape, strides = ([next(words) for _ in range(3)] for _ in range(2))
    sizes += [128, 4, 4, 4, 8, 8, 8]
    size, box = given.base.dtype.itemsize, shape_of_map["box"][::-1]
    assert shape_of_map["extents"] == shape[::-1]
    assert shape_of_map["stride_bytes"] == [size * stride for stride in strides[::-1]]
    assert box[:2] == given.block_shape[:2] and given.block_shape[2] % box[2] == 0
    assert shape_of_map["swizzle_bytes"] == size * box[2]
    base = Address(shape_of_map["start"] + shift, given.base.dtype)
    return TensorDescriptor(base, shape, strides, given.block_shape)


def run(launch, calls, shift):
    path = Path(launch["kernel"]["code"])
    call, facts = calls[path], json.loads(path.with_suffix(".json").read_text())
    values, words, sizes = jit.bound_arguments(call), iter(launch["arguments"]), []
    for name, kind in facts["signature"].items():
        if kind.startswith("tensordesc"):
            values[name] = descriptor_from(words, sizes, values[name], shift)
        elif kind != "constexpr":
            word = struct.pack("<q", next(words))
            sizes.append(SIZES.get(kind, 8))
            number = struct.unpack_from(
                "<f" if kind == "fp32" else {1: "?", 4: "<i", 8: "<q"}[sizes[-1]], word
            )[0]
            values[name] = Address(number + shift, values[name].dtype) if "*" in kind else number
    assert list(words) == [0, 0], "the scratch pointers"
    code = path.read_bytes()
    print("code", hashlib.sha256(code).hexdigest())
    assert [*sizes, 8, 8] == parameter_sizes(code), (sizes, parameter_sizes(code))
    assert launch["kernel"]["entry"].encode() + b"\0" in code
    assert launch["shared_bytes"] == launch["kernel"]["allowed"] == facts["shared"]
    assert launch["threads"] == values.get("num_warps", 4) * (64 if b"amdhsa" in code else 32)
    assert launch["overlaps"] == values.get("launch_pdl", False)
    interpreter.InterpretedFunction(call.kernel.fn)[tuple(launch["grid"])](**values)


def calls_of(request):
    device = Device(**request["device"])
    jit.target(device)
    program = (experts if "server" in request else family).program(request, device)
    return {jit.code_path(jit.cache_key(call), device): call for call in program.calls}


def main():
    mend_interpreter()
    with tempfile.NamedTemporaryFile() as file:
        command = ["triton_launches", *sys.argv[1:3], file.name, *sys.argv[3:]]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        theirs = json.loads(child.stdout.readline())["memory"]
        memory = mmap.mmap(file.fileno(), 0)
        shift = ctypes.addressof(ctypes.c_char.from_buffer(memory)) - theirs
        for message in map(json.loads, child.stdout):
            if "request" in message:
                calls = calls_of(message["request"])
            elif "kernel" in message:
                run(message, calls, shift)
                child.stdin.write(b"\n")
            else:
                print(*(message[key] for key in ("verdict", "instance", "problem", "detail")))
        return child.wait()


sys.exit(main())
