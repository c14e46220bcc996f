"""Routes a model's layers through the operators, and back."""

import warnings

import torch

from . import bundle
from .convolution import route_convolution
from .experts import route_experts
from .forward import Forward, is_of_transformers
from .fusion import SIBLINGS
from .linear import can_fuse, is_linear, route_linear


def open_devices(model: torch.nn.Module, any_card: bool) -> None:
    devices = {parameter.device for parameter in model.parameters()}
    ours = {device for device in devices if device.type == bundle.DEVICE_TYPE}
    for device in ours or devices:
        bundle.open_on(device, any_card)


def activations_dtype(model: torch.nn.Module) -> torch.dtype:
    """That of its largest wide parameter, which is usually the embedding."""
    wide = [each for each in model.parameters() if each.is_floating_point() and each.itemsize > 1]
    return max(wide, key=torch.numel).dtype if wide else torch.bfloat16


def apply(
    model: torch.nn.Module, *, fuse: bool = True, quantize: bool = False, any_card: bool = False
) -> torch.nn.Module:
    """Makes the model's layers use the tuned kernels for inference, and returns the model.

    fuse: run sibling projections, such as q, k and v, as one product.
    quantize: give each wide layer the quantized scheme that it was tuned in. This changes answers.
    any_card: accept a table for another card of the same architecture.
    """
    open_devices(model, any_card)
    remove(model)
    dtype = activations_dtype(model)
    with torch.inference_mode(any(map(torch.is_inference, model.parameters()))), torch.no_grad():
        for module in model.modules():
            for names in SIBLINGS if fuse else ():
                layers = [getattr(module, name, None) for name in names]
                if can_fuse(layers):
                    # Other code may call .view() in a way that needs a contiguous output.
                    route_linear(layers, dtype, quantize, gives_views=is_of_transformers(module))
        for module in model.modules():
            if is_linear(module):
                route_linear([module], dtype, quantize, gives_views=True)
            route_convolution(module)
            route_experts(module, dtype, quantize)
    if not any(isinstance(module.forward, Forward) for module in model.modules()):
        warnings.warn("the table has no kernel for any layer of this model", stacklevel=2)
    return model


def remove(model: torch.nn.Module) -> torch.nn.Module:
    """Undoes `apply`."""
    for module in model.modules():
        if isinstance(vars(module).get("forward"), Forward):
            del module.forward
    return model
