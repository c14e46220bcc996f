"""A grouped_gemm, done as a server does it.

The server's kernel finds rows of A, weights and rows of the output by ids, in a list that is padded
to whole tiles for each expert. That list is made from our routing before the clock starts, as our
own kernels' routing is. The server applies a gate in a launch of its own, and so do we, timed.
"""

import functools
import itertools
import linecache
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import triton

from . import jit
from .calls import DTYPES, Program, Recorder, Tensor, problem_tensors, require
from .excerpt import Excerpt
from .protocol import Device, Failure, Json
from .servers import SERVERS, Launch, Server

BLOCK = 1024  # of the launches that move or gate rows
MOST_SUMS = 128  # for each thread; more would not stay in registers
CONFIG_KEYS = (
    *("BLOCK_SIZE_M", "BLOCK_SIZE_N", "BLOCK_SIZE_K", "GROUP_SIZE_M", "num_warps", "num_stages"),
    *("waves_per_eu", "matrix_instr_nonkdim", "kpack", "USE_TMA"),
)


@functools.cache
def open_server(name: str, device: Device, card: str) -> Server:
    return SERVERS[name](device, card)


@functools.cache
def our_kernels(gate: str) -> Excerpt:
    """`gate` is in gfxtune's canonical form, which is also Python, or it is `none`."""
    kernels = Excerpt(Path(__file__).with_name("expert_kernels.py"), {})
    if gate != "none":
        value = re.sub(r"(min|max)\(", r"tl.\1imum(", gate)
        source = f"def gate(g, u):\n    return {value}\n"
        linecache.cache[gate] = (len(source), None, source.splitlines(keepends=True), gate)
        exec(compile(source, gate, "exec"), kernels)
        kernels["gate"] = triton.jit(kernels["gate"])
        for name in ("tl", *re.findall(r"[a-z_]+(?=\()", gate)):
            kernels.find(name)
    return kernels


@dataclass
class Product:
    """A problem that a server's kernel can do."""

    fields: Json
    tensors: dict[str, Tensor]

    def __post_init__(self) -> None:
        fields = self.fields
        self.tokens, self.n, self.k, self.groups, self.all_groups, self.top_k = (
            int(fields[name]) for name in ("m", "n", "k", "groups", "all_groups", "top_k")
        )
        self.pairs = self.tokens * self.top_k
        self.is_gated = fields["gate"] != "none"
        self.is_weighted = fields["weight"] != "none"
        self.block_shape = None
        if fields["b_block"] != "none":
            self.block_shape = [int(size) for size in fields["b_block"].split("x")]
        # Ids are pairs, as in a server, unless nothing is ordered by pair.
        self.ids_are_rows = (
            fields["a_rows"] == fields["out_rows"] == "sorted" and not self.is_weighted
        )
        self.check_types()
        require(fields["layout"] == "rcr" and fields["b_packing"] == "none", "a plain rcr layout")
        require(int(fields["align"]) >= 16, "align of 16 or more")
        require(fields["epilogue"] in ("acc", "acc+bias", "bias+acc"), "no epilogue but a bias")
        require(fields["epilogue"] == "acc" or fields["bias_shape"] == "n", "bias_shape=n")
        require(not self.is_gated or fields["weight"] != "last", "the weight before the gate")
        require(self.is_gated or self.ids_are_rows or fields["out_rows"] == "pair", "out_rows=pair")

    def check_types(self) -> None:
        fields = self.fields
        require(fields["out"] in ("bf16", "f16"), "out=bf16 or f16")
        types = (fields["dtype"], fields["b_dtype"])
        if not self.block_shape:
            require(types == (fields["out"],) * 2, "bf16 or f16 throughout, or block fp8")
            require(fields["a_block"] == "none", "scales for both factors, or for neither")
            return
        columns, depth = self.block_shape
        require(types == ("f8", "f8"), "bf16 or f16 throughout, or block fp8")
        require(fields["a_scale_dtype"] == fields["b_scale_dtype"] == "f32", "f32 scales")
        require(fields["a_block"] == f"1x{depth}", f"a_block=1x{depth}")
        require({columns, depth} <= {32, 64, 128, 256}, "blocks of 32, 64, 128 or 256 each way")
        is_split = self.is_gated and fields["gate_layout"] == "halves"
        require(not is_split or self.n // 2 % columns == 0, "whole blocks in each half of the gate")


def configurations(device: Device, block_shape: list[int] | None) -> list[Json]:
    """On NVIDIA, those of the servers' own scripts, less those that are too large for a CU."""
    values: Json = {
        "BLOCK_SIZE_M": (16, 32, 64, 128, 256),
        "BLOCK_SIZE_N": (32, 64, 128, 256),
        "BLOCK_SIZE_K": sorted({min(size, *block_shape or [size]) for size in (64, 128, 256)}),
        "GROUP_SIZE_M": (1, 16, 32, 64),
        "num_warps": (4, 8),
        "num_stages": (2, 3, 4, 5),
    }
    if device.is_amd:
        values |= {"GROUP_SIZE_M": (1, 4, 16, 32), "num_warps": (2, 4, 8), "num_stages": (2,)}
        values["waves_per_eu"] = (0, 2)
    if device.arch.startswith("gfx9"):
        values |= {"matrix_instr_nonkdim": (16,), "kpack": (2 if device.arch < "gfx950" else 1,)}

    def fits(config: Json) -> bool:
        rows, columns, depth, _, warps, stages, *_ = config.values()
        shared = (rows + columns) * depth * (1 if block_shape else 2) * (stages - 1)
        threads = warps * device.wave_size
        return bool(rows * columns <= MOST_SUMS * threads and shared <= device.shared_limit)

    every = (dict(zip(values, row, strict=True)) for row in itertools.product(*values.values()))
    return [config for config in every if fits(config)]


def instance_name(server: Server, config: Json) -> str:
    return server.name + "".join(f".{key}{config[key]:d}" for key in CONFIG_KEYS if key in config)


def config_named(instance: str) -> Json:
    return {key: int(value) for key, value in re.findall(r"\.(\D+)(\d+)", instance)}


def server_of(request: Json, device: Device) -> Server:
    return open_server(request["server"], device, request["card"])


def product_of(request: Json, device: Device) -> Product:
    return Product(request["problem"]["fields"], problem_tensors(request["problem"], device))


def identify(request: Json, device: Device) -> Json:
    server = server_of(request, device)
    sources = (server.kernels.path.read_bytes(), server.kernel.cache_key)
    return {
        "about": f"{server.name} {server.version}, Triton {triton.__version__} ({server.folder})",
        "fingerprint": jit.fingerprint(server.version, sources),
    }


def list_instances(request: Json, device: Device) -> Json:
    server = server_of(request, device)
    if not request["problem"]:
        return {"instances": [instance_name(server, c) for c in configurations(device, None)]}
    product = product_of(request, device)
    sizes = (product.tokens, product.groups, request["intermediate_size"], request["hidden_size"])
    try:
        config = server.default_config(*sizes, product.top_k, product.block_shape)
    except Exception as error:
        raise Failure(f"cannot find the default of {server.name}: {error!r}") from error
    usual = {name: jit.default_options(device)[name] for name in ("num_warps", "num_stages")}
    default = instance_name(server, usual | config)
    names = [instance_name(server, c) for c in configurations(device, product.block_shape)]
    return {"instances": list(dict.fromkeys([*names, default])), "default": default}


@dataclass
class Builder:
    """Adds an instance's launches to its program, in order."""

    product: Product
    server: Server
    program: Program

    def ours(self, name: str, grid: tuple[int, ...], *arguments: Any, **keywords: Any) -> None:
        kernel = our_kernels(self.product.fields["gate"] if name == "apply_gate" else "none")[name]
        routing = (self.product.tensors["ends"], self.product.tensors["pairs"])
        Recorder(kernel, self.program, name != "apply_gate")[grid](*routing, *arguments, **keywords)

    def route(self, block_m: int) -> tuple[Tensor | None, Tensor, Tensor]:
        """The server's sorted_token_ids, expert_ids and num_tokens_post_padded."""
        product, ids = self.product, functools.partial(self.program.allocate, DTYPES["i32"])
        capacity = self.server.id_capacity(
            product.pairs, product.groups, product.all_groups, block_m
        )
        tiles = triton.cdiv(capacity, block_m) if capacity else product.pairs
        experts, count, sizes = ids(tiles), ids(1), (product.groups, product.pairs, block_m)
        constants = {"GROUPS": triton.next_power_of_2(product.groups)}
        constants["BY_ROW"] = product.ids_are_rows
        if not capacity:
            self.ours("list_experts", (tiles,), experts, count, *sizes, **constants)
            return None, experts, count
        sorted_ids, constants["MOST_BLOCK_M"] = ids(capacity), max(256, block_m)
        self.ours("align_rows", (tiles,), sorted_ids, experts, count, *sizes, capacity, **constants)
        return sorted_ids, experts, count

    def by_id(self, rows: Tensor) -> Tensor:
        """In a server, the first product leaves the second's input in the order of pairs."""
        product, width = self.product, rows.size(1)
        if product.fields["a_rows"] != "sorted" or product.ids_are_rows:
            return rows
        copy = self.program.allocate(rows.dtype, product.pairs, width)
        grid = (product.pairs, triton.cdiv(width, BLOCK))
        self.ours("order_by_pair", grid, rows, copy, product.groups, width, *rows.strides, BLOCK)
        return copy

    def multiply(self, config: Json, sums: Tensor) -> None:
        product, tensors = self.product, self.product.tensors
        a_scale = b_scale = None
        if product.block_shape:
            scales = tensors["a_scale"]
            a_scale = self.by_id(scales.as_strided(scales.shape[1:], scales.strides[1:]))
            b_scale = tensors["b_scale"].transposed()
        a, n = self.by_id(tensors["a"]), product.n
        launch = Launch(
            a,
            tensors["b"].transposed(),
            sums.as_strided((product.tokens, product.top_k, n), (product.top_k * n, n, 1)),
            a_scale,
            b_scale,
            None if product.fields["epilogue"] == "acc" else tensors["bias"],
            tensors["weights"].as_strided((product.tokens, product.top_k), (product.top_k, 1)),
            *self.route(config["BLOCK_SIZE_M"]),
            is_weighted=product.is_weighted,
            top_k=product.top_k if product.fields["a_rows"] == "token" else 1,
            block_shape=product.block_shape,
            config=config,
        )
        self.server.launch(launch, self.program)

    def multiply_and_gate(self, config: Json) -> None:
        product, out = self.product, self.product.tensors["out"]
        sums, width = self.program.allocate(out.dtype, product.pairs, product.n), product.n // 2
        self.multiply(config, sums)
        self.ours(
            "apply_gate",
            (product.pairs, triton.cdiv(width, BLOCK)),
            *(sums, out, product.groups, width, out.stride(0)),
            SUMS_BY_ROW=product.ids_are_rows,
            OUT_BY_ROW=product.fields["out_rows"] == "sorted",
            INTERLEAVED=product.fields["gate_layout"] == "interleaved",
            BLOCK=BLOCK,
        )


def program(request: Json, device: Device) -> Program:
    builder = Builder(product_of(request, device), server_of(request, device), Program())
    config = config_named(request["instance"])
    if builder.product.is_gated:
        builder.multiply_and_gate(config)
    else:
        builder.multiply(config, builder.product.tensors["out"])
    return builder.program
