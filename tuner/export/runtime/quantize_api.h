// Rows of activations, to be turned into the A of a quantized product. Both are packed.
typedef struct {
    int64_t rows, k;
    int input_dtype;  // f32, f16 or bf16
    int dtype;        // f8, bf8, i8 or f4
    int64_t block[2]; // as a_block. {1, k} gives a scale for each row, and none one for all
    int scale_dtype, scale_layout; // as a_scale_dtype and a_scale_layout
    int is_static;                 // with no block: the scale is read, and not found
} gfxtune_quantization;

enum { GFXTUNE_QUANTIZE_WORKSPACE = 1024 };

// A scale is its block's largest magnitude over the largest code, and e8m0 rounds it up. Only
// finding one scale for all needs a workspace, of GFXTUNE_QUANTIZE_WORKSPACE bytes.
gfxtune_status gfxtune_quantize(const gfxtune_bundle *bundle, const gfxtune_quantization *how,
                                const void *input, void *codes, void *scales, void *workspace,
                                size_t workspace_bytes, void *stream);
