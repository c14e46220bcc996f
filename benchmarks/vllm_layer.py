"""An expert layer's two products on PyTorch's tensors, by vLLM's own code and Triton's JIT."""

import importlib
import math
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy
import torch
import triton
import triton.language as tl
from tools import BUILD, GFXTUNE, output_of

sys.path.append(str(BUILD / "lib/gfxtune"))
jit, protocol, servers, experts = (
    importlib.import_module(f"gfxtune_triton.{name}")
    for name in ("jit", "protocol", "servers", "experts")
)

Config = dict[str, Any]
# As in docs/method.md.
SAMPLE_US, MOST_SETS, ROTATED_BYTES, EVICTED_BYTES = 250, 32, 16 << 30, 128 << 20
WARMING_US, SWING_US = 150e3, 1e6


class PretendCuda(torch.Tensor):  # type: ignore[misc]
    """vLLM uses TMA only for a tensor that says that it is on a GPU."""

    device = SimpleNamespace(type="cuda", index=0)


def align(
    ids: Any, groups: int, block: int, sorted_ids: Any, tiles: Any, count: Any, *_: Any
) -> None:
    """In place of vLLM's C++ moe_align_block_size."""
    flat = ids.flatten().cpu()
    rows: list[int] = []
    owners: list[int] = []
    for group in range(groups):
        pairs = (flat == group).nonzero().flatten().tolist()
        rows += pairs + [len(flat)] * (-len(pairs) % block)
        owners += [group] * math.ceil(len(pairs) / block)
    sorted_ids.fill_(len(flat))[: len(rows)] = torch.tensor(rows)
    tiles.fill_(-1)[: len(owners)] = torch.tensor(owners)
    count.fill_(len(rows))


class Vllm:
    """With `sm` there is no GPU, and kernels are only compiled."""

    def __init__(self, sm: int = 0) -> None:
        self.place = "cpu" if sm else "cuda"
        arch = sm or int("".join(map(str, torch.cuda.get_device_capability())))
        device = protocol.Device(f"sm_{arch}", "", 32, 0, "")
        if sm:
            jit.target(device)
        name = "no card" if sm else torch.cuda.get_device_name()
        server = servers.Vllm(device, name.replace(" ", "_"))
        self.code, self.kernel = server.kernels, server.kernel
        self.code["current_platform"].is_integrated_gpu = lambda index: False
        self.code.stand_ins["ops"] = SimpleNamespace(moe_align_block_size=align)
        self.code["fused_moe_kernel"] = self
        self.launched: Any = None

    def __getitem__(self, grid: Any) -> Callable[..., None]:
        def launch(*arguments: Any, **keywords: Any) -> None:
            warmup = self.place == "cpu"
            self.launched = self.kernel.run(*arguments, grid=grid, warmup=warmup, **keywords)

        return launch

    def values(self, dtype: Any, *shape: int) -> Any:
        if self.place == "cpu":
            return torch.empty(shape, dtype=dtype).as_subclass(PretendCuda)
        return (2 * torch.rand(shape, device=self.place, dtype=torch.bfloat16) - 1).to(dtype)


class Product:
    def __init__(self, vllm: Vllm, problem: str) -> None:
        self.vllm, self.fields = vllm, dict(word.split("=") for word in problem.split()[1:])
        self.m, self.n, self.k, self.groups, self.top_k = (
            int(self.fields.get(name, 1)) for name in ("m", "n", "k", "groups", "top_k")
        )
        self.is_first = self.fields.get("a_rows") == "token"
        self.block_shape = [128, 128] if self.fields["dtype"] == "f8" else None
        self.sets = [self.make_tensors()]

    def make_tensors(self) -> Any:
        values, rows = self.vllm.values, self.m * (1 if self.is_first else self.top_k)
        dtype = torch.float8_e4m3fn if self.block_shape else torch.bfloat16
        across, along = math.ceil(self.n / 128), math.ceil(self.k / 128)
        return SimpleNamespace(
            a=values(dtype, rows, self.k),
            b=values(dtype, self.groups, self.n, self.k),
            c=values(torch.bfloat16, self.m, self.top_k, self.n),
            gated=values(torch.bfloat16, self.m * self.top_k, self.n // 2),
            weights=values(torch.float32, self.m, self.top_k),
            a_scale=values(torch.float32, rows, along) if self.block_shape else None,
            b_scale=values(torch.float32, self.groups, across, along) if self.block_shape else None,
        )

    def multiply(self, config: Config, assignment: Any, given: Any) -> None:
        self.vllm.code["invoke_fused_moe_triton_kernel"](
            *(given.a, given.b, given.c, given.a_scale, given.b_scale),
            None if self.is_first else given.weights,
            *(*assignment, not self.is_first, self.top_k if self.is_first else 1, config),
            *(tl.bfloat16, bool(self.block_shape), False, False, False, False, self.block_shape),
        )


def record(launches: Sequence[Callable[[], None]]) -> Any:
    launches[0]()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for launch in launches:
            launch()
    return graph


def time_us(graph: Any, replays: int = 1) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(replays):
        graph.replay()
    end.record()
    end.synchronize()
    return float(1e3 * start.elapsed_time(end) / replays)


class Sample(NamedTuple):
    """A graph of launches, each on its own set of tensors, so that they find the cache cold."""

    graph: Any
    launches: int
    rough_us: float
    assignment: Any  # the graph reads it, so it must not be freed

    def keep_busy(self, duration_us: float) -> None:
        for _ in range(math.ceil(duration_us / self.rough_us)):
            self.graph.replay()

    def short_us(self) -> float:
        """The median of lone samples on a busy card, which leaves out the dips of its clocks."""
        scratch, samples = torch.zeros(EVICTED_BYTES // 4, device="cuda"), []
        for busy_us in (WARMING_US, *[5e3] * 8):
            self.keep_busy(busy_us)
            scratch.sum()
            samples.append(time_us(self.graph))
        return median(samples) / self.launches

    def sustained_us(self) -> float:
        """The mean over an unbroken second, dips included, which is what a stored time means."""
        replays = round(SWING_US / time_us(self.graph, math.ceil(WARMING_US / self.rough_us)))
        return time_us(self.graph, replays) / self.launches


class Layer:
    def __init__(self, vllm: Vllm, problems: Sequence[str]) -> None:
        self.vllm, self.products = vllm, [Product(vllm, problem) for problem in problems]
        first = self.first = self.products[0]
        self.tokens, self.dtype = first.m, "fp8_w8a8" if first.block_shape else None
        self.ends, self.pairs = (torch.from_numpy(each).to(vllm.place) for each in self.routing())
        rows = torch.arange(len(self.pairs), device=vllm.place)
        self.ids = torch.empty_like(self.pairs)
        self.ids[self.pairs.long()] = torch.searchsorted(self.ends.long(), rows, right=True).int()

    def routing(self) -> list[Any]:
        """The timed routing does not depend on n or k, so a tiny problem's dump has it."""
        names = ("m", "groups", "top_k", "skew")
        sizes = [f"{name}={value}" for name, value in self.first.fields.items() if name in names]
        with tempfile.TemporaryDirectory() as folder:
            chosen = ("--backend", "cpu", "--cache", "hot", "--instances", "*portable*")
            output_of(
                GFXTUNE, "profile", "grouped_gemm", "n=1", "k=1", *sizes, *chosen, "--dump", folder
            )
            return [numpy.load(f"{folder}/{name}.npy") for name in ("ends", "pairs")]

    def config_from(self, folder: Path | None) -> Config:
        """By vLLM's own loader. With no folder, it is vLLM's default."""
        code, first = self.vllm.code, self.first
        code["envs"].VLLM_TUNED_CONFIG_FOLDER = folder and str(folder)
        code["get_moe_configs"].cache_clear()
        sizes = (first.groups, first.n // 2, self.dtype)
        if (
            folder
            and not (folder / code["get_config_file_name"](*sizes, first.block_shape)).exists()
        ):
            raise SystemExit(f"{folder} lacks the file that vLLM looks for")
        found = code["get_moe_configs"](*sizes, *(first.block_shape or (0, 0)))
        if not found:
            return self.untuned_config()
        return dict(found[min(found, key=lambda count: abs(count - self.tokens))])

    def untuned_config(self) -> Config:
        first = self.first
        sizes = (first.m, first.groups, first.n // 2, first.k, first.top_k)
        return dict(self.vllm.code["get_default_config"](*sizes, self.dtype, first.block_shape))

    def assignment(self, config: Config) -> Any:
        first = self.first
        ids = self.ids.view(first.m, first.top_k)
        prepare = self.vllm.code["_prepare_expert_assignment"]
        return prepare(ids, config, first.m, first.top_k, first.groups, None)

    def compiled(self, config: Config) -> list[bytes]:
        codes = []
        for product in self.products:
            product.multiply(config, self.assignment(config), product.sets[0])
            codes.append(self.vllm.launched.kernel)
        return codes

    def launch(self, product: Product, config: Config, assignment: Any, given: Any) -> None:
        """A stored time includes our gate, so that is launched here too."""
        product.multiply(config, assignment, given)
        if product.is_first:
            gate, width = experts.our_kernels(product.fields["gate"])["apply_gate"], product.n // 2
            gate[len(self.pairs), math.ceil(width / experts.BLOCK)](
                *(self.ends, self.pairs, given.c, given.gated, product.groups, width, width),
                *(False, True, False, experts.BLOCK),
            )

    def sample(self, product: Product, config: Config) -> Sample:
        assignment = self.assignment(config)
        launch = partial(self.launch, product, config, assignment)
        lone = record([partial(launch, product.sets[0])])
        lone_us = min(time_us(lone) for _ in range(3))
        set_bytes = product.sets[0].b.nbytes + product.sets[0].c.nbytes
        count = min(math.ceil(SAMPLE_US / lone_us), MOST_SETS, 1 + ROTATED_BYTES // set_bytes)
        product.sets += [product.make_tensors() for _ in range(count - len(product.sets))]
        graph = record([partial(launch, given) for given in product.sets[:count]])
        return Sample(graph, count, lone_us * count, assignment)

    def times_us(self, configs: Sequence[Config]) -> dict[str, Any]:
        """By each method, the time of both products in each configuration."""
        short, sustained = numpy.zeros((2, len(configs)))
        for product in self.products:
            samples = [self.sample(product, config) for config in configs]
            short += [sample.short_us() for sample in samples]
            # A card's first second has fewer dips, which would favour the first configuration.
            samples[0].keep_busy(SWING_US)
            sustained += [sample.sustained_us() for sample in samples]
        return {"whole seconds": sustained, "short samples": short}

    def seconds_as_script(self, config: Config) -> float:
        """One launch, a graph of ten, five replays to warm up and twenty to time."""
        assignment, started = self.assignment(config), time.perf_counter()

        def launch_both() -> None:
            for product in self.products:
                self.launch(product, config, assignment, product.sets[0])

        try:
            graph = record([launch_both] * 10)
            for _ in range(5 + 20):
                time_us(graph)
        except triton.runtime.errors.OutOfResources:
            pass
        return time.perf_counter() - started
