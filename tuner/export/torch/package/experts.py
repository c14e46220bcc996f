"""Routed experts as transformers holds them: all of a layer's weights in one module."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from . import expert_layer, weights
from .forward import Forward, coverage, is_of_transformers, is_plain
from .operators import ops
from .problems import DTYPES, Fields, out_word, spell, tuned

PROJECTIONS = dict(zip(expert_layer.STAGES, ("gate_up_proj", "down_proj"), strict=True))
functional = torch.nn.functional
GATE_FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    "min": lambda x, y: torch.minimum(torch.as_tensor(x), torch.as_tensor(y)),
    "max": lambda x, y: torch.maximum(torch.as_tensor(x), torch.as_tensor(y)),
    "gelu_tanh": functools.partial(functional.gelu, approximate="tanh"),
    **{name: getattr(functional, name) for name in ("relu", "gelu", "silu", "sigmoid", "tanh")},
}


def is_checkpoint(layer: torch.nn.Module) -> bool:
    return bool(layer.gate_up_proj.itemsize == 1)


def is_llama4(layer: torch.nn.Module) -> bool:
    """Its experts predate the common interface, and their weights multiply before the gate."""
    return is_of_transformers(layer, "Llama4TextExperts")


def is_transposed(layer: torch.nn.Module) -> bool:
    return is_llama4(layer) or bool(getattr(layer, "is_transposed", False))


def gated(layer: torch.nn.Module, sums: Tensor) -> Tensor:
    g, u = sums.chunk(2, -1)
    return layer.act_fn(g) * u if is_llama4(layer) else layer._apply_gate(sums)


def is_experts(layer: torch.nn.Module) -> bool:
    """These classes all compute one thing, apart from their gates."""
    if not (is_of_transformers(layer) and hasattr(layer, "_apply_gate") and is_plain(layer)):
        return False
    parameters = dict(layer.named_parameters())
    suffixes = ["", "_bias"] if getattr(layer, "has_bias", False) else [""]
    if is_of_transformers(layer, "FP8Experts"):
        suffixes.append("_scale_inv")
    return (
        parameters.keys() == {name + end for name in PROJECTIONS.values() for end in suffixes}
        and not getattr(layer, "has_post_expert_norm", False)
        and all(parameters[name].dim() == 3 for name in PROJECTIONS.values())
        and is_checkpoint(layer) == ("_scale_inv" in suffixes)
        and layer.gate_up_proj.is_floating_point()
        and len(inspect.signature(layer.forward).parameters) == 3
    )


def factor_of(layer: torch.nn.Module, stage: str) -> Tensor:
    """As [groups, k, n]."""
    weight = getattr(layer, PROJECTIONS[stage])
    return weight if is_transposed(layer) else weight.mT


def has_gate_of(layer: torch.nn.Module, fields: Fields) -> bool:
    """Models write their gates in Python, so this tries both on values large and small."""
    n, device = factor_of(layer, "up").shape[-1], layer.gate_up_proj.device
    noise = torch.randn(8, n, generator=torch.Generator().manual_seed(0), device="cpu")
    sums = (noise * torch.logspace(-1, 3, len(noise), device="cpu")[:, None]).float().to(device)
    is_interleaved = fields.get("gate_layout") == "interleaved"
    g, u = (sums[:, ::2], sums[:, 1::2]) if is_interleaved else sums.chunk(2, -1)
    # gfxtune has parsed the text, which holds only arithmetic and these names.
    ours = eval(fields["gate"], {"__builtins__": {}}, {**GATE_FUNCTIONS, "g": g, "u": u})
    return bool(torch.allclose(ours, gated(layer, sums).float(), rtol=1e-4, atol=1e-5))


def candidates(
    layer: torch.nn.Module, stage: str, dtype: torch.dtype, quantize: bool
) -> list[Fields]:
    """The tuned problems that can run this product, at its sizes. The likeliest is first."""
    groups, k, n = factor_of(layer, stage).shape
    sizes, found = {"n": n, "k": k, "groups": groups}, []
    for fields in tuned("grouped_gemm"):
        is_same, is_quantized = fields | sizes == fields, weights.is_quantized(fields)
        if is_checkpoint(layer):
            fits = weights.matches_checkpoint(layer, fields)
        else:
            fits = not is_quantized or quantize and (fields["n"], fields["k"]) == (n, k)
        has_bias = getattr(layer, "has_bias", False)
        if fits and weights.takes(fields, dtype) and weights.is_layer(fields, has_bias):
            kept = {name: fields[name] for name in fields if is_same or name != "all_groups"}
            top_k = min(fields.get("top_k", 1), kept.get("all_groups", groups))
            found.append(((not is_quantized, not is_same), kept | sizes | {"top_k": top_k}))
    ranked = [fields for _, fields in sorted(found, key=lambda each: each[0])]
    return [each for each in ranked if all(coverage("grouped_gemm", each, layer.down_proj.device))]


def choose(layer: torch.nn.Module, dtype: torch.dtype, quantize: bool) -> dict[str, Fields] | None:
    downs, weight = candidates(layer, "down", dtype, quantize), "before_gate" * is_llama4(layer)
    for up in candidates(layer, "up", dtype, quantize):
        is_first = up.get("a_rows") == "token" and "gate" in up and up.get("weight", "") == weight
        if not is_first or not has_gate_of(layer, up):
            continue
        for down in downs:
            follows = down.get("a_rows", "sorted") == up.get("out_rows", "sorted")
            is_last = down.get("out_rows") == "pair" and "gate" not in down
            if follows and is_last and not (weight and "weight" in down):
                return {"up": up, "down": down}
    return None


class Experts(Forward):
    def __init__(self, layer: torch.nn.Module, stages: dict[str, Fields]) -> None:
        super().__init__(layer)
        self.dtype, self.device = DTYPES[out_word(stages["down"])], layer.down_proj.device
        # Each class has its own names for the input, the ids and the weights.
        self.names = list(inspect.signature(layer.forward).parameters)
        self.arguments: dict[str, Any] = {}
        self.wide = [stage for stage in stages if not weights.is_quantized(stages[stage])]
        self.has_bias = getattr(layer, "has_bias", False)
        for stage, fields in stages.items():
            fields = {"layout": "rcr", "dtype": "f32", "out": out_word(fields)} | fields
            self.arguments[f"{stage}_fields"] = spell(fields)
            tensors = self.prepare(stage, fields)
            self.arguments |= {f"{stage}_{name}": tensor for name, tensor in tensors.items()}

    def prepare(self, stage: str, fields: Fields) -> weights.Tensors:
        """Wide weights stay the module's own, and only their order in memory may change."""
        name, factor = PROJECTIONS[stage], factor_of(self.layer, stage).data
        if stage in self.wide:
            factor = factor.contiguous() if fields["layout"] == "rrr" else factor.mT.contiguous().mT
            getattr(self.layer, name).data = factor if is_transposed(self.layer) else factor.mT
            return {}
        if is_checkpoint(self.layer):
            scales = getattr(self.layer, f"{name}_scale_inv").data
            return weights.ready(weights.checkpoint_weights(factor.mT, scales), fields)
        return weights.ready(weights.quantize_weights(factor.mT, fields), fields)

    def __call__(self, *inputs: Tensor, **named: Tensor) -> Any:
        inputs += tuple(named[name] for name in self.names[len(inputs) :])
        return self.run(*inputs) if self.takes(*inputs) else self.by_pytorch(*inputs)

    def takes(self, *inputs: Tensor) -> bool:
        is_as_applied = inputs[0].dtype == self.dtype and inputs[0].device == self.device
        return is_as_applied and not self.is_for_pytorch(*inputs)

    def run(self, *inputs: Tensor) -> Tensor:
        own = {f"{stage}_b": factor_of(self.layer, stage) for stage in self.wide}
        for stage, name in PROJECTIONS.items() if self.has_bias else ():
            own[f"{stage}_bias"] = getattr(self.layer, f"{name}_bias")
        return ops.experts.default(*inputs, **own, **self.arguments)


class Llama4Block(Forward):
    """The block itself sends every token to every expert, mostly with a weight of 0."""

    def __init__(self, block: torch.nn.Module, experts: Experts) -> None:
        super().__init__(block)
        self.experts = experts

    def __call__(self, hidden_states: Tensor) -> Any:
        if self.is_for_pytorch(hidden_states) or not self.experts.takes(hidden_states):
            return self.by_pytorch(hidden_states)
        x = hidden_states.reshape(-1, hidden_states.shape[-1])
        scores, logits = self.layer.router(x)
        weights, ids = scores.topk(self.layer.top_k)
        return self.layer.shared_expert(x) + self.experts.run(x, ids, weights), logits


def route_experts(module: torch.nn.Module, dtype: torch.dtype, quantize: bool) -> None:
    is_block = is_of_transformers(module, "Llama4TextMoe") and "forward" not in vars(module)
    layer = module.experts if is_block else module
    if is_llama4(layer) and is_plain(layer) if is_block else is_experts(layer):
        stages = choose(layer, dtype if is_checkpoint(layer) else layer.down_proj.dtype, quantize)
        if stages:
            experts = Experts(layer, stages)
            module.forward = Llama4Block(module, experts) if is_block else experts
