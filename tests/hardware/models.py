#!/usr/bin/env python3
"""Checks the shapes and experts' gates that gfxtune derives from config.json against transformers.

usage: models.py [CONFIG.json]...

Each model is built on the meta device, which needs no weights. Without files, it checks every
architecture that gfxtune knows, twice: with a config that leaves everything to the defaults, and
with that config as transformers saves it. Needs torch and transformers. $GFXTUNE names the program.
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
ARCHITECTURES = Path(__file__).parents[2] / "architectures"
# What the first product of the experts might give, past every limit at which a gate clamps.
SUMS = torch.tensor(
    [-12.0, -3.0, -0.5, 0.25, 14.0, 2.0, 30.0, -20.0, 1.5, 9.0, 0.75, -1.0]
).double()

# (outputs, inputs, has a bias) -> how many such matrices the model multiplies by
Layers = Counter[tuple[int, int, bool]]

# What each kind of gate makes of SUMS.
Gates = set[tuple[float, ...]]

# Modules of one parent that gfxtune fuses into one product, as vLLM does: (parent, the rest).
FUSED = [
    (r"compressor|compressor\.indexer", r"kv_proj|gate_proj"),
    (r"self_attn", r"[qkv]_proj|indexer\.[qk]_proj|b_proj|forget_gate\.f_a_proj"),
    (r"self_attn", r"q_a_proj|kv_a_proj_with_mqa|kv_proj"),
    (r"linear_attn", r"in_proj_qkv|in_proj_z"),
    (r"linear_attn", r"in_proj_[ab]"),
    (r"EncDecAttention", r"[kv]"),
    (r"SelfAttention", r"[qkv]"),
    (r"\w+", r"[qkv]_proj|query|key|value"),
    (r"\w+", r"gate_proj|up_proj|wi_0|wi_1"),
]
# What the summary says is left out.
LEFT_OUT = re.compile(r"visual|vision|audio|projector|pooler|seq_relationship")
# Types under which checkpoints are published, and those by which transformers knows their layers.
RENAMED = {
    "kimi_k2": "deepseek_v3",
    "deepseek_ref": "deepseek_v4",
    "minimax_m3": "minimax_m3_vl_text",
    "step3p7": "step3p5",
}
# Some defaults are placeholders, with which transformers cannot build the model either.
FILLED_IN = {
    "deepseek_v2": {"num_experts_per_tok": 2},
    "ministral": {"head_dim": 128},
    "qwen3_vl_moe_text": {"head_dim": 128},
}


def fusion_group(path: str) -> str:
    for parent, rest in FUSED:
        if found := re.fullmatch(rf"(.*\.(?:{parent}))\.(?:{rest})", path):
            return f"{found[1]}.{rest}"
    return path


def matrices_of(module: Any) -> list[tuple[str, int, int, bool, int]]:
    """(suffix of the path, outputs, inputs, has a bias, copies) for the module's own weights."""
    if isinstance(module, torch.nn.Embedding | torch.nn.Conv1d | torch.nn.Conv2d):
        return []
    kind = type(module).__name__
    found = []
    for name, weight in module.named_parameters(recurse=False):
        bias = getattr(module, "bias" if name == "weight" else f"{name}_bias", None) is not None
        if (name in ("weight", "fn", "hc_fn") and weight.dim() == 2) or (
            name.endswith("_proj") and weight.dim() == 3  # experts
        ):
            *experts, outputs, inputs = weight.shape
            if kind in ("Conv1D", "GptOssExperts", "Llama4TextExperts"):
                outputs, inputs = inputs, outputs
            found.append((f".{name}" if experts else "", outputs, inputs, bias, sum(experts) or 1))
    return found


def build(config: Any) -> Any:
    """The language model with its head, or without where transformers has no class for that."""
    builders = {
        "vit": transformers.AutoModelForImageClassification,
        **dict.fromkeys(["bert", "roberta", "xlm-roberta"], transformers.AutoModelForMaskedLM),
        **dict.fromkeys(["t5", "mt5"], transformers.AutoModelForSeq2SeqLM),
    }
    if config.model_type in builders:
        return builders[config.model_type].from_config(config)
    if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
        return transformers.AutoModelForCausalLM.from_config(config)
    body = getattr(transformers, type(config).__name__.replace("Config", "Model"))(config)
    head = torch.nn.Linear(config.hidden_size, config.vocab_size, bias=False)
    return torch.nn.ModuleDict({"model": body, "lm_head": head})


def rounded(values: Any) -> tuple[float, ...]:
    return tuple(round(value, 8) for value in values.tolist())


def their_gate(experts: Any) -> tuple[float, ...]:
    if not hasattr(experts, "gate_up_proj"):
        return rounded(experts.act_fn(SUMS))
    if hasattr(experts, "_apply_gate"):
        return rounded(experts._apply_gate(SUMS))
    g, u = SUMS.chunk(2)
    return rounded(experts.act_fn(g) * u)


def our_gate(problem: dict[str, Any]) -> tuple[float, ...]:
    g, u = (SUMS[::2], SUMS[1::2]) if problem["gate_layout"] == "interleaved" else SUMS.chunk(2)
    names = {
        **{name: getattr(torch.nn.functional, name) for name in ("silu", "gelu", "relu")},
        "gelu_tanh": lambda x: torch.nn.functional.gelu(x, approximate="tanh"),
        "sigmoid": torch.sigmoid,
        "tanh": torch.tanh,
        "min": lambda x, most: x.clamp(max=most),
        "max": lambda x, least: x.clamp(min=least),
    }
    gate = problem["epilogue"] if problem["gate"] == "none" else problem["gate"]
    return rounded(eval(gate, {**names, "g": g, "u": u, "acc": SUMS}))


def layers_of_transformers(config: Any) -> tuple[Layers, Gates]:
    with torch.device("meta"):
        model = build(config)
    groups: dict[str, tuple[int, int, bool, int]] = {}
    gates = {
        their_gate(part) for part in model.modules() if type(part).__name__.endswith("Experts")
    }
    for path, module in model.named_modules():
        for suffix, outputs, inputs, bias, copies in matrices_of(module):
            if not LEFT_OUT.search(path):
                group = fusion_group(path) + suffix
                groups[group] = (groups.get(group, (0,))[0] + outputs, inputs, bias, copies)
    layers: Layers = Counter()
    for outputs, inputs, bias, copies in groups.values():
        layers[outputs, inputs, bias] += copies
    return layers, gates


def layers_of_gfxtune(path: Path) -> tuple[Layers, Gates]:
    options = ["--tokens", "4096", "--dtype", "bf16", "--format", "json"]
    command = [GFXTUNE, "problems", str(path), *options]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stderr)
    layers: Layers = Counter()
    problems = [one for one in json.loads(result.stdout) if one["op"] != "conv"]
    for problem in problems:
        outputs = problem["n"] * problem.get("batch", 1)
        copies = problem["count"] * problem.get("groups", 1)
        layers[outputs, problem["k"], "bias" in problem["epilogue"]] += copies
    return layers, {our_gate(one) for one in problems if one.get("a_rows") == "token"}


def load_config(path: Path) -> Any:
    """The language model's, or None if transformers does not have its layers."""
    keys = json.loads(
        path.read_text(), object_hook=lambda o: float(o["__float__"]) if "__float__" in o else o
    )
    keys = keys.get("text_config", keys)
    keys.pop("quantization_config", None)
    model_type = keys.pop("model_type", "bert" if "type_vocab_size" in keys else "vit")
    model_type = RENAMED.get(model_type, model_type)
    # Kimi K3 calls itself a kimi_linear, which in transformers has no latent experts.
    if model_type not in transformers.CONFIG_MAPPING or "routed_expert_hidden_size" in keys:
        return None
    return transformers.AutoConfig.for_model(model_type, **keys)


def check(label: str, path: Path) -> str:
    (ours, our_gates), config = layers_of_gfxtune(path), load_config(path)
    if config is None:
        print(f"{'absent':9} {label}: not in this release of transformers")
        return "absent"
    theirs, their_gates = layers_of_transformers(config)
    verdict = "ok" if (ours, our_gates) == (theirs, their_gates) else "DIFFERENT"
    print(f"{verdict:9} {label}: {theirs.total()} matrices, {len(their_gates)} gates", flush=True)
    if our_gates != their_gates:
        print(f"  gfxtune's gates give {our_gates}\n  transformers' give {their_gates}")
    if ours != theirs:
        print(f"  only gfxtune: {dict(ours - theirs)}\n  only transformers: {dict(theirs - ours)}")
    return verdict


def default_configs(folder: Path) -> list[Path]:
    names = {name.replace("-", "_"): name for name in transformers.CONFIG_MAPPING}
    paths = []
    for description in sorted(ARCHITECTURES.glob("*.yaml")):
        name = names.get(f"{description.stem}_text", names.get(description.stem))
        if not name or name in RENAMED:
            continue
        keys: dict[str, Any] = {"num_labels": 2} if name == "vit" else FILLED_IN.get(name, {})
        paths += [folder / f"{name}.bare.json", folder / f"{name}.saved.json"]
        paths[-2].write_text(json.dumps({"model_type": name, **keys}))
        paths[-1].write_text(transformers.AutoConfig.for_model(name, **keys).to_json_string(False))
    return paths


def main() -> int:
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(name) for name in sys.argv[1:]] or default_configs(Path(folder))
        verdicts = Counter(
            check(path.parent.name if path.name == "config.json" else path.name, path)
            for path in paths
        )
    print(
        f"{verdicts['ok']} of {len(paths)} agree with transformers {transformers.__version__}, "
        f"which lacks {verdicts['absent']}"
    )
    return 1 if verdicts["DIFFERENT"] or not verdicts["ok"] else 0


if __name__ == "__main__":
    sys.exit(main())
