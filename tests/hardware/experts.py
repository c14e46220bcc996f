#!/usr/bin/env python3
"""Checks a bundle's expert layer against transformers' own blocks, on random weights.

It tunes the experts of a small Qwen3-MoE and a small gpt-oss, wide and quantized, and installs the
PyTorch package. On a GPU each block is also recorded in a graph, and replayed with other routings.
Options go to `gfxtune run`. $BUILD_DIR names the build tree.
"""

import copy
import json
import sys
import tempfile
from pathlib import Path

import torch
import transformers
from transformers.models.gpt_oss.modeling_gpt_oss import GptOssMLP
from transformers.models.qwen3_moe.modeling_qwen3_moe import Qwen3MoeSparseMoeBlock

sys.path.append(str(Path(__file__).resolve().parents[2] / "benchmarks"))
from torch_package import tuned_package  # noqa: E402

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
COMMON = {"num_hidden_layers": 1, "hidden_size": 512, "num_experts_per_tok": 4}
QWEN = COMMON | {"model_type": "qwen3_moe", "moe_intermediate_size": 256, "num_experts": 16}
OSS = COMMON | {"model_type": "gpt_oss", "intermediate_size": 384, "num_local_experts": 8}
# The error against the block in f32. bf16 rounds three times; MXFP4 holds these weights exactly.
# Block fp8 rounds both factors of each product to four bits. A wrong row or weight gives far more.
WIDE_ERROR = 0.005
BLOCKS = [(Qwen3MoeSparseMoeBlock, QWEN, "fp8-block", 0.09), (GptOssMLP, OSS, "mxfp4", WIDE_ERROR)]
F4_VALUES = torch.tensor([-6, -4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 6])


def random_experts(kind, config):
    config = transformers.AutoConfig.for_model(**config, experts_implementation="eager")
    experts = kind(config).experts
    for parameter in experts.parameters():
        # Large enough for gpt-oss's gate to clamp some sums.
        parameter.copy_(F4_VALUES[torch.randint(len(F4_VALUES), parameter.shape)] / 16)
    return experts.to(DEVICE, torch.bfloat16)


def draw_inputs(experts, tokens, crowded):
    """A crowded routing leaves most groups empty."""
    scores = torch.rand(tokens, experts.num_experts)
    scores[:, torch.randperm(experts.num_experts)[:4]] += crowded
    weights, ids = scores.topk(COMMON["num_experts_per_tok"])
    x = torch.randn(tokens, COMMON["hidden_size"])
    return [each.to(DEVICE) for each in (x.bfloat16(), ids, weights.softmax(-1).bfloat16())]


def replayable(layer, inputs):
    """Runs the layer on whatever the inputs then hold."""
    layer(*inputs)
    if DEVICE == "cpu":
        return lambda: layer(*inputs)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = layer(*inputs)
    return lambda: (graph.replay(), out.clone())[1]


def worst_error(layer, exact, tokens):
    inputs, errors = draw_inputs(layer, tokens, False), []
    replay = replayable(layer, inputs)
    for crowded in (False, True, False):
        for held, drawn in zip(inputs, draw_inputs(layer, tokens, crowded), strict=True):
            held.copy_(drawn)
        expected, out = exact(inputs[0].float(), inputs[1], inputs[2].float()), replay()
        assert torch.equal(out, replay()), "two runs differ"
        errors.append((out - expected).norm() / expected.norm())
    return float(torch.stack(errors).max())


def main(folder):
    models = [
        {"model": config, "dtype": "bf16", "quantization": ["none", scheme], "tokens": [2, 256]}
        for _, config, scheme, _ in BLOCKS
    ]
    (folder / "experts.yaml").write_text(json.dumps({"problems": models}))
    options = ["--only", "expert-*", "--providers", "gfxtune", "--load", "burst", *sys.argv[1:]]
    package, failures = tuned_package("experts", folder, f"{folder}/experts.yaml", *options), 0
    for kind, config, scheme, quantized_error in BLOCKS:
        layer = random_experts(kind, config)
        exact = copy.deepcopy(layer).float()
        for name, most in (("bf16", WIDE_ERROR), (scheme, quantized_error)):
            package.apply(layer, quantize=name != "bf16")
            assert bool(layer.forward.wide) == (name == "bf16"), f"it does not run in {name}"
            for tokens in (1, 2, 37, 256, 1500):
                before = package.calls()["tuned"]
                error = worst_error(layer, exact, tokens)
                is_ok = error <= most and package.calls()["tuned"] > before
                failures += not is_ok
                verdict = "ok" if is_ok else "FAILED"
                print(
                    f"{config['model_type']} {name}, {tokens} tokens: error {error:.4f} {verdict}"
                )
    return int(failures > 0)


if __name__ == "__main__":
    torch.manual_seed(1)
    with tempfile.TemporaryDirectory() as scratch, torch.no_grad():
        sys.exit(main(Path(scratch)))
