#!/usr/bin/env python3
"""Checks the problems that gfxtune finds in ONNX files against onnx's own shape inference.

usage: onnx_shapes.py MODEL.onnx...

For each layer it compares the shapes of the first input and of the output, which gfxtune's problem
implies, with those that onnx infers. A symbolic first axis is 2 and any other is 24. It also checks
the test cases that come with onnx for those operators, and the shapes that gfxtune finds for the
outputs of every other operator's test cases. Needs onnx. $GFXTUNE names the program.
"""

import math
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import numpy
import onnx
from onnx.backend.test.case import node as node_cases
from onnx.reference import ReferenceEvaluator

GFXTUNE = os.environ.get("GFXTUNE", "build/bin/gfxtune")
WINDOWED = {"Conv", "ConvTranspose", "MaxPool", "AveragePool", "GlobalAveragePool", "GlobalMaxPool"}
LAYERS = WINDOWED | {"Gemm", "MatMul"}

Fields = dict[str, str]


def fix_symbolic_axes(model: Any) -> list[str]:
    """Gives the inputs' symbols their sizes, and returns the flags that do the same."""
    sizes: dict[str, int] = {}
    for value in model.graph.input:
        for index, axis in enumerate(value.type.tensor_type.shape.dim):
            if axis.dim_param:
                axis.dim_value = sizes.setdefault(axis.dim_param, 24 if index else 2)
    return [f"--axis={name}={size}" for name, size in sizes.items()]


def inferred_shapes(model: Any) -> dict[str, list[int]]:
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph
    shapes = {tensor.name: list(tensor.dims) for tensor in graph.initializer}
    for value in [*graph.input, *graph.value_info, *graph.output]:
        tensor = value.type.tensor_type
        if tensor.HasField("shape") and all(
            axis.HasField("dim_value") for axis in tensor.shape.dim
        ):
            shapes[value.name] = [axis.dim_value for axis in tensor.shape.dim]
    return shapes


def shapes_of_a_run(path: Path, shapes: dict[str, list[int]]) -> dict[str, list[int]]:
    """Inference gives up on shapes that the graph computes; the reference evaluator does not."""
    model = onnx.load(path)
    weights = {tensor.name for tensor in model.graph.initializer}
    zeros = {
        value.name: numpy.zeros(
            shapes[value.name],
            onnx.helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type),
        )
        for value in model.graph.input
        if value.name not in weights
    }
    tensors = ReferenceEvaluator(model).run(None, zeros, intermediate=True)
    return {name: list(tensor.shape) for name, tensor in tensors.items() if name}


def layers_of_gfxtune(path: Path, flags: list[str]) -> tuple[dict[str, Fields], list[str]]:
    command = [GFXTUNE, "problems", str(path), "--format", "yaml", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    entries = (dict(re.findall(r'(\w+): "?([^,"}]+)', line)) for line in result.stdout.splitlines())
    reasons = re.findall(r"(?:not tunable|malformed, skipped): (.*)", result.stderr)
    return {entry["name"]: entry for entry in entries if "op" in entry}, reasons


def window_shapes(fields: Fields) -> tuple[list[int], list[int]]:
    """The forward input and output, by the design's definition of the fields."""
    size = [int(value) for value in fields["size"].split("x")]

    def axes(name: str, default: str) -> list[int]:
        values = [int(value) for value in fields.get(name, default).split("x")]
        return values if len(values) > 1 else values * len(size)

    window = axes("filter", fields.get("window", ""))
    stride, dilation, pad = axes("stride", "1"), axes("dilation", "1"), axes("pad", "0")
    pad_end = axes("pad_end", fields.get("pad", "0"))
    output = []
    for i, length in enumerate(size):
        steps = (length + pad[i] + pad_end[i] - dilation[i] * (window[i] - 1) - 1) / stride[i]
        last = math.ceil(steps) if "ceil_mode" in fields else math.floor(steps)
        output.append(last + 1 - ("ceil_mode" in fields and last * stride[i] >= length + pad[i]))
    n, c = int(fields["n"]), int(fields["c"])
    return [n, c, *size], [n, int(fields.get("k", c)), *output]


def layer_agrees(node: Any, fields: Fields, shapes: dict[str, list[int]]) -> bool:
    data, output = shapes[node.input[0]], shapes[node.output[0]]
    if node.op_type in WINDOWED:
        expected = (output, data) if node.op_type == "ConvTranspose" else (data, output)
        return window_shapes(fields) == expected
    m, n, k, batch = (int(fields.get(name, 1)) for name in ("m", "n", "k", "batch"))
    depth = data[0] if fields.get("layout", "r").startswith("c") else data[-1]
    columns = output[-1] if len(shapes[node.input[1]]) > 1 else 1
    return (batch * m * n, n, k) == (math.prod(output), columns, depth)


def file_agrees(path: Path, may_decline: bool) -> bool:
    model = onnx.load(path, load_external_data=False)
    layers, reasons = layers_of_gfxtune(path, fix_symbolic_axes(model))
    shapes = inferred_shapes(model)
    nodes = [node for node in model.graph.node if node.op_type in LAYERS]
    if layers and any(
        name not in shapes for node in nodes for name in (node.input[0], node.output[0])
    ):
        shapes = shapes_of_a_run(path, shapes)
    same = different = declined = 0
    for node in nodes:
        fields = layers.get(node.name or node.output[0])
        if not fields:
            declined += 1
        elif layer_agrees(node, fields, shapes):
            same += 1
        else:
            different += 1
            print(f"  {fields}: onnx has {shapes[node.input[0]]} to {shapes[node.output[0]]}")
    ok = not different and (may_decline or not declined)
    if not may_decline or not ok or declined:
        print(
            f"{'ok' if ok else 'DIFFERENT':9} {path.name}: {same} agree, {different} differ, "
            f"{declined} not tunable {reasons or ''}"
        )
    return ok


def with_probes(case: Any) -> tuple[Any, dict[str, int]]:
    """Adds a MatMul for each axis of each output, whose m is that size plus 1; and those m."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    graph, (inputs, outputs) = model.graph, case.data_sets[0]
    for value, data in zip(graph.input, inputs, strict=True):
        if isinstance(data, numpy.ndarray | numpy.generic):
            graph.initializer.append(onnx.numpy_helper.from_array(numpy.array(data), value.name))
    constants = {"one": numpy.array([1]), "weight": numpy.ones((1, 1), numpy.float32)}
    expected = {}
    make = onnx.helper.make_node
    for value, data in zip(graph.output, outputs, strict=True):
        value.ClearField("type")
        for axis, size in enumerate(data.shape if isinstance(data, numpy.ndarray) else []):
            name = f"probe{len(expected)}"
            expected[name] = size + 1
            graph.node.extend(
                [
                    make("Shape", [value.name], [f"{name}s"], start=axis, end=axis + 1),
                    make("Add", [f"{name}s", "one"], [f"{name}m"]),
                    make("Concat", [f"{name}m", "one"], [f"{name}d"], axis=0),
                    make("ConstantOfShape", [f"{name}d"], [f"{name}a"]),
                    make("MatMul", [f"{name}a", "weight"], [name]),
                ]
            )
    graph.initializer.extend(onnx.numpy_helper.from_array(v, k) for k, v in constants.items())
    return model, expected


def probe(case: Any, path: Path) -> str:
    """Whether the first output's shape is lost, or any that is found differs."""
    model, expected = with_probes(case)
    onnx.save(model, path)
    layers = layers_of_gfxtune(path, [])[0]
    if any(int(layers[name]["m"]) != m for name, m in expected.items() if name in layers):
        print(f"DIFFERENT {case.name}")
        return "different"
    return "lost" if expected and "probe0" not in layers else "same"


def main() -> int:
    results = [file_agrees(Path(name), may_decline=False) for name in sys.argv[1:]]
    warnings.simplefilter("ignore")
    verdicts: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for case in node_cases.collect_testcases(None):
            nodes, path = case.model.graph.node, Path(folder, f"{case.name}.onnx")
            if len(nodes) != 1 or "expanded" in case.name or nodes[0].domain:
                continue
            if nodes[0].op_type in LAYERS:
                onnx.save(case.model, path)
                results.append(file_agrees(path, may_decline=True))
            verdicts[verdict := probe(case, path)] += 1
            lost[nodes[0].op_type] += verdict == "lost"
    print(f"{sum(results)} of {len(results)} models agree with onnx {onnx.__version__}")
    print(f"outputs of single operators: {dict(verdicts)}; lost after {dict(+lost)}")
    # Only shapes that depend on the data may be lost, and those are few.
    few_lost = 10 * verdicts["lost"] < verdicts.total()
    return 0 if results and all(results) and few_lost and not verdicts["different"] else 1


if __name__ == "__main__":
    sys.exit(main())
