"""Linear layers: plain or quantized, alone or fused with their siblings."""

from collections.abc import Sequence

import torch
from torch import Tensor

from . import weights
from .forward import Forward, coverage, is_of_transformers, is_plain
from .fusion import Fusion, Product
from .operators import ops, register
from .problems import DTYPES, WORDS, Fields, out_word, spell, tuned

Layers = Sequence[torch.nn.Module]

register(
    "linear(Tensor input, Tensor weight, Tensor? bias=None) -> Tensor",
    None,
    lambda input, weight, bias=None: input.new_empty(*input.shape[:-1], weight.shape[0]),
)
register(
    "fused_linear(Tensor input, Tensor[] weights, Tensor[] biases) -> Tensor",
    None,
    lambda input, parts, _: input.new_empty(*input.shape[:-1], sum(p.shape[0] for p in parts)),
)
linear, fused_linear = ops.linear.default, ops.fused_linear.default


def is_checkpoint(layer: torch.nn.Module) -> bool:
    return is_of_transformers(layer, "FP8Linear") and layer.weight.dtype == torch.float8_e4m3fn


def is_transposed(layer: torch.nn.Module) -> bool:
    """GPT-2's layers keep their weights as [k, n]."""
    return is_of_transformers(layer, "Conv1D")


def is_linear(layer: object) -> bool:
    if not isinstance(layer, torch.nn.Module):
        return False
    is_known = type(layer) is torch.nn.Linear or is_transposed(layer) or is_checkpoint(layer)
    return is_known and is_plain(layer) and layer.weight.numel() > 0


def weight_of(layer: torch.nn.Module) -> Tensor:
    return layer.weight.data.t() if is_transposed(layer) else layer.weight.data


class Linear(Forward):
    def __call__(self, input: Tensor) -> Tensor:
        if self.is_for_pytorch(input):
            return self.by_pytorch(input)
        return linear(input, self.layer.weight, self.layer.bias)


class TransposedLinear(Forward):
    def __call__(self, x: Tensor) -> Tensor:
        if self.is_for_pytorch(x):
            return self.by_pytorch(x)
        return linear(x, self.layer.weight.t(), self.layer.bias)


class Member(Forward):
    """One of the layers of a product, which takes inputs of `dtype` if that is given."""

    def __init__(
        self, layer: torch.nn.Module, fusion: Fusion, index: int, dtype: torch.dtype | None
    ) -> None:
        super().__init__(layer)
        self.fusion, self.index, self.dtype = fusion, index, dtype

    def __call__(self, input: Tensor) -> Tensor:
        if self.is_for_pytorch(input) or self.dtype not in (None, input.dtype):
            return self.by_pytorch(input)
        return self.fusion.project(self.index, input)


class PlainProduct:
    """Reads the layers' own parameters at each call, so that it follows any change to them."""

    def __init__(self, layers: Layers) -> None:
        self.layers = layers

    def whole(self, input: Tensor) -> Tensor:
        biases = [layer.bias for layer in self.layers] if self.layers[0].bias is not None else []
        return fused_linear(input, [layer.weight for layer in self.layers], biases)

    def part(self, index: int, input: Tensor) -> Tensor:
        return linear(input, self.layers[index].weight, self.layers[index].bias)


class QuantizedProduct:
    def __init__(self, fields: Fields, tensors: weights.Tensors, widths: list[int]) -> None:
        self.text, self.widths = spell(fields), widths
        self.tensors = weights.ready(tensors, fields)
        self.scale = weights.input_scale(fields)
        how = {name: fields[name] for name in fields if name == "dtype" or name.startswith("a_")}
        if self.scale == "d0":
            how["a_scale_dtype"] = fields.get("d0_dtype", out_word(fields))
            how |= {"a_block": (1, fields["k"])} if fields["d0_shape"] == "m" else {}
        self.input_text = spell(how)

    def whole(self, input: Tensor) -> Tensor:
        tensors = {"a": input.reshape(-1, input.shape[-1])}
        if self.scale:
            tensors["a"], tensors[self.scale] = ops.quantize.default(tensors["a"], self.input_text)
        out = ops.gemm.default(fields=self.text, **tensors, **self.tensors)
        return out.view(*input.shape[:-1], out.shape[-1])

    def part(self, index: int, input: Tensor) -> Tensor:
        return self.whole(input).split(self.widths, -1)[index].contiguous()


def lay_end_to_end(layers: Layers, name: str) -> Tensor:
    """The parameters keep their identities, shapes and values."""
    parameters = [getattr(layer, name) for layer in layers]
    if len(parameters) == 1:
        return parameters[0].data
    whole = weights.join([parameter.data for parameter in parameters])
    for parameter, place in zip(parameters, whole.split(list(map(len, parameters))), strict=True):
        parameter.data = place
    return whole


def can_fuse(layers: Layers) -> bool:
    def kind(layer: torch.nn.Module) -> object:
        tensors = layer.named_parameters(recurse=False)
        return type(layer), [(name, t.dtype, t.device, t.shape[1:]) for name, t in tensors]

    if not all(map(is_linear, layers)) or is_transposed(layers[0]):
        return False
    rows = (layers[0].block_size or [0])[0] if is_checkpoint(layers[0]) else 1
    return (
        all(kind(layer) == kind(layers[0]) for layer in layers)
        and len({id(layer.weight) for layer in layers}) == len(layers)
        and all(rows and len(layer.weight) % rows == 0 for layer in layers[:-1])
    )


def find_scheme(layers: Layers, sizes: Fields, dtype: torch.dtype) -> Fields | None:
    """A checkpoint's own scheme at any size, or else whichever this very layer was tuned in."""
    first = layers[0]
    for fields in sorted(tuned("gemm"), key=lambda each: each | sizes != each):
        is_same = fields | sizes == fields
        fits = weights.matches_checkpoint(first, fields) if is_checkpoint(first) else is_same
        if (
            fits
            and weights.is_quantized(fields)
            and weights.is_layer(fields, first.bias is not None)
            and fields.get("layout", "rcr") in ("rcr", "rrr")
            and weights.takes(fields, dtype)
            and all(coverage("gemm", fields | sizes, first.weight.device))
        ):
            return {"layout": "rcr", "out": out_word(fields), "dtype": "f32"} | fields | sizes
    return None


def quantized_product(layers: Layers, fields: Fields, widths: list[int]) -> QuantizedProduct:
    if is_checkpoint(layers[0]):
        scales = lay_end_to_end(layers, "weight_scale_inv")
        tensors = weights.checkpoint_weights(lay_end_to_end(layers, "weight"), scales)
    else:
        tensors = weights.quantize_weights(torch.cat(list(map(weight_of, layers))), fields)
    if layers[0].bias is not None:
        dtype = DTYPES[fields.get("bias_dtype") or fields["out"]]
        tensors["bias"] = lay_end_to_end(layers, "bias").to(dtype)
    return QuantizedProduct(fields, tensors, widths)


def has_plain_kernel(layer: torch.nn.Module, sizes: Fields) -> bool:
    if is_checkpoint(layer) or layer.weight.dtype not in WORDS:
        return False
    fields = sizes | {
        "dtype": WORDS[layer.weight.dtype],
        "layout": "rcr" if weight_of(layer).is_contiguous() else "rrr",
        "epilogue": "acc" if layer.bias is None else "acc+bias",
    }
    return any(coverage("gemm", fields, layer.weight.device))


def route_linear(layers: Layers, dtype: torch.dtype, quantize: bool, gives_views: bool) -> None:
    """One layer, or siblings that can be fused. `dtype` is the model's."""
    first, widths = layers[0], [len(weight_of(layer)) for layer in layers]
    sizes = {"n": sum(widths), "k": weight_of(first).shape[1]}
    dtype = dtype if is_checkpoint(first) else first.weight.dtype
    scheme = find_scheme(layers, sizes, dtype) if quantize or is_checkpoint(first) else None
    product: Product
    if scheme:
        product = quantized_product(layers, scheme, widths)
    elif not has_plain_kernel(first, sizes):
        return
    elif len(layers) == 1:
        first.forward = TransposedLinear(first) if is_transposed(first) else Linear(first)
        return
    else:
        product = PlainProduct(layers)
        for name in ("weight", "bias") if first.bias is not None else ("weight",):
            lay_end_to_end(layers, name)
    fusion = Fusion(product, widths, gives_views)
    for index, layer in enumerate(layers):
        layer.forward = Member(layer, fusion, index, dtype if scheme else None)
