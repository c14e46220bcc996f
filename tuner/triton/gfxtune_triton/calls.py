"""Calls of kernels, over stand-ins for tensors: all that Triton asks of one, and no memory."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any, ClassVar

from .protocol import Device, Json, Refusal

WORKSPACE = -1  # in place of a tensor's index
ALIGNMENT = 256


@dataclass(frozen=True)
class Dtype:
    name: str  # PyTorch's
    itemsize: int

    def __str__(self) -> str:
        return f"torch.{self.name}"


DTYPES = {
    "f64": Dtype("float64", 8),
    "f32": Dtype("float32", 4),
    "f16": Dtype("float16", 2),
    "bf16": Dtype("bfloat16", 2),
    "f8": Dtype("float8_e4m3fn", 1),
    "bf8": Dtype("float8_e5m2", 1),
    "i32": Dtype("int32", 4),
    "i8": Dtype("int8", 1),
}
FNUZ = {"f8": Dtype("float8_e4m3fnuz", 1), "bf8": Dtype("float8_e5m2fnuz", 1)}
BYTES = Dtype("uint8", 1)  # for 4-bit types and e8m0


def dtype_of(name: str, device: Device) -> Dtype:
    return (DTYPES | FNUZ if device.arch == "gfx942" else DTYPES).get(name, BYTES)


def packed_strides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True)
class Tensor:
    """Its methods are PyTorch's."""

    index: int  # among the problem's tensors
    dtype: Dtype
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    storage_bytes: int
    align: int = ALIGNMENT
    offset: int = 0
    device: ClassVar = SimpleNamespace(type="cuda", index=0)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def size(self, axis: int | None = None) -> Any:
        return self.shape if axis is None else self.shape[axis]

    def stride(self, axis: int | None = None) -> Any:
        return self.strides if axis is None else self.strides[axis]

    def numel(self) -> int:
        return math.prod(self.shape)

    def is_contiguous(self) -> bool:
        packed = zip(self.shape, self.strides, packed_strides(self.shape), strict=True)
        return all(extent == 1 or stride == usual for extent, stride, usual in packed)

    def data_ptr(self) -> int:
        return math.gcd(self.align, self.offset)

    def ptr_range(self) -> int:
        return self.storage_bytes

    def as_strided(self, shape: Sequence[int], strides: Sequence[int]) -> "Tensor":
        return replace(self, shape=tuple(shape), strides=tuple(strides))

    def transposed(self) -> "Tensor":
        """With the last two of its three axes swapped."""
        shape, strides = ([sizes[0], sizes[2], sizes[1]] for sizes in (self.shape, self.strides))
        return self.as_strided(shape, strides)


def problem_tensors(problem: Json, device: Device) -> dict[str, Tensor]:
    return {
        tensor["name"]: Tensor(
            index,
            dtype_of(tensor["dtype"], device),
            tuple(tensor["extents"]),
            tuple(tensor["strides"]),
            tensor["bytes"],
            int(problem["fields"]["align"]),
        )
        for index, tensor in enumerate(problem["tensors"])
    }


@dataclass
class Call:
    """kernel[grid](*arguments, **keywords)"""

    kernel: Any
    grid: Any
    arguments: Sequence[Any]
    keywords: dict[str, Any]
    is_staging: bool = False  # it runs before the clock starts


@dataclass
class Program:
    """What one instance does for one problem."""

    calls: list[Call] = field(default_factory=list)
    workspace_bytes: int = 0

    def allocate(self, dtype: Dtype, *shape: int) -> Tensor:
        size = math.prod(shape) * dtype.itemsize
        offset = -(-self.workspace_bytes // ALIGNMENT) * ALIGNMENT
        self.workspace_bytes = offset + size
        return Tensor(WORKSPACE, dtype, shape, packed_strides(shape), size, offset=offset)


@dataclass
class Recorder:
    """Takes a kernel's place in code that launches it."""

    kernel: Any
    program: Program
    is_staging: bool = False

    def __getitem__(self, grid: Any) -> Callable[..., None]:
        def record(*arguments: Any, **keywords: Any) -> None:
            call = Call(self.kernel, grid, arguments, keywords, self.is_staging)
            self.program.calls.append(call)

        return record


def require(condition: object, what: str) -> None:
    if not condition:
        raise Refusal(f"needs {what}")
