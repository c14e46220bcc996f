"""vLLM and SGLang, read from their installed files and never imported.

A server's own launcher runs on stand-ins for tensors, so the constants, strides, grid and TMA
descriptors are its own. Only what it would ask of the device and of its settings is answered here.
"""

import importlib.util
import logging
import os
import re
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

import triton
import triton.language as tl

from .calls import DTYPES, Program, Recorder, Tensor, dtype_of
from .excerpt import Excerpt
from .protocol import Device, Failure, Json


@dataclass
class Launch:
    """What both servers' launchers take."""

    a: Tensor
    b: Tensor
    c: Tensor
    a_scale: Tensor | None
    b_scale: Tensor | None
    bias: Tensor | None
    weights: Tensor
    sorted_ids: Tensor | None
    expert_ids: Tensor
    padded_count: Tensor
    is_weighted: bool
    top_k: int
    block_shape: list[int] | None
    config: Json

    def shared_keywords(self) -> Json:
        return {
            "A": self.a,
            "B": self.b,
            "C": self.c,
            "A_scale": self.a_scale,
            "B_scale": self.b_scale,
            "topk_weights": self.weights,
            "sorted_token_ids": self.sorted_ids,
            "expert_ids": self.expert_ids,
            "num_tokens_post_padded": self.padded_count,
            "mul_routed_weight": self.is_weighted,
            "top_k": self.top_k,
            "config": self.config,
            "compute_type": getattr(tl, self.c.dtype.name),
            "use_fp8_w8a8": self.block_shape is not None,
            "use_int8_w8a8": False,
            "use_int8_w8a16": False,
            "use_int4_w4a16": False,
            "per_channel_quant": False,
            "block_shape": self.block_shape,
        }


def nothing(*arguments: Any, **keywords: Any) -> None:
    return None


def answer(value: Any) -> Any:
    return lambda *arguments, **keywords: value


class Server:
    name: ClassVar[str]
    releases: ClassVar[tuple[str, ...]]  # whose launchers have been checked
    kernel_file: ClassVar[str]
    config_file: ClassVar[str]
    folder_variable: ClassVar[str]

    def __init__(self, device: Device, card: str) -> None:
        spec = importlib.util.find_spec(self.name)
        assert spec and spec.submodule_search_locations
        self.folder = Path(spec.submodule_search_locations[0])
        self.version = self.read_version()
        if not any(re.match(rf"{re.escape(known)}(?!\d)", self.version) for known in self.releases):
            raise Failure(
                f"gfxtune does not know the expert kernel of {self.name} {self.version}, in "
                f"{self.folder}; it knows {', '.join(self.releases)}"
            )
        # The default is what the server does without a file of the user's.
        os.environ.pop(self.folder_variable, None)
        logger = SimpleNamespace(info_once=nothing, warning_once=nothing)
        logger.info = logger.warning = logging.debug
        names = {"triton": triton, "tl": tl, "logger": logger} | self.stand_ins(device, card)
        self.kernels = Excerpt(self.folder / self.kernel_file, names, self.folder)
        self.configs = Excerpt(self.folder / self.config_file, names, self.folder)
        self.kernel = self.kernels["fused_moe_kernel"]

    def read_version(self) -> str:
        path = self.folder / "_version.py"
        return str(Excerpt(path, {})["__version__"]) if path.exists() else "of unknown version"

    def recording(self, program: Program) -> Excerpt:
        self.kernels["fused_moe_kernel"] = Recorder(self.kernel, program)
        return self.kernels

    def default_config(
        self, tokens: int, experts: int, n: int, k: int, top_k: int, block_shape: list[int] | None
    ) -> Json:
        """From a file that it ships, if there is one, and otherwise from its rule of thumb."""
        dtype = "fp8_w8a8" if block_shape else None
        shipped = self.configs["get_moe_configs"](experts, n, dtype, *(block_shape or (0, 0)))
        if shipped:
            return dict(shipped[min(shipped, key=lambda count: abs(count - tokens))])
        return self.rule_of_thumb(tokens, experts, n, k, top_k, dtype, block_shape=block_shape)

    def rule_of_thumb(self, *sizes: Any, **keywords: Any) -> Json:
        return dict(self.configs["get_default_config"](*sizes, **keywords))

    def stand_ins(self, device: Device, card: str) -> Json:
        raise NotImplementedError

    def id_capacity(self, pairs: int, groups: int, all_groups: int, block_m: int) -> int | None:
        """The length of sorted_token_ids, which sets the grid. None if it does without."""
        raise NotImplementedError

    def launch(self, launch: Launch, program: Program) -> None:
        raise NotImplementedError


class Vllm(Server):
    name = "vllm"
    releases = ("0.31", "0.32", "0.33", "0.34", "0.35", "0.36")
    kernel_file = config_file = "model_executor/layers/fused_moe/fused_moe.py"
    folder_variable = "VLLM_TUNED_CONFIG_FOLDER"

    def stand_ins(self, device: Device, card: str) -> Json:
        return {
            "current_platform": SimpleNamespace(
                is_cuda=answer(not device.is_amd),
                is_rocm=answer(device.is_amd),
                is_xpu=answer(False),
                is_device_capability=lambda sm: device.sm == sm,
                is_device_capability_family=lambda sm: device.sm // 10 == sm // 10,
                has_device_capability=lambda sm: device.sm >= sm,
                get_device_name=answer(card),
            ),
            "envs": SimpleNamespace(
                VLLM_BATCH_INVARIANT=False, VLLM_TUNED_CONFIG_FOLDER=None, VLLM_TRITON_USE_TD=None
            ),
            "get_device_name_as_file_name": answer(card),
            "set_triton_allocator": nothing,
            "warn_if_moe_use_td_ineffective": nothing,
        }

    def default_config(self, *sizes: Any) -> Json:
        """Its launcher takes no more of k at once than a block of scales has."""
        config, block_shape = super().default_config(*sizes), sizes[-1]
        return config | {"BLOCK_SIZE_K": min([config["BLOCK_SIZE_K"], *(block_shape or [])])}

    def id_capacity(self, pairs: int, groups: int, all_groups: int, block_m: int) -> int | None:
        if groups == all_groups and 4 * pairs <= groups:
            return None
        padded = pairs + all_groups * (block_m - 1)
        return min(pairs * block_m, padded) if pairs < all_groups else padded

    def launch(self, launch: Launch, program: Program) -> None:
        keywords = launch.shared_keywords() | {"B_bias": launch.bias}
        if not launch.is_weighted:
            keywords["topk_weights"] = None
        self.recording(program)["invoke_fused_moe_triton_kernel"](**keywords)


class Sglang(Server):
    name = "sglang"
    releases = ("0.5.23", "1.0")
    kernel_file = "kernels/ops/moe/fused_moe_triton_kernels.py"
    config_file = "srt/layers/moe/moe_runner/triton_utils/fused_moe_triton_config.py"
    folder_variable = "SGLANG_MOE_CONFIG_DIR"

    def stand_ins(self, device: Device, card: str) -> Json:
        settings = SimpleNamespace(enable_deterministic_inference=False)
        return {
            # With an A of this type the launcher does not quantize it.
            "torch": SimpleNamespace(float8_e4m3fn=dtype_of("f8", device)),
            "is_cuda": answer(not device.is_amd),
            "is_hip": answer(device.is_amd),
            "is_xpu": answer(False),
            "is_sm90_supported": answer(device.sm // 10 == 9),
            "is_arch_support_pdl": answer(device.sm >= 90),
            "is_batch_invariant_mode_enabled": answer(False),
            "get_exec": answer(SimpleNamespace(deterministic=settings)),
            "get_device_name": answer(card),
        }

    def rule_of_thumb(self, *sizes: Any, **keywords: Any) -> Json:
        return super().rule_of_thumb(*sizes, is_marlin=False, **keywords)

    def default_config(self, *sizes: Any) -> Json:
        """Its USE_TMA reorders the rows between the products, which a lone product cannot."""
        config = super().default_config(*sizes)
        config.pop("USE_TMA", None)
        return config

    def id_capacity(self, pairs: int, groups: int, all_groups: int, block_m: int) -> int | None:
        padded = pairs * block_m if pairs <= groups else pairs + (groups + 1) * (block_m - 1)
        return -(-padded // 4) * 4

    def launch(self, launch: Launch, program: Program) -> None:
        unread = Tensor(0, DTYPES["i32"], launch.weights.shape, launch.weights.strides, 0)
        self.recording(program)["invoke_fused_moe_kernel"](
            bias=launch.bias,
            B_zp=None,
            topk_ids=unread,
            router_topk=launch.weights.size(1) if launch.top_k == 1 else 1,
            **launch.shared_keywords(),
        )


SERVERS = {server.name: server for server in (Vllm, Sglang)}
