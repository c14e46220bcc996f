"""Draws the expert layers of six published models by a seed.

The sizes, gates and schemes are those that `gfxtune problems` finds in each model's config.
A drawn layer has a model, 1 to 8 ranks and a skew of 0 or 1, all drawn evenly, and a number of
tokens, drawn evenly in its logarithm.
"""

import math
import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Scheme:
    fields: str
    block: int  # the positions of k that share a scale


BF16 = Scheme("dtype=bf16", 1)
BLOCK_FP8 = Scheme("dtype=f8 a_block=1x128 b_block=128x128", 128)
MXFP4 = Scheme("dtype=bf16 b_dtype=f4 b_block=1x32 b_scale_dtype=e8m0 b_packing=gfxtune", 32)
INT4 = Scheme("dtype=bf16 b_dtype=i4 b_block=1x32 b_scale_dtype=bf16 b_packing=gfxtune", 32)


@dataclass(frozen=True)
class Experts:
    model: str
    hidden: int
    width: int
    count: int
    top_k: int
    deployed: Scheme
    first: str = "gate=silu(g)*u"  # what each product does besides multiplying
    second: str = "weight=last"


MODELS = (
    Experts("DeepSeek-R1", 7168, 2048, 256, 8, BLOCK_FP8),
    Experts("Qwen3-235B-A22B-FP8", 4096, 1536, 128, 8, BLOCK_FP8),
    Experts(
        "gpt-oss-120b",
        2880,
        2880,
        128,
        4,
        MXFP4,
        first="gate=min(g,7)*sigmoid(1.702*min(g,7))*(min(max(u,-7),7)+1) "
        "gate_layout=interleaved epilogue=acc+bias",
        second="weight=last epilogue=acc+bias",
    ),
    Experts("Kimi-K2.5", 7168, 2048, 384, 8, INT4),
    Experts("Llama-4-Maverick", 5120, 8192, 128, 1, BF16, "gate=silu(g)*u weight=before_gate", ""),
    Experts("Qwen3-30B-A3B", 2048, 768, 128, 8, BF16),
)


@dataclass(frozen=True)
class ExpertLayer:
    """One rank's share of a layer, for one step."""

    experts: Experts
    ranks: int
    tokens: int
    skew: float
    scheme: Scheme

    @property
    def ep(self) -> int:
        """The ranks split each expert's width, unless that would cut a block of scales."""
        block = math.lcm(self.scheme.block, self.experts.deployed.block)
        return 1 if self.experts.width % (self.ranks * block) == 0 else self.ranks

    def products(self, as_served: bool = True) -> tuple[str, str]:
        """Not as served, both have sorted rows and nothing fused, as torch._grouped_mm has."""
        experts = self.experts
        width = experts.width * self.ep // self.ranks

        def product(n: int, k: int, fused: str) -> str:
            text = (
                f"grouped_gemm m={self.tokens} n={n} k={k} groups={experts.count // self.ep} "
                f"top_k={experts.top_k} all_groups={experts.count} skew={self.skew:g} "
                f"{fused if as_served else ''} {self.scheme.fields}"
            )
            return " ".join(text.split())

        return (
            product(2 * width, experts.hidden, f"a_rows=token {experts.first}"),
            product(experts.hidden, width, f"out_rows=pair {experts.second}"),
        )


def draw_layers(
    seed: int, count: int, fewest_tokens: int, most_tokens: int, schemes: tuple[Scheme, ...]
) -> list[ExpertLayer]:
    """The schemes are taken in turn. A smaller count gives the first layers of a larger one."""
    generator = random.Random(seed)
    return [
        ExpertLayer(
            generator.choice(MODELS),
            generator.choice((1, 2, 4, 8)),
            round(math.exp(generator.uniform(math.log(fewest_tokens), math.log(most_tokens)))),
            generator.choice((0, 1)),
            schemes[number % len(schemes)],
        )
        for number in range(count)
    ]
