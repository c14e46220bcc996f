# shellcheck shell=bash
# shellcheck source=tests/workload/listing.sh
source "$ROOT/tests/workload/listing.sh"

test_onnx_convolutions_and_pooling() {
    make_onnx <"$SAMPLES/convnet.graph" >model.onnx
    expect_problems model.onnx --batch 2 <<'TEXT'
conv n=2 c=3 k=8 size=32x30 filter=3x3 stride=2x2 pad=1x0 pad_end=1x2 layout=nchw epilogue=acc+bias 1
pool n=2 c=8 size=16x15 window=3x3 stride=2x2 layout=nchw ceil_mode=true 1
conv n=2 c=8 k=8 size=8x7 filter=2x2 pad=1x1 pad_end=0x0 groups=4 layout=nchw 1
conv n=2 c=4 k=16 size=16x13 filter=3x3 stride=2x2 pad=1x1 direction=bwd_data layout=nchw 1
pool n=2 c=4 size=16x13 window=2x2 pad=1x1 pad_end=0x0 layout=nchw mode=avg count_pad=true 1
pool n=2 c=4 size=16x13 window=16x13 layout=nchw mode=avg 1
gemm m=2 n=10 k=4 epilogue=acc+bias 1
TEXT
    echo 'problems: [{model: model.onnx, batch: [1, 64], dtype: bf16, layout: nhwc}]' >sweep.yaml
    expect_status 0 gfxtune problems sweep.yaml
    expect_in out "pool n=64 c=4 size=16x13 window=16x13 mode=avg dtype=bf16" "gemm m=1 n=10 k=4 epilogue=acc+bias dtype=bf16"
}

test_onnx_shapes_that_the_graph_computes() {
    make_onnx <"$SAMPLES/attention.graph" >model.onnx
    expect_refusal "give its size, as in --axis 'length=128'" gfxtune problems model.onnx
    expect_problems model.onnx --batch 2 --axis length=6 <<'TEXT'
gemm m=12 n=96 k=32 layout=rrr dtype=f16 1
gemm m=6 n=6 k=8 layout=rrr batch=8 dtype=f16 1
TEXT
    expect_in err "a shape that is not known after Mystery" "not tunable: the operator Einsum"
    echo "declare odd 10 N 4 length length" | cat "$SAMPLES/attention.graph" - | make_onnx >declared.onnx
    echo 'problems: [{model: declared.onnx, axes: {length: 5}}]' >sweep.yaml
    expect_status 0 gfxtune problems sweep.yaml
    expect_in out "gemm m=5 n=8 k=5 layout=rrr batch=4 dtype=f16"
    expect_in err "assumed: a batch of 1"
}

test_onnx_products_and_resized_images() {
    make_onnx >model.onnx <<'TEXT'
input x 1 1 2 4 6
reals scales 1 1 2 1.5
node Resize x,,scales large
integers pads 0 0 1 0 0 0 0 3
node Pad large,pads padded
node ReduceMean padded rows axes=1 keepdims=0
weight stack 1 5 12 7
node MatMul rows,stack products
node ReduceSum products a axes=0 keepdims=0
weight b 1 9 3
weight c 1 7 3
node Gemm a,b,c result transA=1 alpha=0.1 beta=2
TEXT
    expect_problems model.onnx --batch 1 <<'TEXT'
gemm m=9 n=7 k=12 layout=rrr batch=5 stride_a=0 1
gemm m=7 n=3 k=9 layout=crr alpha=0.1 beta=2 1
TEXT
    expect_refusal "the batch cannot be 8: the model fixes it at 1" gfxtune problems model.onnx --batch 8
}

test_a_damaged_or_endless_onnx_model_is_refused() {
    make_onnx <"$SAMPLES/convnet.graph" >model.onnx
    expect_refusal "the ONNX model is cut short" gfxtune problems <(head -c 200 model.onnx)
    printf 'node MatMul a,b c\nnest %d\n' 2 | make_onnx >branch.onnx
    expect_refusal "not tunable: layers inside a branch or a loop" gfxtune problems branch.onnx
    printf 'node MatMul a,b c\nnest %d\n' 300 | make_onnx >deep.onnx
    expect_refusal "nested too deep" gfxtune problems deep.onnx
}
