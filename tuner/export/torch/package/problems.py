"""Problems as gfxtune spells them, and the types that they name."""

import functools
import json
import re
from pathlib import Path
from typing import Any

import torch

Fields = dict[str, Any]

TABLE = json.loads(Path(__file__).with_name("table.json").read_text())
OPERATIONS: dict[str, Any] = TABLE["operations"]
OPERANDS = ("bias", "d0", "d1", "d2", "d3")

DTYPES = {
    "f64": torch.float64,
    "f32": torch.float32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f8": torch.float8_e4m3fn,
    "bf8": torch.float8_e5m2,
    "i8": torch.int8,
    "i32": torch.int32,
    "e8m0": torch.float8_e8m0fnu,
    "f4": torch.uint8,
    "i4": torch.uint8,
}
FNUZ_DTYPES = {"f8": torch.float8_e4m3fnuz, "bf8": torch.float8_e5m2fnuz}
WORDS = {dtype: word for word, dtype in [*DTYPES.items(), *FNUZ_DTYPES.items()]}
del WORDS[torch.uint8]


@functools.cache
def dtype_on(device: torch.device, word: str) -> torch.dtype:
    """gfx942 has 8-bit floats of its own."""
    is_amd = device.type == "cuda" and torch.version.hip
    if is_amd and torch.cuda.get_device_properties(device).gcnArchName.startswith("gfx94"):
        return FNUZ_DTYPES.get(word, DTYPES[word])
    return DTYPES[word]


def per_byte(word: str) -> int:
    return 2 if word in ("f4", "i4") else 1


def is_narrow(word: str) -> bool:
    return bool(DTYPES[word].itemsize == 1)


def parse_value(field: dict[str, Any], text: str) -> Any:
    kind = field["kind"]
    if kind == "axes":
        axes = tuple(map(int, text.split("x")))
        if len(axes) > field["most_axes"]:
            raise ValueError
        return axes
    if kind == "boolean":
        return bool(["false", "true"].index(text))
    if kind == "word" and text not in field["words"]:
        raise ValueError
    return {"integer": int, "real": float}.get(kind, str)(text)


def parse(operation: str, text: str) -> Fields:
    """From `b_dtype=i4 b_block=1x128`. An expression may have spaces."""
    before, *words = re.split(r"(?:^|\s+)(\w+)=", text.strip())
    if before:
        raise ValueError(f"{operation}: '{before}' is not FIELD=VALUE")
    fields = {}
    for name, value in zip(words[::2], words[1::2], strict=True):
        if name not in OPERATIONS[operation]["fields"]:
            raise ValueError(f"{operation} has no field '{name}'")
        try:
            if value != "none":
                field = OPERATIONS[operation]["fields"][name]
                fields[name] = parse_value(field, value.replace(" ", ""))
        except ValueError:
            raise ValueError(f"{operation}: {name} cannot be '{value}'") from None
    return fields


def spell(fields: Fields) -> str:
    def spelled(value: Any) -> str:
        return "x".join(map(str, value)) if isinstance(value, tuple) else str(value).lower()

    return " ".join(f"{name}={spelled(value)}" for name, value in fields.items())


def out_word(fields: Fields) -> str:
    dtype = fields.get("dtype", "f32")
    default = "i32" if dtype == "i8" else "bf16" if is_narrow(dtype) else dtype
    return str(fields.get("out", default))


def b_word(fields: Fields) -> str:
    return str(fields.get("b_dtype", fields.get("dtype", "f32")))


def operands_of(fields: Fields) -> list[str]:
    return [name for name in OPERANDS if name in fields.get("epilogue", "")]


@functools.cache
def tuned(operation: str) -> list[Fields]:
    """The table's problems, less their `m`."""
    texts = [text.split(" ", 2) for text in TABLE["tuned"]]
    distinct = dict.fromkeys(rest for name, _, rest in texts if name == operation)
    return [parse(operation, text) for text in distinct]
