"""Has Triton's JIT specialise and compile calls for a device that need not be here.

Nothing here decides a specialisation: each call goes through the JIT's own `run`, as a warm-up.
"""

import functools
import hashlib
import json
import os
import struct
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import triton
from triton._C.libtriton import get_cache_invalidating_env_vars
from triton.backends.compiler import GPUTarget

from .calls import Call, Program, Tensor, require
from .protocol import Device, Json, Refusal

TENSOR_MAP_RANK = 3
LAUNCH_FACTS = (
    *("name", "num_warps", "num_ctas", "shared", "tensordesc_meta", "global_scratch_size"),
    *("launch_pdl", "launch_cooperative_grid"),
)
REAL_FORMATS = {"fp16": "<e", "fp32": "<f", "fp64": "<d"}


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


COMPILER = digest(triton.__version__, sorted(get_cache_invalidating_env_vars().items()))


def fingerprint(*kernel: object) -> str:
    """Of a kernel's results. They also depend on the code here, which makes its launches."""
    ours = sorted(Path(__file__).parent.glob("*.py"))
    return digest(COMPILER, kernel, [path.read_bytes() for path in ours])


@dataclass
class AbsentDriver:
    device: Device

    def get_current_device(self) -> str:
        return self.device.arch

    def get_current_stream(self, device: object) -> int:
        return 0

    def get_current_target(self) -> Any:
        device = self.device
        if device.is_amd:
            return GPUTarget("hip", device.arch, device.wave_size)
        return GPUTarget("cuda", device.sm, device.wave_size)


def target(device: Device) -> None:
    triton.runtime.driver.set_active(AbsentDriver(device))


@functools.cache
def default_options(device: Device) -> Json:
    """num_warps, num_stages and the rest that a launch on this device may set."""
    backend = triton.compiler.make_backend(AbsentDriver(device).get_current_target())
    return dict(vars(backend.parse_options({})))


@contextmanager
def without_pytorch() -> Iterator[None]:
    """On AMD, Triton imports it to find a tensor's size, though ours can tell."""
    stand_in = ModuleType("torch")
    vars(stand_in)["Tensor"] = type("Tensor", (), {})
    sys.modules.setdefault("torch", stand_in)
    try:
        yield
    finally:
        if sys.modules["torch"] is stand_in:
            del sys.modules["torch"]


def warm_up(call: Call, hook: Any = None) -> Any:
    triton.knobs.runtime.jit_cache_hook = hook
    with without_pytorch():
        return call.kernel.run(*call.arguments, grid=call.grid, warmup=True, **call.keywords)


def jit_cache(call: Call) -> Json:
    """Where the JIT keeps a kernel's compiled forms."""
    device = triton.runtime.driver.active.get_current_device()
    return cast(Json, call.kernel.device_caches[device][0])


def cache_key(call: Call) -> str:
    """Our key is left in the JIT's cache in place of the code, where it is quickly found again."""

    def leave_key(key: str, **_: Any) -> bool:
        jit_cache(call)[key] = digest(COMPILER, LAUNCH_FACTS, call.kernel.cache_key, key)
        return True  # do not compile

    return str(warm_up(call, leave_key) or warm_up(call))


def code_path(key: str, device: Device) -> Path:
    return Path(device.cache, "triton", f"{key}.bin")


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(8).hex()}")
    partial.write_bytes(content)
    partial.replace(path)


def compile_call(call: Call) -> tuple[bytes, Json]:
    with tempfile.TemporaryDirectory(prefix="gfxtune-") as folder:
        triton.knobs.cache.dir = folder
        triton.knobs.compilation.store_binary_only = True
        jit_cache(call).clear()
        compiled = warm_up(call)
    jit_cache(call).clear()
    facts = {name: getattr(compiled.metadata, name, None) for name in LAUNCH_FACTS}
    return compiled.kernel, facts | {"signature": compiled.src.signature}


def cached_facts(call: Call, path: Path) -> Json:
    """What a launch must know of the code at `path`, which is compiled if missing or damaged."""
    notes = path.with_suffix(".json")
    try:
        facts: Json = json.loads(notes.read_bytes())
        if facts["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest():
            return facts
    except (OSError, ValueError, KeyError):
        pass
    code, facts = compile_call(call)
    facts["sha256"] = hashlib.sha256(code).hexdigest()
    write_whole(path, code)
    write_whole(notes, json.dumps(facts).encode())
    return facts


def pointer(tensor: Tensor) -> Json:
    return {"tensor": tensor.index, "offset": tensor.offset}


def scalar(kind: str, value: float) -> Json:
    """A number of any size is read from the start of 64 bits."""
    if kind in REAL_FORMATS:
        return {
            "bits": struct.unpack("<q", struct.pack(REAL_FORMATS[kind], value).ljust(8, b"\0"))[0]
        }
    require(kind[0] in "iu", f"no argument of type {kind}")
    return {"bits": int(value)}


def descriptor_arguments(descriptor: Any, layout: Json | None) -> Iterator[Json]:
    """A TensorDescriptor is a tensor map for TMA, and then its shape and strides."""
    if not layout or len(descriptor.shape) != TENSOR_MAP_RANK:
        raise Refusal("gfxtune passes a TensorDescriptor only to TMA, and only with three axes")
    size = layout["elem_size"]
    yield pointer(descriptor.base) | {
        "map": {
            "element_bytes": size,
            "swizzle_bytes": 16 << layout["swizzle"],
            "extents": descriptor.shape[::-1],
            "box": layout["block_size"][::-1],
            "stride_bytes": [stride * size for stride in descriptor.strides[-2::-1]],
        }
    }
    yield from ({"bits": value} for value in (*descriptor.shape, *descriptor.strides))


def bound_arguments(call: Call) -> Json:
    values = {parameter.name: parameter.default for parameter in call.kernel.params}
    return values | dict(zip(values, call.arguments, strict=False)) | call.keywords


def launch_arguments(values: Json, facts: Json) -> Iterator[Json]:
    """Constants, None and integers equal to 1 have been compiled in."""
    layouts = iter(facts["tensordesc_meta"] or [])
    for name, kind in facts["signature"].items():
        if kind.startswith("tensordesc"):
            yield from descriptor_arguments(values[name], next(layouts, None))
        elif kind.startswith("*"):
            yield pointer(values[name])
        elif kind != "constexpr":
            yield scalar(kind, values[name])


def describe_launch(call: Call, device: Device) -> Json:
    path = code_path(cache_key(call), device)
    facts, values = cached_facts(call, path), bound_arguments(call)
    grid = [*(call.grid(values) if callable(call.grid) else call.grid), 1, 1][:3]
    require(facts["num_ctas"] == 1 and not facts["launch_cooperative_grid"], "a plain launch")
    scratch_bytes = (facts["global_scratch_size"] or 0) * grid[0] * grid[1] * grid[2]
    return {
        "code": str(path),
        "entry": facts["name"],
        "grid": grid,
        "threads": facts["num_warps"] * device.wave_size,
        "shared_bytes": facts["shared"],
        "overlaps": bool(facts["launch_pdl"]),
        "is_staging": call.is_staging,
        # Every kernel ends with two pointers: to its scratch memory, and to a profiler's.
        "arguments": [*launch_arguments(values, facts), {"scratch": scratch_bytes}, {"bits": 0}],
    }


def plan(program: Program, device: Device) -> Json:
    """Programs of the same code have the same `build_key`, until that is in the cache."""
    keys = [cache_key(call) for call in program.calls]
    is_built = all(code_path(key, device).with_suffix(".json").exists() for key in keys)
    return {
        "workspace_bytes": program.workspace_bytes,
        "build_key": "" if is_built else digest(keys),
    }


def build(program: Program, device: Device) -> Json:
    return {"launches": [describe_launch(call, device) for call in program.calls]}
