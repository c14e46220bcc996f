#!/usr/bin/env python3
"""Checks the shapes that gfxtune derives from config.json against the layers of transformers.

usage: models.py [CONFIG.json]...

Each model is built on the meta device, which needs no weights. Besides the given files, it checks
every architecture that gfxtune knows, with transformers' default config. Needs torch and
transformers. $GFXTUNE names the program.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import torch
import transformers

GFXTUNE = os.environ.get("GFXTUNE", "build/bin/gfxtune")
# Enough for every expert to get a token.
TOKENS = 4096

# (outputs, inputs, has a bias) -> how many such matrices the model multiplies by
Layers = Counter[tuple[int, int, bool]]

# Siblings that gfxtune fuses into one product, as vLLM does.
FUSED = [
    r"[qkv]_proj|query|key|value",
    r"gate_proj|up_proj|w1|w3|wi_0|wi_1",
    r"q_a_proj|kv_a_proj_with_mqa",
]
# What the summary says is left out.
LEFT_OUT = re.compile(r"visual|vision|projector|pooler|seq_relationship")


def fusion_group(path: str) -> str:
    parent, _, leaf = path.rpartition(".")
    fusable = FUSED + (["k|v"] if "EncDecAttention" in parent else ["q|k|v"])
    for pattern in fusable:
        if re.fullmatch(pattern, leaf):
            return f"{parent}.{pattern}"
    return path


def matrices_of(module: Any, hidden: int) -> list[tuple[str, int, int, bool, int]]:
    """(suffix of the path, outputs, inputs, has a bias, copies) for the module's own weights."""
    if isinstance(module, torch.nn.Embedding | torch.nn.Conv2d):
        return []
    found = []
    for name, weight in module.named_parameters(recurse=False):
        bias = getattr(module, "bias" if name == "weight" else f"{name}_bias", None) is not None
        if name == "weight" and weight.dim() == 2:
            transposed = type(module).__name__ == "Conv1D"
            outputs, inputs = reversed(weight.shape) if transposed else weight.shape
            found.append(("", outputs, inputs, bias, 1))
        elif name.endswith("_proj") and weight.dim() == 3:  # experts, stacked either way round
            experts, *sizes = weight.shape
            sizes.remove(hidden)
            outputs, inputs = (hidden, sizes[0]) if name == "down_proj" else (sizes[0], hidden)
            found.append((f".{name}", outputs, inputs, bias, experts))
    return found


def layers_of_transformers(config: Any) -> Layers:
    if config.model_type == "vit":
        builder = transformers.AutoModelForImageClassification
    elif config.model_type in ("bert", "roberta", "xlm-roberta"):
        builder = transformers.AutoModelForMaskedLM
    elif config.model_type in ("t5", "mt5"):
        builder = transformers.AutoModelForSeq2SeqLM
    elif hasattr(config, "vision_config"):
        builder = transformers.AutoModelForImageTextToText
    else:
        builder = transformers.AutoModelForCausalLM
    with torch.device("meta"):
        model = builder.from_config(config)
    hidden = config.get_text_config().hidden_size
    groups: dict[str, tuple[int, int, bool, int]] = {}
    for path, module in model.named_modules():
        for suffix, outputs, inputs, bias, copies in matrices_of(module, hidden):
            if not LEFT_OUT.search(path):
                group = fusion_group(path + suffix)
                groups[group] = (groups.get(group, (0,))[0] + outputs, inputs, bias, copies)
    layers: Layers = Counter()
    for outputs, inputs, bias, copies in groups.values():
        layers[outputs, inputs, bias] += copies
    return layers


def run_gfxtune(path: Path) -> subprocess.CompletedProcess[str]:
    command = [GFXTUNE, "problems", str(path), "--tokens", str(TOKENS), "--format", "json"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def layers_of_gfxtune(path: Path) -> Layers:
    result = run_gfxtune(path)
    if result.returncode:
        sys.exit(result.stderr)
    layers: Layers = Counter()
    for problem in json.loads(result.stdout):
        if problem["op"] == "gemm":
            layers[problem["n"], problem["k"], "bias" in problem["epilogue"]] += problem["count"]
    return layers


def load_config(path: Path) -> Any:
    keys = json.loads(path.read_text())
    keys.pop("quantization_config", None)
    model_type = keys.pop("model_type", "bert" if "type_vocab_size" in keys else "vit")
    return transformers.AutoConfig.for_model(model_type, **keys)


def agrees(label: str, path: Path) -> bool:
    theirs, ours = layers_of_transformers(load_config(path)), layers_of_gfxtune(path)
    print(f"{'ok' if ours == theirs else 'DIFFERENT':9} {label}: {theirs.total()} matrices")
    if ours != theirs:
        print(f"  only gfxtune: {dict(ours - theirs)}\n  only transformers: {dict(theirs - ours)}")
    return ours == theirs


def known_types(folder: Path) -> list[str]:
    """gfxtune lists them when it refuses one. A nested one is checked inside its outer config."""
    path = folder / "unknown.json"
    path.write_text('{"model_type": "unknown"}')
    listed = run_gfxtune(path).stderr.rpartition("one of")[2].strip(" )\n").split()
    names = {name.replace("-", "_"): name for name in transformers.CONFIG_MAPPING}
    for name in listed:
        if name not in names:
            print(f"{'absent':9} {name}: not in this release of transformers")
    outer = (re.sub(r"(_vl.*)_text$", r"\1", name) for name in listed if name in names)
    return [names[name] for name in dict.fromkeys(outer)]


def write_default_config(model_type: str, folder: Path) -> Path:
    config = transformers.AutoConfig.for_model(model_type)
    text = config.get_text_config()
    # Some defaults are placeholders, with which transformers cannot build the model either.
    for key, value in {"head_dim": 128, "num_experts_per_tok": 2}.items():
        if hasattr(text, key) and getattr(text, key) is None:
            setattr(text, key, value)
    path = folder / f"{model_type}.json"
    path.write_text(config.to_json_string(use_diff=False))
    return path


def main() -> int:
    transformers.logging.set_verbosity_error()
    results = [agrees(Path(name).name, Path(name)) for name in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as name:
        for model_type in known_types(Path(name)):
            results.append(agrees(model_type, write_default_config(model_type, Path(name))))
    print(f"{sum(results)} of {len(results)} agree with transformers {transformers.__version__}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
