"""The calls of the package's library, on PyTorch's devices and streams."""

import collections
import ctypes
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from .problems import OPERATIONS, Fields, spell

LIBRARY = ctypes.CDLL(str(Path(__file__).with_name("library.so")))
LIBRARY.gfxtune_status_text.restype = ctypes.c_char_p
LIBRARY.gfxtune_torch_open.restype = ctypes.c_void_p
LIBRARY.gfxtune_torch_linear_calls.restype = ctypes.c_int64

DEVICE_TYPE = "cuda" if ctypes.c_int.in_dll(LIBRARY, "gfxtune_torch_is_for_gpus").value else "cpu"
ZERO = -(2**63)  # a member that is 0 has its default

python_calls: collections.Counter[str] = collections.Counter()


def calls() -> dict[str, int]:
    """How many calls of the operators have run a tuned kernel, and how many PyTorch's own."""
    return {
        name: python_calls[name] + LIBRARY.gfxtune_torch_linear_calls(int(name == "tuned"))
        for name in ("tuned", "pytorch")
    }


def open_on(device: torch.device, any_card: bool = False) -> ctypes.c_void_p:
    if device.type != DEVICE_TYPE:
        raise RuntimeError(f"this table is for another card: it serves {DEVICE_TYPE}, not {device}")
    refusal = ctypes.create_string_buffer(1024)
    size = ctypes.c_size_t(len(refusal))
    bundle = LIBRARY.gfxtune_torch_open(device.index or 0, int(any_card), refusal, size)
    if not bundle:
        raise RuntimeError(refusal.value.decode(errors="replace"))
    return ctypes.c_void_p(bundle)


def check(status: int, subject: object) -> None:
    if status:
        raise RuntimeError(f"{subject}: {LIBRARY.gfxtune_status_text(status).decode()}")


def pointers(tensors: Sequence[torch.Tensor | None]) -> Any:
    """As a struct of buffers."""
    return (ctypes.c_void_p * len(tensors))(*[None if t is None else t.data_ptr() for t in tensors])


def launch(function: Any, *arguments: Any, device: torch.device, workspace_bytes: int) -> int:
    """Adds the workspace and the stream. PyTorch's allocator makes those safe in a graph."""
    workspace = None
    if workspace_bytes:
        workspace = torch.empty(workspace_bytes, dtype=torch.uint8, device=device)
    stream = torch.cuda.current_stream(device).cuda_stream if DEVICE_TYPE == "cuda" else None
    python_calls["tuned"] += 1
    place = ctypes.c_void_p(None if workspace is None else workspace.data_ptr())
    size = ctypes.c_size_t(workspace_bytes)
    return int(function(*arguments, place, size, ctypes.c_void_p(stream)))


class Verdict(ctypes.Structure):
    _fields_ = [
        ("runs", ctypes.c_int),
        ("beats_vendor", ctypes.c_int),
        ("workspace_bytes", ctypes.c_size_t),
    ]


class Problem:
    """The bundle's struct for a problem, and what the table says of it on one device."""

    def __init__(self, operation: str, fields: Fields, device: torch.device) -> None:
        self.operation, self.fields, self.device = operation, fields, device
        self.bundle = open_on(device)
        kinds = OPERATIONS[operation]["fields"]
        array = ctypes.c_size_t * (len(kinds) + 1)
        *offsets, size = array.in_dll(LIBRARY, f"gfxtune_torch_{operation}_offsets")
        self.struct = ctypes.create_string_buffer(size)
        self.texts: list[Any] = []  # that the struct points to
        for (name, kind), offset in zip(kinds.items(), offsets, strict=True):
            if name in fields:
                form, *values = self.member(kind, fields[name])
                struct.pack_into(form, self.struct, offset, *values)
        self.verdict = self.function("gfxtune_torch_judge_{}", Verdict)(self.bundle, self.struct)
        self.runner = self.function("gfxtune_run_{}")

    def __str__(self) -> str:
        return f"{self.operation} {spell(self.fields)}"

    def member(self, field: dict[str, Any], value: Any) -> tuple[Any, ...]:
        kind = field["kind"]
        if kind == "text":
            self.texts.append(ctypes.create_string_buffer(value.encode()))
            return "P", ctypes.addressof(self.texts[-1])
        if kind == "axes":
            return f"{len(value)}q", *[each or ZERO for each in value]
        if kind in ("word", "boolean"):
            return "i", field["words"].get(value, value)
        return "d" if kind == "real" else "q", value or ZERO

    def function(self, name: str, result: Any = ctypes.c_int) -> Any:
        function = LIBRARY[name.format(self.operation)]
        function.restype = result
        return function

    def run(self, tensors: dict[str, torch.Tensor]) -> None:
        buffers = pointers([tensors.get(name) for name in OPERATIONS[self.operation]["tensors"]])
        room = self.verdict.workspace_bytes
        arguments = (self.bundle, self.struct, buffers)
        check(launch(self.runner, *arguments, device=self.device, workspace_bytes=room), self)

    def packed_scale_bytes(self) -> int:
        sizer = self.function("gfxtune_{}_scale_bytes", ctypes.c_size_t)
        return int(sizer(self.bundle, self.struct))
