"""The operators, against PyTorch's own."""

import unittest

import torch
import torch.nn.functional as F
from mine_torch import ops, pack
from package import THOROUGH, Case, quantized, widened
from torch import randn
from torch.testing import assert_close


def nibbles(codes):
    codes = (codes & 15).to(torch.uint8)
    return codes[..., ::2] | codes[..., 1::2] << 4


class Linear(Case):
    def test_any_shape_and_pointer(self):
        weight, bias = randn(37, 19), randn(37)
        inputs = [randn(19), randn(2, 5, 19), randn(19, 7).t(), randn(58)[1:].view(3, 19)]
        for x in inputs:
            for layer in [(weight,), (weight, bias), (weight.t().contiguous().t(), bias)]:
                with self.runs(1):
                    assert_close(ops.linear(x, *layer), F.linear(x, *layer))

    def test_pytorch_gets_what_the_table_cannot_run(self):
        x, weight = randn(3, 8), randn(5, 8)
        cases = [(x.double(), weight.double()), (x[:0], weight), (x, randn(5, 16)[:, ::2])]
        for case in [*cases, (x, weight, randn(1))]:
            with self.runs(0, 1):
                self.assertTrue(torch.equal(ops.linear(*case), F.linear(*case)))

    def test_pytorch_gets_what_the_vendor_runs_faster(self):
        weight = randn(64, 32).bfloat16()
        for m, ours in {1: 1, 2: 1, 5: 1, 16: 1, 20: 0, 200: 0, 256: 0, 4096: 0}.items():
            x = randn(m, 32).bfloat16()
            with self.subTest(m), self.runs(ours, 1 - ours):
                assert_close(ops.linear(x, weight), F.linear(x, weight))

    def test_fused_weights_may_lie_anywhere(self):
        x, whole, bias = randn(3, 8), randn(12, 8), randn(12)
        for order in ([0, 1, 2], [2, 0, 1]):
            weights, biases = ([each.split([6, 2, 4])[i] for i in order] for each in (whole, bias))
            expected = F.linear(x, torch.cat(weights), torch.cat(biases))
            with self.runs(1):
                assert_close(ops.fused_linear(x, weights, biases), expected)


class Operations(Case):
    def test_gemm(self):
        a, b, c = randn(2, 5, 7), randn(2, 9, 7).mT, randn(2, 5, 9)
        assert_close(ops.gemm(a, b, "alpha=2 beta=-1", c), 2 * a @ b - c)
        assert_close(ops.gemm(a[1], b[1].contiguous(), bias=c[0, 0]), a[1] @ b[1] + c[0, 0])

    def test_block_scales(self):
        a, b = (
            quantized(randn(rows, 40), block, torch.float8_e4m3fn)
            for rows, block in [(5, (1, 16)), (20, (16, 16))]
        )
        fields = "out=f32 a_block=1x16 b_block=16x16"
        out = ops.gemm(a[0], b[0].t(), fields, a_scale=a[1], b_scale=b[1].t())
        assert_close(out, widened(*a, (1, 16)) @ widened(*b, (16, 16)).t())

    def test_packed_weights(self):
        x, bias = randn(3, 72).bfloat16(), randn(10).bfloat16()
        codes, scales = torch.randint(-8, 8, (10, 72)), 2.0 ** torch.randint(-3, 3, (10, 3))
        zeros = torch.randint(-8, 8, (10, 3), dtype=torch.int8)
        fields = "b_dtype=i4 b_block=1x32 zero_points=true b_packing=gfxtune"
        fields += " dtype=bf16 epilogue=acc+bias"
        packed = pack(nibbles(codes).t(), fields, scales.t(), zeros.t())
        weight = widened(codes - zeros.repeat_interleave(32, 1)[:, :72], scales, (1, 32))
        expected = F.linear(x.float(), weight, bias.float()).bfloat16()
        assert_close(ops.gemm(x, fields=fields, bias=bias, **packed), expected)

    def test_conv(self):
        x, weight, bias = randn(2, 6, 7, 5), randn(4, 3, 3, 2), randn(4)
        expected = F.conv2d(F.pad(x, (1, 1, 1, 0)), weight, None, (2, 1), groups=2)
        fields = "stride=2x1 pad=1 pad_end=0x1 groups=2"
        assert_close(ops.conv(x, weight, fields), expected)
        out = ops.conv(x, weight, fields + " layout=nhwc", bias)
        assert_close(out, expected + bias[:, None, None])
        self.assertTrue(out.is_contiguous(memory_format=torch.channels_last))

    @unittest.skipUnless(THOROUGH, "its kernels are not in the table")
    def test_conv_gradients(self):
        x, weight, grad = randn(2, 6, 8, 5), randn(4, 3, 3, 2), randn(2, 4, 3, 2)
        fields, options = "stride=2 groups=2 direction=", {"stride": 2, "groups": 2}
        expected = torch.nn.grad.conv2d_input(x.shape, weight, grad, **options)
        assert_close(ops.conv(grad, weight, fields + "bwd_data size=8x5"), expected)
        expected = torch.nn.grad.conv2d_weight(x, weight.shape, grad, **options)
        assert_close(ops.conv(grad, x, fields + "bwd_weight filter=3x2 layout=nhwc"), expected)

    def test_pools(self):
        x, fields = (
            randn(2, 3, 8, 5, requires_grad=True),
            "window=3x2 stride=2 pad=1 ceil_mode=true",
        )
        with torch.enable_grad():
            expected, places = F.max_pool2d(x, (3, 2), 2, 1, ceil_mode=True, return_indices=True)
        out, indices = ops.pool(x, fields + " indices=true")
        assert_close((out, indices), (expected, places.int()))
        (gradient,) = torch.autograd.grad(expected, x, out)
        assert_close(ops.pool_backward(out, fields + " size=8x5", indices), gradient)

    def test_contraction(self):
        a, b = randn(3, 2, 2, 5), randn(4, 3, 2, 5)
        assert_close(ops.contraction(a, b, "k=2x5"), torch.einsum("abkl,cdkl->abcd", a, b))

    def test_mistakes_are_named(self):
        a, b = randn(3, 8), randn(5, 8).t()
        mistakes = {
            "the input must be": lambda: ops.linear(a, b),
            "one dtype and device": lambda: ops.linear(a.half(), b.t()),
            r"b must be \[8, 5\], not \[7, 5\]": lambda: ops.gemm(a, b[1:]),
            r"bias must be \[5\]": lambda: ops.gemm(a, b, bias=randn(4)),
            "c is missing": lambda: ops.gemm(a, b, "beta=1"),
            "d0 is not used": lambda: ops.gemm(a, b, d0=a),
            "a must be torch.float16": lambda: ops.gemm(a, b, "dtype=f16"),
            "no field 'beat'": lambda: ops.gemm(a, b, "beat=1"),
            "layout cannot be 'rc'": lambda: ops.gemm(a, b, "layout=rc"),
            "lda is not for operators": lambda: ops.gemm(a, b, "lda=99"),
            "m is 3 by the tensors": lambda: ops.gemm(a, b, "m=99"),
            "dtype=f64.*no instance": lambda: ops.gemm(a.double(), b.double()),
            "give window=": lambda: ops.pool(randn(1, 1, 4, 4)),
            "does not fit": lambda: ops.conv(randn(1, 1, 2, 2), randn(1, 1, 3, 3)),
            "cannot be quantized": lambda: ops.quantize(a.double(), "dtype=f8"),
        }
        for text, call in mistakes.items():
            with self.subTest(text), self.assertRaisesRegex((ValueError, RuntimeError), text):
                call()


class Quantize(Case):
    def test_codes_and_scales_are_exact(self):
        types = {"f8": torch.float8_e4m3fn, "bf8": torch.float8_e5m2, "i8": torch.int8}
        cases = [
            ("f8", torch.bfloat16, 264, (1, 128), "a_block=1x128"),
            ("bf8", torch.float16, 37, (2, 16), "a_block=2x16 a_scale_layout=km"),
            ("i8", torch.float32, 2200, (1, 2200), "a_block=1x2200"),
            ("f8", torch.float32, 4104, (5, 4104), ""),
        ]
        for word, dtype, k, block, fields in cases:
            x = (randn(5, k) * torch.logspace(-2, 2, 5)[:, None]).to(dtype)
            x[2] = 0
            codes, scales = ops.quantize(x, f"dtype={word} {fields}")
            expected = quantized(x, block, types[word])
            self.assertTrue(torch.equal(codes.float(), expected[0].float()), fields)
            self.assertTrue(torch.equal(scales.flatten(), expected[1].flatten()), fields)

    def test_mxfp4_keeps_what_it_can_hold(self):
        codes, scales = torch.randint(1, 8, (3, 64)), 2.0 ** torch.randint(-9, 9, (3, 2))
        codes[:, 1::3] += 8
        codes[:, ::32] = 6
        sizes = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
        x = widened(torch.cat([sizes, -sizes])[codes], scales, (1, 32))
        ours = ops.quantize(x, "dtype=f4 a_block=1x32 a_scale_dtype=e8m0")
        assert_close((ours[0], ours[1].float()), (nibbles(codes), scales), rtol=0, atol=0)

    def test_a_static_scale_saturates_and_nan_is_not_lost(self):
        codes, _ = ops.quantize(torch.tensor([[1.0, -999]]), "dtype=i8", torch.tensor(0.25))
        self.assertEqual(codes.tolist(), [[4, -128]])
        _, scales = ops.quantize(torch.tensor([[1, torch.nan], [1, 2]]), "dtype=i8 a_block=1x2")
        self.assertEqual(scales.isnan().tolist(), [[True], [False]])


class Registration(Case):
    def test_the_compiler_is_told_the_truth(self):
        x, weight = randn(2, 3, 8), randn(5, 8)
        image = randn(2, 4, 5, 5).contiguous(memory_format=torch.channels_last)
        layer = (randn(6, 4, 3, 3), randn(6), [1, 1], [1, 1], [1, 1], 1)
        calls = [
            (ops.linear, (x, weight, randn(5))),
            (ops.fused_linear, (x, [weight[:2], weight[2:]], [])),
            (ops.convolution, (image, *layer)),
            (ops.gemm, (x[0], weight.t())),
            (ops.pool, (image.contiguous(), "window=2 indices=true")),
            (ops.quantize, (x[0], "dtype=i8 a_block=1x4 a_scale_layout=km")),
        ]
        checks = ["test_schema", "test_faketensor"] + ["test_aot_dispatch_dynamic"] * THOROUGH
        for operator, arguments in calls:
            torch.library.opcheck(operator, arguments, test_utils=checks)
