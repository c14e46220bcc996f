# The shapes of the outputs of ONNX's and ONNX Runtime's operators. A file of this name in a folder
# given with --architectures adds your own operators, and is searched first.
#
# operators  their op_types, separated by spaces
# when       a condition; the first rule whose condition holds is taken
# defaults   a value for each attribute that may be absent; without one it is 0
# outputs    each output's shape, separated by semicolons. A shape is a list of these words, where
#            the inputs are a, b, c and so on up to h:
#              a[1:-1]     some axes of an input, as Python slices them
#              =b, =7      the type of an input, or ONNX's number for one; otherwise it is a's
#              other words an expression, without spaces, for the size of one axis
#
# Expressions know a0 (an input's size on an axis), a_last, a_rank, a_type (0 if it is absent), a_0
# (an element), integer attributes, pads_1 (an item of a list) and mode_nearest (a test of a text).
# Where one cannot be evaluated, the shape is not known. The summary names a mistake in one.

- operators: >-
    Relu LeakyRelu PRelu Elu Selu Celu Gelu Sigmoid HardSigmoid HardSwish Swish Mish Tanh Softplus
    Softsign ThresholdedRelu Shrink Clip Softmax LogSoftmax Hardmax Erf Exp Expm1 Log Log1p Round
    Reciprocal Sign Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh LRN BitwiseNot Trilu
    BatchNormalization InstanceNormalization LayerNormalization GroupNormalization GroupNorm
    RMSNormalization LpNormalization MeanVarianceNormalization SimplifiedLayerNormalization
    RotaryEmbedding CumSum CumProd LogCumSumExp ScatterND ScatterElements Scatter TensorScatter
    ReverseSequence FastGelu BiasGelu QuickGelu BiasAdd BiasSoftmax GeGLU SwiGLU MoE QMoE
    CausalConvWithState QLinearSigmoid QLinearLeakyRelu QLinearSoftmax RandomNormalLike
    RandomUniformLike Bernoulli EyeLike BitCast MemcpyFromHost MemcpyToHost Optional
    OptionalGetElement
  outputs: "a[:]"
- {operators: IsNaN IsInf RegexFullMatch, outputs: "=9 a[:]"}
- {operators: OptionalHasElement, outputs: "=9"}
- {operators: Dropout, outputs: "a[:]; =9 a[:]"}
- {operators: Det, outputs: "a[:-2]"}

# Quantization
- {operators: QuantizeLinear, outputs: "=c a[:]"}
- {operators: DequantizeLinear, outputs: "=b a[:]"}
- {operators: DynamicQuantizeLinear, outputs: "=2 a[:]; =1; =2"}
- operators: GatherBlockQuantized
  when: gather_axis == 0 && a_rank == 2
  outputs: "=c b[:] a1*(bits==4&&a_type==2?2:1)"

# Indices
- {operators: GatherElements, outputs: "b[:]"}
- {operators: GatherND, outputs: "b[:-1] a[batch_dims+b_last:]"}
- operators: TopK Unpack
  defaults: {axis: -1, k: b_0}
  outputs: "a[:axis] k a[(axis+a_rank)%a_rank+1:]; =7 a[:axis] k a[(axis+a_rank)%a_rank+1:]"
- operators: OneHot
  defaults: {axis: -1}
  outputs: "=c a[:(axis+a_rank+1)%(a_rank+1)] b_0 a[(axis+a_rank+1)%(a_rank+1):]"
- {operators: Multinomial, defaults: {sample_size: 1}, outputs: "=6 a0 sample_size"}

# Sequences and transformers
- {operators: RNN GRU LSTM, when: layout, outputs: "a0 a1 b0 c2; a0 b0 c2; a0 b0 c2"}
- {operators: RNN GRU LSTM, outputs: "a0 b0 a1 c2; b0 a1 c2; b0 a1 c2"}
- operators: DynamicQuantizeLSTM
  outputs: "a0 b0 a1 hidden_size; b0 a1 hidden_size; b0 a1 hidden_size"
- {operators: Attention, when: a_rank == 4, outputs: "a[:3] c3"}
- {operators: Attention, outputs: "a[:2] c2/kv_num_heads*q_num_heads"}
- {operators: LinearAttention, when: v_num_heads, outputs: "a[:2] c2"}
- {operators: LinearAttention, outputs: "a[:2] c2/kv_num_heads*q_num_heads"}
- operators: MultiHeadAttention
  outputs: "a[:2] a_rank==5?a2*a4:c_rank==3?c2:c_rank==4?c1*c3:a2"
- operators: GroupQueryAttention
  outputs: "a[:2] b_rank?a2:a2/(num_heads+2*kv_num_heads)*num_heads"
- {operators: GroupedMatMul, outputs: "c[:] transB?b1:b2"}
- operators: SkipLayerNormalization SkipSimplifiedLayerNormalization
  outputs: "a[:]; a[:-1] 1; a[:-1] 1; a[:]"
- {operators: SkipGroupNorm, outputs: "a[:]; a[:]"}
- operators: EmbedLayerNormalization QEmbedLayerNormalization
  outputs: "=f a[:] c1; =6 a0; =f a[:] c1"
- {operators: BiasSplitGelu, outputs: "a[:-1] a_last/2"}

# Images
- {operators: DepthToSpace, outputs: "a0 a1/(blocksize*blocksize) a2*blocksize a3*blocksize"}
- {operators: SpaceToDepth, outputs: "a0 a1*blocksize*blocksize a2/blocksize a3/blocksize"}
- {operators: GridSample, outputs: "a[:2] b[1:-1]"}
- {operators: AffineGrid, when: b0 == 4, outputs: "b_0 b_2 b_3 2"}
- {operators: AffineGrid, outputs: "b_0 b_2 b_3 b_4 3"}
- operators: RoiAlign
  defaults: {output_height: 1, output_width: 1}
  outputs: "b0 a1 output_height output_width"
- {operators: MaxRoiPool, outputs: "b0 a1 pooled_shape_0 pooled_shape_1"}
- {operators: DeformConv, outputs: "a0 b0 c[2:]"}
- {operators: MaxUnpool, when: c_rank && a_rank == 4, outputs: "c_0 c_1 c_2 c_3"}
- operators: MaxUnpool
  when: a_rank == 4
  outputs: >-
    a[:2] (a2-1)*max(strides_0,1)+kernel_shape_0-pads_0-pads_2
    (a3-1)*max(strides_1,1)+kernel_shape_1-pads_1-pads_3
- {operators: Col2Im, when: b0 == 2, outputs: "a0 a1/(c_0*c_1) b_0 b_1"}
- {operators: Col2Im, when: b0 == 3, outputs: "a0 a1/(c_0*c_1*c_2) b_0 b_1 b_2"}

# Signals
- operators: DFT
  when: b_type && !(onesided && inverse)
  defaults: &transform
    axis: "c_type ? c_0 : -2"
  outputs: "a[:axis] onesided?b_0/2+1:b_0 a[(axis+a_rank)%a_rank+1:-1] 2"
- {operators: DFT, when: "!onesided", outputs: "a[:-1] 2"}
- operators: DFT
  when: "!inverse && (axis + a_rank) % a_rank == 1"
  defaults: *transform
  outputs: "a0 a1/2+1 a[2:-1] 2"
- operators: DFT
  when: "!inverse && (axis + a_rank) % a_rank == 2"
  defaults: *transform
  outputs: "a[:2] a2/2+1 a[3:-1] 2"
- operators: DFT
  when: "!inverse && (axis + a_rank) % a_rank == 3"
  defaults: *transform
  outputs: "a[:3] a3/2+1 a[4:-1] 2"
- operators: STFT
  defaults: {onesided: 1, frame: "c_rank ? c0 : d_0"}
  outputs: "a0 (a1-frame)/b_0+1 onesided?frame/2+1:frame 2"
- {operators: HannWindow HammingWindow BlackmanWindow, outputs: "=1 a_0"}
- {operators: MelWeightMatrix, outputs: "=1 b_0/2+1 a_0"}

# Losses
- operators: NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss
  when: reduction_none
  outputs: "b[:]; a[:]"
- {operators: NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss, outputs: "; a[:]"}
