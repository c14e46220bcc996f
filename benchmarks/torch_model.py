#!/usr/bin/env python3
"""Times a Llama on the PyTorch package, against the same fused model on PyTorch's kernels.

model   tunes Llama 3.1 8B. Reports the logits' error, a step in a graph at the tuned and at drawn
        token counts, the linear layers against the view `steps`, and the host's cost of a call.
stack   tunes configs/llm-grid.yaml, and times eight of those layers at 20 drawn token counts.

Other options go to `gfxtune run`. Databases are kept in --out. A missed target gives status 1.
"""

import argparse
import contextlib
import copy
import json
import math
import random
import sqlite3
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
import transformers
from tools import ROOT
from torch import Tensor
from torch.nn import functional
from torch_package import tuned_package

Work = Callable[[], object]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# On a CPU, PyTorch spends tens of microseconds to start a product in bf16, which would hide ours.
DTYPE, WIDER = ("bfloat16", "float32") if DEVICE == "cuda" else ("float32", "float64")
SAMPLED = 128
ORDER = random.Random(0)
LLAMA = {
    "model_type": "llama",
    "dtype": DTYPE,
    "num_hidden_layers": 32,
    "hidden_size": 4096,
    "num_attention_heads": 32,
    "num_key_value_heads": 8,
    "intermediate_size": 14336,
    "vocab_size": 128256,
    "max_position_embeddings": 131072,
}
TINY = LLAMA | {
    "num_hidden_layers": 2,
    "hidden_size": 256,
    "intermediate_size": 384,
    "vocab_size": 512,
}


def report(what: str, value: float, least: float = -math.inf, most: float = math.inf) -> bool:
    is_met = least <= value <= most
    print(
        f"{what}: {value:.3f} ({'met' if is_met else 'MISSED'}: from {least} to {most})", flush=True
    )
    return is_met


def random_model(config: dict[str, Any]) -> Any:
    with torch.device(DEVICE):
        return transformers.AutoModelForCausalLM.from_config(
            transformers.AutoConfig.for_model(**config), dtype=getattr(torch, config["dtype"])
        ).eval()


@contextlib.contextmanager
def pytorchs_kernels(package: Any) -> Iterator[None]:
    """Leaves the model fused. Llama has no biases, and its fused weights lie end to end."""

    def fused_linear(x: Tensor, weights: list[Tensor], _: object) -> Tensor:
        shape = sum(map(len, weights)), x.shape[-1]
        return functional.linear(x, weights[0].as_strided(shape, (shape[1], 1)))

    module, before = package.linear, package.calls()
    ours = module.linear, module.fused_linear
    module.linear, module.fused_linear = functional.linear, fused_linear
    yield
    module.linear, module.fused_linear = ours
    assert package.calls() == before, "the baseline ran the package's operators"


def recorded(work: Work) -> Work:
    work()
    if DEVICE == "cpu":
        return work
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return graph.replay  # type: ignore[no-any-return]


def time_us(work: Work, repeats: int) -> float:
    wait = torch.cuda.synchronize if DEVICE == "cuda" else lambda: None
    wait()
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    wait()
    return 1e6 * (time.perf_counter() - start) / repeats


def typical_us(works: list[Work]) -> list[float]:
    """In turns, so that a card at its power limit slows all alike.

    Its clocks dip once a second, and a fixed order could give every dip to the same work. Each time
    is the third least of seven, which leaves out both the dips and a rested start.
    """
    repeats = math.ceil(30e3 / time_us(works[0], 1))
    samples: list[list[float]] = [[] for _ in works]
    for _ in range(7):
        for work, times in ORDER.sample(list(zip(works, samples, strict=True)), len(works)):
            times.append(time_us(work, repeats))
    return [sorted(times)[2] for times in samples]


def step_of(model: Any, tokens: int, with_logits: bool) -> Work:
    """The model's forward pass, less the making of masks, which may wait for the card."""
    ids = torch.randint(model.config.vocab_size, (1, tokens), device=DEVICE)
    positions = torch.arange(tokens, device=DEVICE)[None]
    angles = model.model.rotary_emb(model.model.embed_tokens(ids), positions)

    def step() -> Tensor:
        x = model.model.embed_tokens(ids)
        for layer in model.model.layers:
            x = layer(x, attention_mask=None, position_embeddings=angles)
        return model.lm_head(model.model.norm(x[:, -SAMPLED:])) if with_logits else x

    return step


def step_ratio(package: Any, step: Work, tokens: int) -> float:
    before = package.calls()
    step()
    counts = {name: count - before[name] for name, count in package.calls().items()}

    def on_pytorch() -> None:
        with pytorchs_kernels(package):
            step()

    ours_us, theirs_us = typical_us([recorded(step), recorded(on_pytorch)])
    ratio = theirs_us / ours_us
    print(
        f"{tokens:5} tokens: {ours_us:9.1f} us, PyTorch's {theirs_us:9.1f}, {ratio:.3f}, {counts}"
    )
    return ratio


def linear_layers_us(model: Any, tokens: int) -> float:
    layers = [each for each in model.modules() if isinstance(each, torch.nn.Linear)]
    widths = {layer.in_features for layer in layers}
    inputs = {k: torch.randn(tokens, k, device=DEVICE, dtype=model.dtype) for k in widths}
    sampled = inputs[model.lm_head.in_features][-SAMPLED:]

    def work() -> None:
        for layer in layers:
            layer(sampled if layer is model.lm_head else inputs[layer.in_features])

    return typical_us([recorded(work)])[0]


def eager_costs_us(package: Any) -> tuple[float, float]:
    """Of the operator over F.linear, and of a layer over nn.Linear."""
    size = 4096 if DEVICE == "cuda" else 8  # on a CPU the host also does the product
    layer = torch.nn.Linear(size, size, bias=False, device=DEVICE, dtype=getattr(torch, DTYPE))
    ours, weight, x = package.apply(copy.deepcopy(layer)), layer.weight, layer.weight[:1].clone()
    operator = package.ops.linear
    works: list[Work] = [
        lambda: operator(x, weight),
        lambda: functional.linear(x, weight),
        lambda: ours(x),
        lambda: layer(x),
    ]
    least, before = [math.inf] * len(works), package.calls()
    for _ in range(40):
        for index, work in enumerate(works):
            time_us(work, 1)
            start = time.perf_counter()
            for _ in range(200):  # too few to fill the card's queue
                work()
            least[index] = min(least[index], 1e6 * (time.perf_counter() - start) / 200)
    kernels = "tuned" if package.calls()["tuned"] > before["tuned"] else "PyTorch's"
    print(f"eager calls on {kernels} kernels, in us: {[round(each, 2) for each in least]}")
    return least[0] - least[1], least[2] - least[3]


def logit_errors(package: Any, model: Any, counts: list[int]) -> float:
    """The worst ratio of our error to PyTorch's, against a wider model. Applies the package."""
    inputs = [torch.randint(model.config.vocab_size, (1, n), device=DEVICE) for n in counts]

    def logits(of: Any) -> list[Tensor]:
        return [of(ids, use_cache=False, logits_to_keep=SAMPLED).logits.double() for ids in inputs]

    exact, theirs = logits(copy.deepcopy(model).to(getattr(torch, WIDER))), logits(model)
    ours = logits(package.apply(model))
    triples = zip(exact, ours, theirs, strict=True)
    return max(float((a - e).norm() / (b - e).norm()) for e, a, b in triples)


def draw_tokens(seed: int, count: int, most: int) -> list[int]:
    """Log-uniform."""
    source, drawn = random.Random(seed), set[int]()
    while len(drawn) < count:
        drawn.add(round(most ** source.random()))
    return sorted(drawn)


def whole_model(options: argparse.Namespace, run_options: list[str]) -> list[bool]:
    config, tuned = (
        (TINY, [1, 16]) if options.tiny else (LLAMA, [1, 16, 32, 64, 128, 512, 2048, 8192])
    )
    path = options.out / "config.json"
    path.write_text(json.dumps(config))
    sizes = ["--tokens", ",".join(map(str, tuned)), "--sampled", str(SAMPLED)]
    package = tuned_package("model", options.out, str(path), *sizes, *run_options)
    model = random_model(config)
    error = logit_errors(package, model, [count for count in tuned if count <= 512])
    counts = sorted({*tuned, *draw_tokens(options.seed, 10, tuned[-1])})
    ratios = {n: step_ratio(package, step_of(model, n, with_logits=True), n) for n in counts}
    with contextlib.closing(sqlite3.connect(options.out / "model.db")) as database:
        steps = database.execute("SELECT tokens, time_us FROM steps ORDER BY tokens").fetchall()
    few = statistics.geometric_mean(ratios[count] for count in counts if count <= 128)
    operator_us, layer_us = eager_costs_us(package)
    return [
        report("the logits' error over PyTorch's", error, most=1.5),
        report("a step's speed up to 128 tokens, geometric mean", few, least=1.04),
        report("a step's speed at worst", min(ratios.values()), least=0.97),
        *[
            report(
                f"`steps` over the linear layers, {n} tokens",
                us / linear_layers_us(model, n),
                0.9,
                1.1,
            )
            for n, us in steps
        ],
        report("us of an eager call over F.linear", operator_us, most=5),
        report("us of an eager layer over nn.Linear", layer_us, most=5),
    ]


def stack(options: argparse.Namespace, run_options: list[str]) -> list[bool]:
    only = ["--only", "gemm m=[17] n=1??? k=*"] if options.tiny else []
    package = tuned_package(
        "stack", options.out, f"{ROOT}/configs/llm-grid.yaml", *only, *run_options
    )
    config = TINY if options.tiny else LLAMA | {"num_hidden_layers": 8}
    model = package.apply(random_model(config | {"dtype": "bfloat16"}))
    counts = draw_tokens(options.seed, 20, 64 if options.tiny else 8192)
    ratios = [step_ratio(package, step_of(model, n, with_logits=False), n) for n in counts]
    print(f"the stack's speed, geometric mean: {statistics.geometric_mean(ratios):.3f}")
    return [report("the stack's speed at worst", min(ratios), least=0.97)]


def main() -> int:
    parts = {"model": whole_model, "stack": stack}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--part", choices=parts, help="only this one")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("torch-model"))
    parser.add_argument("--tiny", action="store_true", help="a small model, to try this on a CPU")
    options, run_options = parser.parse_known_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(options.seed)
    with torch.no_grad():
        met = [
            all(parts[name](options, run_options)) for name in parts if options.part in (None, name)
        ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
