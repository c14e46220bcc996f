"""Draws convolutions by a seed, from the layers of published CNNs, diffusion and video models.

A problem is a model, drawn evenly among those with a suitable layer; one of those layers; and a
batch from 1 to 128, drawn evenly in its logarithm. A layer on large images has a lower limit, which
keeps each tensor below 2^27 elements and the work below 10^12 operations.
"""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Axes = tuple[int, ...]
MOST_IMAGES, MOST_ELEMENTS, MOST_FLOPS = 128, 2**27, 10**12


@dataclass(frozen=True)
class Conv:
    """Padded so that only its stride shrinks the image. One number serves every axis."""

    c: int
    k: int
    size: Axes
    filter: Axes = (3,)
    stride: Axes = (1,)
    groups: int = 1
    dilation: int = 1

    def each_axis(self, values: Axes) -> Axes:
        return values * (len(self.size) // len(values))

    def most_images(self) -> int:
        pixels = math.prod(self.size)
        out_pixels = pixels // math.prod(self.each_axis(self.stride))
        terms = math.prod(self.each_axis(self.filter)) * self.c // self.groups
        elements = max(pixels * self.c, out_pixels * self.k)
        flops = 2 * out_pixels * self.k * terms
        return max(min(MOST_IMAGES, MOST_ELEMENTS // elements, MOST_FLOPS // flops), 1)

    def problem(self, images: int) -> str:
        pad = tuple((taps - 1) * self.dilation // 2 for taps in self.filter)
        axes = {"size": self.size, "filter": self.filter, "stride": self.stride, "pad": pad}
        return (
            f"conv n={images} c={self.c} k={self.k} groups={self.groups} dilation={self.dilation} "
            + " ".join(f"{name}={'x'.join(map(str, values))}" for name, values in axes.items())
        )


def square(c: int, k: int, side: int, taps: int = 3, stride: int = 1, groups: int = 1) -> Conv:
    return Conv(c, k, (side, side), (taps,), (stride,), groups)


def bottlenecks(c: int, side: int, *stages: tuple[int, int, int]) -> Iterator[Conv]:
    """Each stage has its inner width, its outer width and its groups. The first ends on 56x56."""
    for number, (inner, outer, groups) in enumerate(stages):
        stride = 2 if number else side // 56
        yield square(c, inner, side, 1)
        yield square(inner, inner, side, 3, stride, groups)
        yield square(c, outer, side, 1, stride)
        c, side = outer, side // stride
        yield square(inner, outer, side, 1)
        yield square(outer, inner, side, 1)
        yield square(inner, inner, side, 3, 1, groups)


def resnet50(inner: int = 64, groups: int = 1) -> Iterator[Conv]:
    yield square(3, 64, 224, 7, 2)
    yield from bottlenecks(64, 56, *((inner << i, 256 << i, groups) for i in range(4)))


def regnet(group_width: int, *widths: int) -> Iterator[Conv]:
    yield square(3, 32, 224, 3, 2)
    yield from bottlenecks(32, 112, *((width, width, width // group_width) for width in widths))


def vgg16() -> Iterator[Conv]:
    for c, k, side in (3, 64, 224), (64, 128, 112), (128, 256, 56), (256, 512, 28), (512, 512, 14):
        yield from (square(c, k, side), square(k, k, side))


def inception_v3() -> Iterator[Conv]:
    yield from (square(32, 64, 147), square(288, 64, 35, 1), square(48, 64, 35, 5))
    yield from (square(96, 96, 35), square(768, 192, 17, 1), square(448, 384, 8))
    yield from (Conv(160, 160, (17, 17), (1, 7)), Conv(160, 192, (17, 17), (7, 1)))
    yield from (Conv(384, 384, (8, 8), (1, 3)), square(2048, 320, 8, 1))


def yolov8_m() -> Iterator[Conv]:
    yield square(3, 48, 640, 3, 2)
    for c, k, side in (48, 96, 160), (96, 192, 80), (192, 384, 40), (384, 576, 20):
        yield from (square(c, k, 2 * side, 3, 2), square(k, k, side, 1))
        yield from (square(k // 2, k // 2, side), square(2 * k, k, side, 1))


def deeplab_v3() -> Iterator[Conv]:
    for c, k, dilation in (256, 256, 2), (512, 512, 4), (2048, 256, 12), (2048, 256, 24):
        yield Conv(c, k, (65, 65), dilation=dilation)
    yield from (square(1280, 256, 65, 1), square(256, 21, 65, 1))


def inverted_residuals(*blocks: tuple[int, int, int, int, int]) -> Iterator[Conv]:
    """Each block has its channels in and out, its input's side, its filter and its stride."""
    for c, k, side, taps, stride in blocks:
        yield square(c, 6 * c, side, 1)
        yield square(6 * c, 6 * c, side, taps, stride, 6 * c)
        yield square(6 * c, k, side // stride, 1)
        yield square(6 * k, 6 * k, side // stride, taps, 1, 6 * k)


def convnext_t() -> Iterator[Conv]:
    yield square(3, 96, 224, 4, 4)
    for c, side in (96, 56), (192, 28), (384, 14), (768, 7):
        yield square(c, c, side, 7, 1, c)
        if side > 7:
            yield square(c, 2 * c, side, 2, 2)


def replknet_31b() -> Iterator[Conv]:
    for c, side, taps in (128, 56, 31), (256, 28, 29), (512, 14, 27), (1024, 7, 13):
        yield from (square(c, c, side, taps, 1, c), square(c, c, side, 5, 1, c))


def unet(side: int, *widths: int) -> Iterator[Conv]:
    yield from (square(4, widths[0], side), square(widths[0], 4, side))
    befores, afters = widths[:1] + widths[:-1], widths[1:] + widths[-1:]
    for before, width, after in zip(befores, widths, afters, strict=True):
        yield from (square(before, width, side), square(width, width, side))
        yield from (square(width + after, width, side), square(width + after, width, side, 1))
        yield square(width + before, width, side)
        if width != after:
            yield square(width, width, side, 3, 2)
        side //= 2


def image_vae() -> Iterator[Conv]:
    yield from (square(3, 128, 512), square(4, 512, 64), square(128, 3, 512), square(512, 512, 64))
    for c, k, side in (512, 512, 128), (512, 256, 256), (256, 128, 512):
        yield from (square(c, k, side), square(k, k, side), square(k, k, side, 3, 2))


def r3d_18() -> Iterator[Conv]:
    yield Conv(3, 64, (16, 112, 112), (3, 7, 7), (1, 2, 2))
    for i in range(4):
        size = (16 >> i, 56 >> i, 56 >> i)
        yield Conv(64 << i, 64 << i, size)
        if i < 3:
            yield Conv(64 << i, 128 << i, size, stride=(2,))


def r2plus1d_18() -> Iterator[Conv]:
    for i in range(4):
        size = (16 >> i, 56 >> i, 56 >> i)
        yield Conv(64 << i, 144 << i, size, (1, 3, 3))
        yield Conv(144 << i, 64 << i, size, (3, 1, 1))


def x3d_m() -> Iterator[Conv]:
    for i in range(4):
        c, size = 54 << i, (16, 56 >> i, 56 >> i)
        yield from (Conv(24 << i, c, size, (1,)), Conv(c, c, size, groups=c))
        yield Conv(c, c, (16, 112 >> i, 112 >> i), stride=(1, 2, 2), groups=c)


def video_vae() -> Iterator[Conv]:
    """Wan 2.1's decoder, on the frames of one latent frame of 480p."""
    yield from (Conv(384, 384, (1, 60, 104)), Conv(192, 384, (2, 120, 208)))
    yield from (Conv(384, 384, (2, 120, 208)), Conv(192, 192, (4, 240, 416)))
    yield Conv(96, 96, (4, 480, 832))


def all_models() -> dict[str, list[Conv]]:
    stem = (16, 24, 112, 3, 2)
    models = {
        "ResNet-50": resnet50(),
        "ResNeXt-50 32x4d": resnet50(128, 32),
        "ResNeXt-101 32x8d": resnet50(256, 32),
        "RegNetY-1.6GF": regnet(24, 48, 120, 336, 888),
        "VGG-16": vgg16(),
        "Inception v3": inception_v3(),
        "YOLOv8-m": yolov8_m(),
        "DeepLab v3": deeplab_v3(),
        "MobileNet v2": inverted_residuals(
            stem, (24, 32, 56, 3, 2), (32, 64, 28, 3, 2), (64, 96, 14, 3, 1), (96, 160, 14, 3, 2)
        ),
        "EfficientNet-B0": inverted_residuals(
            stem, (24, 40, 56, 5, 2), (40, 80, 28, 3, 2), (80, 112, 14, 5, 1), (112, 192, 14, 5, 2)
        ),
        "ConvNeXt-T": convnext_t(),
        "RepLKNet-31B": replknet_31b(),
        "Stable Diffusion 1.5 U-Net": unet(64, 320, 640, 1280, 1280),
        "SDXL U-Net": unet(128, 320, 640, 1280),
        "Stable Diffusion VAE": image_vae(),
        "R3D-18": r3d_18(),
        "R(2+1)D-18": r2plus1d_18(),
        "X3D-M": x3d_m(),
        "Wan 2.1 VAE": video_vae(),
    }
    return {name: list(dict.fromkeys(layers)) for name, layers in models.items()}


@dataclass(frozen=True)
class ConvPopulation:
    wanted: Callable[[Conv], bool]
    directions: tuple[str, ...]  # taken in turn
    layout: str = "nhwc"

    def suits(self, layer: Conv, direction: str) -> bool:
        """Training needs no gradient of the image or the latent that a network is given."""
        return self.wanted(layer) and (direction != "bwd_data" or layer.c > 4)

    def draw(self, seed: int, count: int) -> list[str]:
        """A smaller count gives the first problems of a larger one."""
        generator = random.Random(f"{seed} {self.layout} {self.directions}")
        problems: list[str] = []
        while len(problems) < count:
            direction = self.directions[len(problems) % len(self.directions)]
            models = [
                [layer for layer in layers if self.suits(layer, direction)]
                for layers in all_models().values()
            ]
            layer = generator.choice(generator.choice([layers for layers in models if layers]))
            images = int((layer.most_images() + 1) ** generator.random())
            problem = f"{layer.problem(images)} direction={direction} layout={self.layout}"
            if (problem := f"{problem} dtype=bf16") not in problems:
                problems.append(problem)
        return problems
