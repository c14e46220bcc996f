"""The bundle's expert layer, against transformers' own blocks."""

import unittest

import torch
import torch.nn.functional as F
import transformers
from mine_torch import apply, ops
from package import THOROUGH, Case, quantized, rounded, widened
from torch import randn
from torch.testing import assert_close
from transformers.integrations.finegrained_fp8 import FP8Experts
from transformers.models.gpt_oss.modeling_gpt_oss import GptOssMLP
from transformers.models.qwen3_moe.modeling_qwen3_moe import Qwen3MoeSparseMoeBlock

GROUPS = 6


def randomized(block, spread=0.2):
    for parameter in block.parameters():
        parameter.normal_(0, spread)
    return block


def qwen_config(hidden=32, width=24, **options):
    sizes = {"hidden_size": hidden, "moe_intermediate_size": width, "num_experts": GROUPS}
    return transformers.Qwen3MoeConfig(num_experts_per_tok=2, **sizes, **options)


def qwen(**options):
    return randomized(Qwen3MoeSparseMoeBlock(qwen_config(**options)))


def routing(tokens, top_k=2):
    return torch.rand(tokens, GROUPS).topk(top_k).indices, torch.rand(tokens, top_k)


class Experts(Case):
    def test_qwen3_moe_at_any_number_of_tokens(self):
        for tokens in (1, 4, 150):
            self.check_applied(qwen(), randn(1, tokens, 32), tuned=1)

    def test_gpt_oss_with_values_that_its_gate_clamps(self):
        sizes = {"hidden_size": 32, "intermediate_size": 24, "num_local_experts": GROUPS}
        block = randomized(GptOssMLP(transformers.GptOssConfig(num_experts_per_tok=3, **sizes)), 1)
        x = randn(2, 9, 32)
        expected = block(x)[0]
        with self.runs(1):
            assert_close(apply(block)(x)[0], expected, rtol=1e-4, atol=1e-3)

    @unittest.skipUnless(THOROUGH, "its kernels are not in the table")
    def test_llama_4_weighs_before_the_gate(self):
        sizes = {"hidden_size": 32, "intermediate_size": 24, "num_local_experts": GROUPS}
        config = transformers.Llama4TextConfig(num_experts_per_tok=2, **sizes)
        block = randomized(transformers.models.llama4.modeling_llama4.Llama4TextMoe(config))
        self.check_applied(block, randn(2, 5, 32), tuned=3)

    def test_a_gate_that_was_not_tuned_is_left_to_pytorch(self):
        with self.assertWarns(UserWarning):
            self.check_applied(qwen(hidden_act="gelu"), randn(1, 4, 32), tuned=0)

    def test_the_ranks_of_expert_parallelism_add_up(self):
        experts, x, (ids, weights) = qwen().experts, randn(20, 32), routing(20)
        ids[ids == 5] = -1  # so the last rank gets nothing
        up, down = experts.gate_up_proj.mT, experts.down_proj.mT
        parts = [
            ops.experts(
                x,
                ids.int(),
                weights,
                up[a:b],
                down[a:b],
                first_group=a,
                up_fields="gate=silu(g)*u all_groups=6",
                down_fields="weight=last all_groups=6",
            )
            for a, b in [(0, 2), (2, 5), (5, 6)]
        ]
        assert_close(sum(parts), experts(x, ids.clamp(min=0), weights * (ids >= 0)))
        self.assertFalse(parts[-1].any())

    def test_block_fp8_quantizes_the_input_and_the_intermediate(self):
        experts, wide = FP8Experts(qwen_config(width=32), block_size=(16, 16)), []
        for name in ("gate_up_proj", "down_proj"):
            codes, scales = getattr(experts, name), getattr(experts, f"{name}_scale_inv")
            for group, matrix in enumerate(randn(codes.shape) / 4):
                codes[group], scales[group] = quantized(matrix, (16, 16), codes.dtype)
            wide.append(widened(codes, scales, (16, 16)))
        x, (ids, weights) = randn(5, 32), routing(5)
        sums = wide[0][ids] @ rounded(x, (1, 16))[:, None, :, None]
        g, u = sums.view(10, 64).chunk(2, -1)
        outputs = wide[1][ids] @ rounded(F.silu(g) * u, (1, 16)).view(5, 2, 32, 1)
        with self.runs(1):
            out = apply(experts)(x, ids, top_k_weights=weights)
        assert_close(out, (outputs[..., 0] * weights[..., None]).sum(1))

    @unittest.skipUnless(THOROUGH, "their kernels are not in the table")
    def test_each_scheme_errs_as_much_as_its_bits_make_it(self):
        for width, typical in {40: 0.2, 56: 0.055}.items():
            block, x = qwen(hidden=64, width=width), randn(1, 99, 64)
            expected = block(x)
            error = (apply(block, quantize=True)(x) - expected).norm() / expected.norm()
            self.assertAlmostEqual(float(error), typical, delta=typical / 5)

    def test_one_grouped_product(self):
        a, b, weights = randn(8, 24), randn(3, 32, 24).mT, torch.rand(8)
        ends, pairs = torch.tensor([2, 2, 5]).int(), torch.tensor([7, 0, 3, 4, 1, 0, 0, 0]).int()
        fields = "top_k=2 all_groups=6 out_rows=pair weight=last"
        expected = torch.zeros(8, 32)
        expected[pairs[:5]] = torch.cat([a[:2] @ b[0], a[2:5] @ b[2]]) * weights[pairs[:5], None]
        assert_close(ops.grouped_gemm(a, b, ends, pairs, fields, weights), expected)

    def test_under_torch_compile(self):
        block, x = qwen(), randn(1, 7, 32)
        expected = block(x)
        backend = "inductor" if THOROUGH else "aot_eager"
        compiled = torch.compile(apply(block), backend=backend, fullgraph=True, dynamic=True)
        with self.runs(1):
            assert_close(compiled(x), expected)

    def test_mistakes_are_named(self):
        x, (ids, weights) = randn(3, 32), routing(3)
        up, down = randn(GROUPS, 48, 32).mT, randn(GROUPS, 32, 24).mT
        mistakes = {
            "the ids": (x, ids[1:], weights, up, down),
            "shaped as the ids": (x, ids, weights[1:], up, down),
            r"b must be \[6, 24, 32\]": (x, ids, weights, up, down[:, 1:]),
            "make no expert layer": (x, ids, weights, up, down[1:]),
            "no instance": (x, ids, weights, up, down, "gate=relu(g)*u"),
        }
        for text, arguments in mistakes.items():
            with self.subTest(text), self.assertRaisesRegex((ValueError, RuntimeError), text):
                ops.experts(*arguments)
