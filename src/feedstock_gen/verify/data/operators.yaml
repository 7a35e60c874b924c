# What ONNX Runtime's TensorRT provider takes, by release. A project's
# variants/verify/operators.yaml has the same keys, and adds to these.
#
# The operators and their restrictions are facts from onnx/onnx-tensorrt (Apache-2.0): its
# docs/operators.md for 8.4 to 10.1 and for 10.15, its changelog up to 10.15, NVIDIA's release notes
# up to 11.4, and its parser's checks where those are stricter or laxer than the table.
# "measured" marks what real TensorRT 8.5.3 or 8.6.0 did on a GPU.
oldest: "8.4"
newest: "11.4"

changes:
  inner_uint8_falls_outside: "8.6"  # measured: 8.5 accepts the nodes, and then cannot build
  fp16_needs_no_option: "8.6"  # measured: before it, a Cast to float16 does
  int8_needs_no_option: "9.0"  # from here the provider takes the types from the model
  precision_options_ignored: "11.0"  # onnxruntime pull request 28611
  round_is_a_scalar: "10.0"  # measured: before it, the parser counts a Loop's rounds in shape [1]
  branches_may_give_sizes: "10.0"  # assumed: in 8.5 no If can compute a size
  any_operator_in_loops: "10.0"  # assumed: see `not_in_loops`

# The release in which the provider first takes each operator.
operators:
  "8.4": [
    Abs, Acos, Acosh, Add, And, ArgMax, ArgMin, Asin, Asinh, Atan, Atanh, AveragePool,
    BatchNormalization, Cast, Ceil, Celu, Clip, Concat, Constant, ConstantOfShape, Conv,
    ConvTranspose, Cos, Cosh, CumSum, DepthToSpace, DequantizeLinear, Div, Dropout, Einsum, Elu,
    Equal, Erf, Exp, Expand, EyeLike, Flatten, Floor, GRU, Gather, GatherElements, GatherND, Gemm,
    GlobalAveragePool, GlobalLpPool, GlobalMaxPool, Greater, GreaterOrEqual, HardSigmoid,
    Identity, If, ImageScaler, InstanceNormalization, IsNaN, LRN, LSTM, LeakyRelu, Less,
    LessOrEqual, Log, LogSoftmax, Loop, LpNormalization, LpPool, MatMul, Max, MaxPool, Mean, Min,
    Mul, Neg, Not, Or, PRelu, Pad, ParametricSoftplus, Pow, QuantizeLinear, RNN, RandomUniform,
    RandomUniformLike, Range, Reciprocal, ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp,
    ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare, Relu, Reshape,
    Resize, ReverseSequence, Round, ScaledTanh, Scan, Scatter, ScatterElements, ScatterND, Selu,
    Shape, Shrink, Sigmoid, Sign, Sin, Sinh, Size, Slice, Softmax, Softplus, Softsign,
    SpaceToDepth, Split, Sqrt, Squeeze, Sub, Sum, Tan, Tanh, ThresholdedRelu, Tile, TopK,
    Transpose, Unsqueeze, Upsample, Where, Xor]
  "8.5": [GridSample, HardSwish, MeanVarianceNormalization, Mod, OneHot, RandomNormal,
    RandomNormalLike, Trilu, com.microsoft.GridSample, com.microsoft.Trilu]
  "8.6": [GroupNormalization, IsInf, LayerNormalization]
  "9.1": [CastLike]
  "9.2": [Hardmax]
  # The parser goes by an operator's name, so ONNX Runtime's twins of ONNX's operators count.
  "10.0": [Gelu, Mish, com.microsoft.Gelu]
  "10.1": [DeformConv]
  "10.4": [BlackmanWindow, HammingWindow, HannWindow]
  "10.5": [STFT]
  # The shapes of these depend on the data. TensorRT has them from 8.5, but until 10.7 its parser
  # keeps them from ONNX Runtime (onnxruntime issue 17434).
  "10.7": [NonMaxSuppression, NonZero, RoiAlign]
  "10.14": [Attention]
  "10.15": [RMSNormalization, RotaryEmbedding, TensorScatter]
  "11.0": [Swish]
  "11.2": [DFT]

# Those of libnvinfer_plugin, which a model names in the domain trt.plugins.
plugins: [
  BatchedNMSDynamic_TRT, CustomEmbLayerNormPluginDynamic, CustomFCPluginDynamic,
  CustomQKVToContextPluginDynamic, CustomSkipLayerNormPluginDynamic, DisentangledAttention_TRT,
  EfficientNMS_TRT, GroupNormalizationPlugin, InstanceNormalization_TRT, MultilevelCropAndResize_TRT,
  MultiscaleDeformableAttnPlugin_TRT, PyramidROIAlign_TRT, ROIAlign_TRT]

# A node that breaks one of these falls outside. `input` counts from 0, and is 0 if left out.
restrictions:
  - operators: [QuantizeLinear, DequantizeLinear]
    input: 2
    must_be: zero
    why: its zero point is not 0
  - operators: [QuantizeLinear, DequantizeLinear]
    input: 2
    must_be: given
    before: "9.0"
    why: it has no zero point
  - {operators: [DequantizeLinear], not_types: [int32]}  # measured
  - {operators: [QuantizeLinear, DequantizeLinear], input: 2, not_types: [uint8], since: "10.0"}
  - operators: [Relu]
    not_types: [int32, int64]
    before: "9.0"
  - operators: [ArgMax, ArgMin, TopK]
    not_types: [int32, int64]
    before: "8.6"
  - operators: [Gemm, MatMul, PRelu]
    not_types: [int32, int64]
  - operators: [Pow]
    not_types: [int32, int64]
    before: "10.15"
  - operators: [Gather, GatherElements, GatherND]
    not_types: [bool]
    before: "8.5"
  - operators: [DepthToSpace, GridSample, Resize, SpaceToDepth, Upsample]
    not_types: [bool]
  - operators: [Conv, ConvTranspose]
    input: 1
    must_be: constant
    unless_attribute: kernel_shape  # measured
    why: its weights are computed, and it has no kernel_shape
  - {operators: [CumSum], input: 1, must_be: constant, why: its axis is computed}
  - {operators: [OneHot], input: 1, must_be: constant, why: its depth is computed}
  - {operators: [Dropout], input: 2, must_be: zero, why: it may be in training mode}
  - {operators: [EyeLike], must_be: static, why: its input's shape is dynamic}
  - {operators: [ReverseSequence], must_be: static, before: "8.6", why: its input's shape is dynamic}
  - {operators: [Slice], input: 3, must_be: constant, before: "10.3", why: its axes are computed}
  - {operators: [Pad], input: 3, must_be: constant, before: "10.4", why: its axes are computed}
  - operators: [Squeeze, Unsqueeze]
    input: 1
    must_be: constant
    before: "10.7"
    why: its axes are computed
  - operators: [ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin,
      ReduceProd, ReduceSum, ReduceSumSquare]
    input: 1
    must_be: constant
    why: its axes are computed
  - {operators: [TopK], input: 1, must_be: constant, before: "8.6", why: its K is computed}
  - {operators: [TopK], input: 1, at_most: 3840, why: its K is over 3840}
  - {operators: [TopK], attribute: sorted, values: [1], since: "10.1"}
  - operators: [InstanceNormalization]
    input: 1
    must_be: constant
    before: "8.6"
    why: its scale is computed
  - {operators: [InstanceNormalization, AveragePool, MaxPool], ranks: [3, 4, 5]}
  - {operators: [AveragePool, LpPool, MaxPool], attribute: dilations, values: [1]}
  - {operators: [LayerNormalization, MaxPool], outputs: 1}
  - {operators: [LpPool], attribute: p, values: [1, 2]}
  - {operators: [BatchNormalization], attribute: training_mode, values: [0]}
  - {operators: [LSTM], attribute: input_forget, values: [0]}
  - {operators: [LSTM], attribute: layout, values: [0]}
  - {operators: [Trilu], ranks: [2, 3], before: "8.6.1"}
  - {operators: [GridSample], ranks: [4], before: "11.2"}
  - {operators: [Pad], attribute: mode, values: [constant, edge, reflect], before: "10.0"}
  - {operators: [ScatterND], attribute: reduction, values: [none], since: "10.0"}
  - operators: [Einsum]
    attribute: equation
    without: "..."
    before: "9.0"
    why: its equation has an ellipsis
  - operators: [Resize]
    attribute: coordinate_transformation_mode
    values: [align_corners, asymmetric, half_pixel, pytorch_half_pixel, tf_half_pixel_for_nn]
  - {operators: [Resize], attribute: antialias, values: [0], since: "10.0"}
  - {operators: [Resize], attribute: keep_aspect_ratio_policy, values: [stretch], since: "10.0"}
  - {operators: [STFT], input: 1, must_be: constant, why: its frame step is computed}
  - {operators: [STFT], input: 2, must_be: constant, why: its window is computed}
  - {operators: [Attention, TensorScatter], ranks: [4]}
  - {operators: [Attention], input: 4, must_be: absent, why: it takes past keys}
  - {operators: [Attention], outputs: 1}
  - {operators: [Attention], attribute: softcap, values: [0]}

  # The parser takes these nodes and ignores a part of them, so the numbers are wrong. Each kind
  # was measured in 8.5, and holds until the release whose parser reads that part.
  - operators: [QuantizeLinear, DequantizeLinear]
    input: 2
    not_types: [uint8]
    before: "10.0"
    gives_wrong_numbers: true
    why: it takes uint8 for int8
  - operators: [ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin,
      ReduceProd, ReduceSumSquare]
    input: 1
    must_be: absent
    before: "10.0"
    gives_wrong_numbers: true
    why: it ignores the axes input of opset 18
  - operators: [ScatterElements, ScatterND]
    attribute: reduction
    values: [none]
    before: "10.0"
    gives_wrong_numbers: true
    why: it ignores the reduction
  - operators: [Resize]
    attribute: antialias
    values: [0]
    before: "10.0"
    gives_wrong_numbers: true
    why: it ignores antialias

# In a Loop or a Scan these fail to build or to run. Conv, Pad and Resize
# were measured in 8.5, and the others are their kin.
not_in_loops: [Conv, ConvTranspose, Pad, Resize, Upsample]

# What to do about an operator that no release takes.
advice:
  - operators: [ConvInteger, DequantizeLinear, DynamicQuantizeLinear, MatMulInteger, QLinearConv,
      QLinearMatMul, QuantizeLinear, com.microsoft.DynamicQuantizeMatMul, com.microsoft.MatMulNBits,
      com.microsoft.QAttention]
    text: >-
      use the float model with trt_fp16_enable, or quantize it statically to symmetric int8 in QDQ
      form, with its biases left as floats
  - operators: [SimplifiedLayerNormalization, com.microsoft.Attention, com.microsoft.BiasGelu,
      com.microsoft.EmbedLayerNormalization, com.microsoft.FastGelu, com.microsoft.FusedConv,
      com.microsoft.FusedMatMul, com.microsoft.Gelu, com.microsoft.MultiHeadAttention,
      com.microsoft.SkipLayerNormalization]
    text: use the model as it was exported, before ONNX Runtime's optimizer fused its operators

# The newest operator set and IR version that each ONNX Runtime loads, from its compatibility
# table; 1.16 and 1.26 were measured. With no package at hand, a TensorRT release is judged under
# the newest ONNX Runtime that has a `tensorrt` no newer than it.
runtimes:
  "1.12": {opset: 17, ir: 8, tensorrt: "8.4"}
  "1.14": {opset: 18, ir: 8}
  "1.15": {opset: 19, ir: 9}
  "1.16": {opset: 19, ir: 9, tensorrt: "8.5"}
  "1.17": {opset: 20, ir: 9}
  "1.18": {opset: 21, ir: 10}
  "1.21": {opset: 22, ir: 10, tensorrt: "8.6"}
  "1.23": {opset: 23, ir: 11}
  "1.24": {opset: 24, ir: 13}
  "1.26": {opset: 26, ir: 13}
  "1.30": {opset: 26, ir: 13, tensorrt: "10.0"}

# The options of the TensorRT provider, from the library in Microsoft's wheel of 1.30.0.
options:
  device_id: number
  has_user_compute_stream: text
  user_compute_stream: text
  trt_auxiliary_streams: number
  trt_bf16_enable: switch
  trt_build_heuristics_enable: switch
  trt_builder_optimization_level: number
  trt_context_memory_sharing_enable: switch
  trt_cuda_graph_enable: switch
  trt_detailed_build_log: switch
  trt_dla_core: number
  trt_dla_enable: switch
  trt_dump_ep_context_model: switch
  trt_dump_subgraphs: switch
  trt_engine_cache_enable: switch
  trt_engine_cache_path: text
  trt_engine_cache_prefix: text
  trt_engine_decryption_enable: switch
  trt_engine_decryption_lib_path: text
  trt_engine_hw_compatible: switch
  trt_ep_context_embed_mode: number
  trt_ep_context_file_path: text
  trt_external_data_bytestream: text
  trt_external_data_bytestream_size: number
  trt_extra_plugin_lib_paths: text
  trt_force_sequential_engine_build: switch
  trt_force_timing_cache: switch
  trt_fp16_enable: switch
  trt_int8_calibration_table_name: text
  trt_int8_enable: switch
  trt_int8_use_native_calibration_table: switch
  trt_layer_norm_fp32_fallback: switch
  trt_load_user_initializer: switch
  trt_max_partition_iterations: number
  trt_max_workspace_size: number
  trt_min_subgraph_size: number
  trt_onnx_bytestream: text
  trt_onnx_bytestream_size: number
  trt_onnx_model_folder_path: text
  trt_op_types_to_exclude: text
  trt_preview_features: text
  trt_profile_max_shapes: text
  trt_profile_min_shapes: text
  trt_profile_opt_shapes: text
  trt_sparsity_enable: switch
  trt_tactic_sources: text
  trt_timing_cache_enable: switch
  trt_timing_cache_path: text
  trt_weight_stripped_engine_enable: switch

# The first ONNX Runtime with each of the options that `--save-options` may add.
option_since:
  trt_layer_norm_fp32_fallback: "1.14"
  trt_profile_min_shapes: "1.15"
  trt_timing_cache_enable: "1.15"
  trt_dump_ep_context_model: "1.17"
  trt_ep_context_file_path: "1.17"
  trt_timing_cache_path: "1.17"  # measured: before it, that cache lies in the engines' folder

# ONNX Runtime has no kernel for these, so it puts their definitions in their place.
expanded: [Bernoulli, CastLike, CenterCropPad, GroupNormalization, HardSwish, Mish,
  NegativeLogLikelihoodLoss, SoftmaxCrossEntropyLoss, Swish]

# ONNX Runtime 1.30's own operators by domain, from its schemas. The first output of those under
# `same_shape` has the shape of their first input.
same_shape:
  ai.onnx: [Affine, GroupNormalization, ImageScaler, LayerNormalization,
    MeanVarianceNormalization, ParametricSoftplus, Scale, ScaledTanh, SimplifiedLayerNormalization, ThresholdedRelu]
  com.microsoft: [
    BiasAdd, BiasDropout, BiasGelu, BiasSoftmax, FastGelu, Gelu, GroupNorm, Inverse, QuickGelu,
    RotaryEmbedding, SkipGroupNorm, SkipLayerNormalization, SkipSimplifiedLayerNormalization,
    Trilu]
other_shape:
  ai.onnx: [Crop, DisentangledAttention_TRT, DynamicSlice, EfficientNMS_TRT, GRUUnit,
    GivenTensorFill, MultilevelCropAndResize_TRT, PyramidROIAlign_TRT]
  com.microsoft: [
    Attention, AttnLSTM, BeamSearch, BiasSplitGelu, BifurcationDetector, BitmaskBiasDropout,
    BitmaskDropout, CDist, CausalConvWithState, ComplexMul, ComplexMulConj,
    ConvTransposeWithDynamicPads, CropAndResize, DecoderAttention,
    DecoderMaskedMultiHeadAttention, DecoderMaskedSelfAttention, DequantizeBFP, DequantizeLinear,
    DequantizeWithOrder, DynamicQuantizeLSTM, DynamicQuantizeMatMul, DynamicTimeWarping,
    EPContext, EmbedLayerNormalization, EngramGate, ExpandDims, FusedConv, FusedGemm, FusedMatMul,
    FusedMatMulActivation, GatedAdd, GatedDeltaNet, GatedRMSNorm, GatedRelativePositionBias,
    GatherBlockQuantized, GatherND, GemmFastGelu, GemmFloat8, GemmaRotaryEmbedding, GreedySearch,
    GridSample, GroupQueryAttention, Irfft, IsAllFinite, LinearAttention, LinearAttentionGate,
    LongformerAttention, MRotaryEmbedding, MatMulBlockQuantizedFp4Weight,
    MatMulBlockQuantizedFp8Weight, MatMulBnb4, MatMulFpQ4, MatMulInteger16, MatMulIntegerToFloat,
    MatMulNBits, MatMulNBitsMlp, MatMulNBitsQkv, MaxpoolWithMask, MoE, MulInteger,
    MultiHeadAttention, MurmurHash3, NGramHashMapping, NGramRepeatBlock, NhwcConv, NhwcFusedConv,
    NhwcMaxPool, PackedAttention, PackedMultiHeadAttention, Pad, PagedAttention, QAttention,
    QEmbedLayerNormalization, QGemm, QLinearAdd, QLinearAveragePool, QLinearConcat, QLinearConv,
    QLinearGlobalAveragePool, QLinearLeakyRelu, QLinearMul, QLinearReduceMean, QLinearSigmoid,
    QLinearSoftmax, QLinearWhere, QMoE, QOrderedAttention, QOrderedGelu,
    QOrderedLayerNormalization, QOrderedLongformerAttention, QOrderedMatMul, QuantizeBFP,
    QuantizeLinear, QuantizeWithOrder, Range, ReduceSumInteger, RelativePositionBias,
    RemovePadding, RestorePadding, Rfft, SampleOp, Sampling, Snpe, SparseAttention,
    SparseToDenseMatMul, Tokenizer, TorchEmbedding, TransposeMatMul, UnfoldTensor, Unique,
    VarlenCausalConvWithState, WhisperBeamSearch, WordConvEmbedding]
  com.microsoft.nchwc: [AveragePool, Conv, GlobalAveragePool, GlobalMaxPool, MaxPool, ReorderInput,
    ReorderOutput, Upsample]
