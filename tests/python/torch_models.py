"""apply(model), on transformers' models and on awkward ones."""

import copy
import os
import re
import unittest
from pathlib import Path
from unittest import mock

import mine_torch
import torch
import torch.nn.functional as F
import transformers
from mine_torch import apply
from package import REFUSAL, THOROUGH, Case, quantized, rounded, widened
from torch import nn, randn
from torch.testing import assert_close
from transformers.integrations.finegrained_fp8 import FP8Linear


def llama():
    sizes = {"hidden_size": 32, "intermediate_size": 40, "vocab_size": 50, "num_hidden_layers": 2}
    config = transformers.LlamaConfig(num_attention_heads=4, num_key_value_heads=2, **sizes)
    return transformers.LlamaForCausalLM(config).eval()


def logits(output):
    return output.logits


class Attention(nn.Module):
    def __init__(self, layer=lambda n: nn.Linear(32, n), changes_input=False):
        super().__init__()
        self.q_proj, self.k_proj, self.v_proj = layer(32), layer(16), layer(16)
        self.changes_input = changes_input

    def forward(self, x, memory=None):
        x = x.clone()
        q = self.q_proj(x).view(-1, 8)
        if self.changes_input:
            x *= 2
        memory = x if memory is None else memory
        return q, self.k_proj(memory), self.v_proj(memory)


class Models(Case):
    def test_llama_runs_four_products_a_layer(self):
        model, tokens = llama(), torch.randint(50, (2, 7))
        state = copy.deepcopy(model.state_dict())
        expected = self.check_applied(model, tokens, tuned=9, output=logits)
        assert_close(model.state_dict(), state, rtol=0, atol=0)
        with self.runs(9), torch.inference_mode():
            assert_close(copy.deepcopy(model)(tokens).logits, expected)
        self.check_applied(model, tokens, tuned=15, output=logits, fuse=False)
        with self.runs(0):
            assert_close(mine_torch.remove(model)(tokens).logits, expected)

    def test_gpt2(self):
        config = transformers.GPT2Config(
            n_embd=32, n_layer=1, n_head=2, bos_token_id=0, eos_token_id=0, vocab_size=50
        )
        model = transformers.GPT2LMHeadModel(config).eval()
        self.check_applied(model, torch.randint(50, (1, 5)), tuned=5, output=logits)

    def test_it_follows_changes_to_the_model(self):
        model, other, x = apply(Attention()), Attention(), randn(3, 32)
        model.load_state_dict(other.state_dict())
        model.k_proj.weight = other.k_proj.weight = nn.Parameter(randn(16, 32))
        with self.runs(1):
            assert_close(model(x), other(x))
        with self.runs(0, 1):
            assert_close(model.double()(x.double()), other.double()(x.double()))

    def test_gradients_and_autocast_are_left_to_pytorch(self):
        model, x = apply(Attention()), randn(3, 32)
        with self.runs(0):
            with torch.enable_grad():
                model(x)[1].sum().backward()
            with torch.autocast("cpu"):
                self.assertEqual(model(x)[0].dtype, torch.bfloat16)
        assert_close(model.k_proj.weight.grad[0], x.sum(0))

    def test_siblings_with_other_inputs_run_apart(self):
        model, x, memory = Attention(), randn(3, 32), randn(5, 32)
        expected = self.check_applied(model, x, memory, tuned=3)
        with self.runs(3 + 3 + 1):
            assert_close(model(x, memory)[0], expected[0])
            assert_close(model(x), model(x))
        for mode in (torch.no_grad, torch.inference_mode):
            with mode():
                model = Attention(changes_input=True)
                expected = self.check_applied(model, x, tuned=3)
                assert_close([model(x) for _ in range(3)], [expected] * 3)

    def test_it_fuses_what_the_importer_does(self):
        fused = set()
        for path in Path(os.environ["ROOT"], "architectures").rglob("*.yaml"):
            for names in re.findall(r"modules: \[(.*?,.*?)\]", path.read_text()):
                fused.add(tuple(name.split(".")[-1] for name in names.split(", ")))
        self.assertGreater(len(fused), 5)
        self.assertLessEqual(fused, set(mine_torch.fusion.SIBLINGS))

    def test_convolutions(self):
        model = nn.Sequential(
            nn.Conv2d(3, 8, 3, stride=2, padding=1),
            nn.Conv2d(8, 6, (3, 1), padding="same", dilation=2, groups=2),
            nn.Conv2d(6, 6, 3, padding=1, padding_mode="reflect"),
        )
        x = randn(2, 3, 9, 8)
        self.check_applied(model, x, tuned=2)
        with self.runs(0, 2):
            assert_close(model(x[0]), mine_torch.remove(model)(x[0]))
        self.check_applied(model.to(memory_format=torch.channels_last), x, tuned=2)
        self.assertTrue(model[0](x).is_contiguous(memory_format=torch.channels_last))

    def test_other_layers_are_left_alone(self):
        class Doubled(nn.Linear):
            def forward(self, x):
                return 2 * super().forward(x)

        normed = nn.utils.parametrizations.weight_norm(nn.Linear(32, 32))
        model = nn.Sequential(Doubled(32, 32), normed)
        with self.assertWarnsRegex(UserWarning, "no kernel for any layer"):
            self.check_applied(model, randn(2, 32), tuned=0)

    @unittest.skipIf(len(os.sched_getaffinity(0)) == 1, "this processor cannot be made smaller")
    def test_another_card_is_refused(self):
        self.assertRegex(REFUSAL, "another card: .* 1 compute units.*tuned on")
        with self.assertRaisesRegex(RuntimeError, "serves cpu, not meta"):
            apply(nn.Linear(2, 2, device="meta"))

    def test_torch_compile_makes_one_graph_for_any_size(self):
        model = nn.ModuleList([Attention(), nn.Conv2d(4, 4, 1), nn.Linear(64, 24)])

        def step(x):
            images = torch.cat([each.reshape(len(x), -1) for each in model[0](x)], 1)
            return model[2](model[1](images.view(-1, 4, 4, 4)).flatten(1))

        apply(model, quantize=True)
        backend = "inductor" if THOROUGH else "aot_eager"
        compiled = torch.compile(step, backend=backend, fullgraph=True)
        with torch._dynamo.config.patch(error_on_recompile=True):
            for x in (randn(3, 32), randn(9, 32)):
                torch._dynamo.mark_dynamic(x, 0)
                with self.runs(4):
                    out = compiled(x)
                assert_close(out, step(x))


class Quantized(Case):
    def test_a_block_fp8_checkpoint(self):
        weights = []

        def layer(n):
            made = FP8Linear(32, n, block_size=(16, 16))
            codes, scales = quantized(randn(n, 32), (16, 16), torch.float8_e4m3fn)
            made.weight.data, made.weight_scale_inv.data = codes, scales
            weights.append(widened(codes, scales, (16, 16)))
            return made

        model, x = apply(Attention(layer)), randn(2, 3, 32)
        with self.runs(2):
            outputs = model(x)
        for out, weight in zip(outputs, weights, strict=True):
            expected = F.linear(rounded(x.view(6, 32), (1, 16)), weight)
            assert_close(out.reshape(6, -1), expected)

    def test_wide_weights_are_quantized_only_on_request(self):
        layer, x = nn.Linear(64, 24), randn(5, 64)
        self.check_applied(layer, x, tuned=1)
        inputs, weight = (rounded(each, (1, 64), torch.int8) for each in (x, layer.weight))
        with self.runs(2):
            assert_close(apply(layer, quantize=True)(x), F.linear(inputs, weight, layer.bias))

    def test_weights_that_were_mxfp4_lose_nothing(self):
        sizes, scales = (
            torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6]),
            2.0 ** torch.randint(-9, 9, (8, 2)),
        )
        codes = torch.randint(64, (8, 64)) % torch.arange(1, 9)[:, None]  # so the largest differs
        weight = widened(sizes[codes], scales, (1, 32))
        fields = {"b_dtype": "f4", "b_block": (1, 32), "b_scale_dtype": "e8m0"}
        made = mine_torch.weights.quantize_weights(weight, fields)
        codes = torch.stack([made["b"] & 15, made["b"] >> 4], -1).flatten(1).long()
        self.assertTrue(torch.equal(widened(sizes[codes], made["b_scale"], (1, 32)), weight))

    def test_gfx942_gets_a_checkpoint_in_its_own_f8(self):
        codes = torch.arange(256, dtype=torch.uint8).view(torch.float8_e4m3fn)
        is_number = ~codes.float().isnan()
        with mock.patch("mine_torch.weights.dtype_on", return_value=torch.float8_e4m3fnuz):
            made = mine_torch.weights.checkpoint_weights(codes, torch.ones(1))
        self.assertEqual(made["b"].dtype, torch.float8_e4m3fnuz)
        assert_close((made["b"].float() * made["b_scale"])[is_number], codes.float()[is_number])

    def test_each_scheme_errs_as_much_as_its_bits_make_it(self):
        # Uniform weights in 16 steps err by 1/15 of their size, and e2m1 and e4m3 by these.
        errors = {(80, 40): 0.065, (32, 64): 0.034}
        errors |= {(64, 56): 0.036, (64, 72): 0.1, (64, 80): 0.17} if THOROUGH else {}
        for (k, n), typical in errors.items():
            layer, x = nn.Linear(k, n, bias=False), randn(50, k)
            if n == 40:
                layer, x = nn.Linear(k, n).bfloat16(), x.bfloat16()
            expected = layer(x)
            error = (apply(layer, quantize=True)(x) - expected).norm() / expected.norm()
            self.assertAlmostEqual(float(error), typical, delta=typical / 5, msg=f"n = {n}")
