"""A user's Triton kernel, called as its descriptor says."""

import functools
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import triton

from . import jit
from .calls import DTYPES, WORKSPACE, Call, Program, Tensor, problem_tensors
from .excerpt import Excerpt
from .protocol import Device, Failure, Json


@functools.cache
def load_kernel(source: str, entry: str) -> tuple[Any, list[Any]]:
    """The kernel, and the rules of its @triton.heuristics."""
    folder = root = Path(source).parent
    while (root / "__init__.py").exists() and root != root.parent:
        root = root.parent
    sys.path.insert(0, str(root))
    package = ".".join(folder.relative_to(root).parts)  # for relative imports
    kernel = Excerpt(Path(source), {"__package__": package}).find(entry)
    rules: list[Any] = []
    while isinstance(kernel, triton.runtime.Heuristics | triton.runtime.Autotuner):
        rules += getattr(kernel, "values", {}).items()
        kernel = kernel.fn
    if not isinstance(kernel, triton.JITFunction):
        raise Failure(f"{source} has no @triton.jit function named {entry}")
    return kernel, rules


def identify(request: Json, device: Device) -> Json:
    keys = [load_kernel(request["source"], entry)[0].cache_key for entry in request["entries"]]
    return {"fingerprint": jit.fingerprint(keys)}


def make_call(request: Json, launch: Json, tensors: dict[str, Tensor], device: Device) -> Call:
    kernel, rules = load_kernel(request["source"], launch["entry"])
    parameters, named = request["parameters"], request["definitions"] | request["parameters"]
    values = [
        replace(tensors[value["tensor"]], offset=value["offset"]) if type(value) is dict else value
        for value in launch["arguments"]
    ]
    # The list fills the kernel's arguments in order, and skips those that a parameter names.
    names = [name for name in kernel.arg_names if name not in parameters]
    if len(values) > len(names):
        raise Failure(
            f"'arguments' has {len(values)} items, and {launch['entry']} takes {len(names)} "
            "beside the family's parameters"
        )
    keywords = {name: named[name] for name in kernel.arg_names if name in named}
    keywords |= dict(zip(names, values, strict=False))
    for name, value in parameters.items():
        if name not in keywords and name.lower() in jit.default_options(device):
            keywords[name.lower()] = value
    if launch["overlaps"] and not device.is_amd:
        keywords["launch_pdl"] = True
    for name, rule in rules:
        keywords[name] = rule(keywords)
    for place, parameter in enumerate(kernel.params, 1):
        if parameter.name not in keywords and not parameter.has_default:
            raise Failure(
                f"argument {place} of {launch['entry']}, {parameter.name}, has no value: "
                "add it to 'arguments', 'params' or 'let'"
            )
    return Call(kernel, launch["grid"], (), keywords)


def program(request: Json, device: Device) -> Program:
    size, tensors = request["workspace_bytes"], problem_tensors(request["problem"], device)
    tensors["workspace"] = Tensor(WORKSPACE, DTYPES["f32"], (size // 4,), (1,), size)
    calls = [make_call(request, launch, tensors, device) for launch in request["launches"]]
    return Program(calls, size)
