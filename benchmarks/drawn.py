"""Draws the GEMMs of language models by a seed, so that no kernel can be fitted to a benchmark.

layers.csv holds every distinct (n, k) among the dense layers of 84 published models, at tensor
parallelism 1, 2, 4 and 8, each under the first model that has it. It was made with `gfxtune
problems` from the configs that ai-dynamo/aiconfigurator collects (Apache-2.0).

A problem is a layer, drawn evenly, and a number of tokens, drawn evenly in its logarithm.
"""

import csv
import math
import random
from dataclasses import dataclass
from pathlib import Path

# A server takes only one row of each sequence to the vocabulary.
MOST_SAMPLED_TOKENS = 128
NEVER_QUANTIZED = ("vocabulary", "router")


@dataclass(frozen=True)
class Layer:
    model: str
    name: str
    n: int
    k: int


def all_layers() -> list[Layer]:
    with Path(__file__).with_name("layers.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return [Layer(row["model"], row["layer"], int(row["n"]), int(row["k"])) for row in rows]


def quantized_layers(*models: str) -> list[Layer]:
    return [one for one in all_layers() if one.model in models and one.name not in NEVER_QUANTIZED]


def forward(layer: Layer, tokens: int) -> str:
    return f"gemm m={tokens} n={layer.n} k={layer.k}"


def input_gradient(layer: Layer, tokens: int) -> str:
    return f"gemm m={tokens} n={layer.k} k={layer.n} layout=rrr"


def weight_gradient(layer: Layer, tokens: int) -> str:
    return f"gemm m={layer.n} n={layer.k} k={tokens} layout=crr"


@dataclass(frozen=True)
class Population:
    layers: list[Layer]
    fewest_tokens: int
    most_tokens: int
    schemes: tuple[str, ...]  # the rest of a problem's fields, taken in turn
    with_gradients: bool = False

    def draw(self, seed: int, count: int) -> list[str]:
        """A smaller count gives the first problems of a larger one."""
        generator = random.Random(f"{seed} {self.fewest_tokens} {self.schemes[0]}")
        is_sampling = self.most_tokens <= MOST_SAMPLED_TOKENS
        layers = [one for one in self.layers if is_sampling or one.name != "vocabulary"]
        products = [forward, input_gradient, weight_gradient] if self.with_gradients else [forward]
        low, high = math.log(self.fewest_tokens), math.log(self.most_tokens + 1)
        problems: list[str] = []
        while len(problems) < count:
            tokens = max(int(math.exp(generator.uniform(low, high))), self.fewest_tokens)
            product = products[len(problems) % len(products)]
            scheme = self.schemes[len(problems) % len(self.schemes)]
            problem = f"{product(generator.choice(layers), tokens)} {scheme}"
            if problem not in problems:
                problems.append(problem)
        return problems
