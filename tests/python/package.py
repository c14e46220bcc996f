"""The installed package, and what its tests share."""

import contextlib
import os
import unittest

import mine_torch
import torch

THOROUGH = bool(os.environ.get("GFXTUNE_TEST_THOROUGH"))


def refusal_on_fewer_cores():
    """With fewer cores this processor is another card. It is opened once, so this is first."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        mine_torch.apply(torch.nn.Linear(32, 64))
    except RuntimeError as error:
        return str(error)
    finally:
        os.sched_setaffinity(0, cores)


REFUSAL = refusal_on_fewer_cores()


class Case(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(1)
        self.enterContext(torch.no_grad())

    @contextlib.contextmanager
    def runs(self, tuned, pytorch=0):
        before = mine_torch.calls()
        yield
        counts = {name: count - before[name] for name, count in mine_torch.calls().items()}
        self.assertEqual(counts, {"tuned": tuned, "pytorch": pytorch})

    def check_applied(self, model, *inputs, tuned, pytorch=0, output=lambda out: out, **options):
        expected = output(model(*inputs))
        mine_torch.apply(model, **options)
        with self.runs(tuned, pytorch):
            torch.testing.assert_close(output(model(*inputs)), expected)
        return expected


def quantized(x, block, dtype):
    """The codes and scales of a matrix, block by block."""
    largest = 127 if dtype == torch.int8 else torch.finfo(dtype).max
    codes = torch.empty(x.shape)
    scales = torch.empty(-(-len(x) // block[0]), -(-x.shape[1] // block[1]))
    for i, j in torch.ones_like(scales).nonzero().tolist():
        place = slice(i * block[0], (i + 1) * block[0]), slice(j * block[1], (j + 1) * block[1])
        scales[i, j] = (x[place].float().abs().max() / largest).clamp(min=2**-126)
        codes[place] = x[place].float() / scales[i, j]
    return (codes.round() if dtype == torch.int8 else codes).to(dtype), scales


def widened(codes, scales, block):
    spread = scales.float().repeat_interleave(block[0], -2).repeat_interleave(block[1], -1)
    return codes.float() * spread[..., : codes.shape[-2], : codes.shape[-1]]


def rounded(x, block, dtype=torch.float8_e4m3fn):
    return widened(*quantized(x, block, dtype), block)
