"""Kernels tuned by gfxtune, as PyTorch operators. `apply(model)` makes a model use them."""

from .bundle import calls
from .models import apply, remove
from .operators import ops
from .weights import pack

__all__ = ["apply", "calls", "ops", "pack", "remove"]
