# shellcheck shell=bash
# shellcheck source=tests/workload/listing.sh
source "$ROOT/tests/workload/listing.sh"

test_convolutions_and_pooling() {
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

test_shapes_that_the_graph_computes() {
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

test_products_and_resized_images() {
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

test_the_fusions_of_onnx_runtime() {
    make_onnx >model.onnx <<'TEXT'
input image 1 1 3 10 10
weight w1 1 8 3 3 3
weight b1 1 8
node com.microsoft.FusedConv image,w1,b1 c1 activation:Relu pads=1,1,1,1
weight w2 1 8 8 1 1
node com.microsoft.FusedConv c1,w2,,c1 c2 activation:Clip activation_params=0,6
node Transpose c2 c3 perm=0,2,3,1
weight w3 1 4 3 1 8
node com.microsoft.NhwcConv c3,w3 c4
weight w4 1 4 5
node MatMul c4,w4 c5
input x 1 1 6 12
weight w5 1 16 12
node com.microsoft.FusedMatMul x,w5 f alpha=0.5 transB=1
weight w6 1 16 48
weight b6 1 48
node com.microsoft.Attention f,w6,b6 a num_heads=2
node com.microsoft.SkipLayerNormalization a,f,absent n,,,sum
weight w7 1 16 20
node com.microsoft.GemmFastGelu sum,w7 g
node com.microsoft.GroupQueryAttention g q num_heads=3 kv_num_heads=1
node com.microsoft.FusedGemm q,w5 y transB=1 activation:LeakyRelu activation_alpha=0.1
node com.microsoft.FusedGemm q,w5 z transB=1 activation:Softplus
TEXT
    expect_problems model.onnx <<'TEXT'
conv n=1 c=3 k=8 size=10x10 filter=3x3 pad=1x1 layout=nchw epilogue=relu(acc+bias) 1
conv n=1 c=8 k=8 size=10x10 filter=1x1 layout=nchw epilogue=min(max(acc+d0,0),6) d0_shape=mn 1
conv n=1 c=8 k=4 size=10x10 filter=3x1 1
gemm m=80 n=5 k=4 layout=rrr 1
gemm m=6 n=16 k=12 alpha=0.5 1
gemm m=6 n=48 k=16 layout=rrr epilogue=acc+bias 1
gemm m=6 n=20 k=16 layout=rrr epilogue=gelu_tanh(acc) 1
gemm m=6 n=16 k=12 epilogue=relu(acc)+0.1*min(acc,0) 1
TEXT
    expect_in err "the operator GroupQueryAttention" "FusedGemm with an activation that epilogues lack"
}

test_quantized_products() {
    make_onnx >model.onnx <<'TEXT'
input x 10 2 3 64
weight packed 2 24 2 16
weight scales 10 48
weight zeros 2 24
node com.microsoft.MatMulNBits x,packed,scales,zeros h K=64 N=24 bits=4 block_size=32
zero zero
weight scale 1
weight columns 1 8
weight w 3 24 8
node QuantizeLinear h,scale,zero q
node QLinearMatMul q,scale,zero,w,columns,zero,scale,zero r
node DequantizeLinear q,scale,zero wide
node DequantizeLinear w,scale,zero wide_w
node MatMul wide,wide_w s
node DynamicQuantizeLinear h u,u_scale,u_zero
node MatMulInteger u,w,u_zero,zero t
weight unsigned 2 24 5
node MatMulInteger u,unsigned,u_zero,u_zero v
node Cast v real to=1
weight last 1 5 7
node MatMul real,last y
TEXT
    expect_problems model.onnx <<'TEXT'
gemm m=6 n=24 k=64 dtype=f16 b_dtype=i4 b_block=1x32 b_scale_dtype=f16 zero_points=true b_packing=gfxtune 1
gemm m=6 n=8 k=24 layout=rrr epilogue=acc*d0*d1 dtype=i8 out=i8 d0_dtype=f32 d0_shape=scalar d1_dtype=f32 d1_shape=n 1
gemm m=6 n=8 k=24 layout=rrr epilogue=acc*d0*d1 dtype=i8 out=f32 d0_shape=scalar d1_shape=scalar 1
gemm m=6 n=8 k=24 layout=rrr epilogue=acc+bias dtype=i8 1
gemm m=6 n=7 k=5 layout=rrr 1
TEXT
    expect_in err "MatMulInteger whose weights are unsigned or have zero points" "their zero points join the bias"
}

test_shapes_pass_through_operators_that_are_no_layers() {
    make_onnx >model.onnx <<'TEXT'
input x 1 6 1 8
weight w 1 1 16 8
weight r 1 1 16 4
node LSTM x,w,r states hidden_size=4
weight w4 1 4 10
node MatMul states,w4 y1
node RandomNormalLike x noise
integers four 4
node TopK noise,four best,places
node Einsum best,w4 mixed equation:...i,ij->j...
node Transpose mixed rows
node SplitToSequence rows,cuts parts axis=2
integers cuts 6 4
integers second 1
node SequenceAt parts,second part
weight w3 1 4 3
node MatMul part,w3 y2
TEXT
    expect_problems model.onnx <<'TEXT'
gemm m=6 n=10 k=4 layout=rrr 1
gemm m=6 n=3 k=4 layout=rrr 1
TEXT
    make_onnx >branch.onnx <<'TEXT'
input x 1 5 4
integers condition 1
weight w 1 4 3
node MatMul x,w inner
nest 1
weight w2 1 3 2
node MatMul result,w2 y
TEXT
    expect_problems branch.onnx <<'TEXT'
gemm m=5 n=3 k=4 layout=rrr 1
gemm m=5 n=2 k=3 layout=rrr 1
TEXT
}

test_axes_that_are_empty_unnamed_or_formulas() {
    make_onnx >model.onnx <<'TEXT'
input mask 1 batch past+length
input x 1 batch length 8
input cache 1 batch past 4
weight w 1 8 4
node MatMul x,w keys
node Concat cache,keys all axis=1
node MatMul mask,all y
TEXT
    expect_problems model.onnx --axis length=6 --axis past=0,3 <<'TEXT'
gemm m=6 n=4 k=8 layout=rrr 2
gemm m=1 n=4 k=6 layout=rrr 1
gemm m=1 n=4 k=9 layout=rrr 1
TEXT
    printf 'input x 1 ? 3 ? ?\nweight w 1 4 3 3 3\nnode Conv x,w y\n' | make_onnx >unnamed.onnx
    expect_refusal "give its size, as in --axis 'x:2=128'" gfxtune problems unnamed.onnx
    expect_problems unnamed.onnx --axis x:2=20 --axis x:3=28 <<<"conv n=1 c=3 k=4 size=20x28 filter=3x3 layout=nchw 1"
}

test_a_model_past_the_limit_is_refused_unread() {
    make_onnx <"$SAMPLES/convnet.graph" >model.onnx
    truncate -s 2049M model.onnx
    expect_refusal "may have 2048 MiB at most" gfxtune problems model.onnx
}

test_a_user_states_the_shapes_of_an_operator() {
    printf '%s\n' "input x 1 2 3 8" "node Fold x y by=4" "weight w 1 2 5" "node MatMul y,w z" | make_onnx >model.onnx
    expect_refusal "a shape that is not known after Fold" gfxtune problems model.onnx
    mkdir -p own/onnx
    echo '- {operators: Fold, outputs: "a[:-1] by a_last/by"}' >own/onnx/operators.yaml
    expect_problems model.onnx --architectures own <<<"gemm m=24 n=5 k=2 layout=rrr 1"
    sed -i 's|/by|/by)|' own/onnx/operators.yaml
    expect_refusal "ignored: 'a_last/by)' in a rule for Fold: " gfxtune problems model.onnx --architectures own
    echo '- {operators: Fold, output: "a[:]"}' >own/onnx/operators.yaml
    expect_refusal "operators.yaml:1:21: unknown key 'output'" gfxtune problems model.onnx --architectures own
}

test_a_shape_is_put_together_from_pieces_of_others() {
    make_onnx >model.onnx <<'TEXT'
input x 1 3 5 8
node Shape x sizes end=2
node ReduceProd sizes rows
integers rest 2 4
node Concat rows,rest shape axis=0
node Reshape x,shape heads
weight w 1 4 7
node MatMul heads,w y1
integers depth 6
node OneHot heads,depth,w hot axis=-2
node Gemm hot,w y2
weight wide 1 48 9
node Gemm hot,wide y3
TEXT
    expect_problems model.onnx <<'TEXT'
gemm m=30 n=7 k=4 layout=rrr 1
gemm m=180 n=7 k=4 layout=rrr 1
gemm m=15 n=9 k=48 layout=rrr 1
TEXT
}
