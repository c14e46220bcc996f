// A layer of routed experts: out[token] is the sum over its slots of weight *
// down(up(input[token])).
typedef struct {
    // As they were tuned. `up` has a_rows=token and `down` has out_rows=pair, and the rows between
    // them are sorted or by pair. If neither has a `weight`, the sum applies it.
    gfxtune_grouped_gemm up, down;
    int input_dtype;     // up's dtype, or its `out` if that dtype has 8 bits or fewer
    int weight_dtype;    // of the router's weights: f32, f16 or bf16
    int has_long_ids;    // they are int64_t, and not int32_t
    int64_t first_group; // the id of this rank's first group. Ids of no group here add nothing
} gfxtune_experts;

typedef struct {
    const void *input;         // [m, up.k]
    const void *ids, *weights; // [m, top_k]. A token's ids differ
    void *out;                 // [m, down.n]
    // B, its scales and the epilogue's operands. The layer makes the rest, A's scales included.
    // Only a single scale for A is read from `d0`, unless that is NULL.
    gfxtune_grouped_gemm_buffers up, down;
} gfxtune_experts_buffers;

// The workspace holds the routing and all that lies between the input and the output.
gfxtune_status gfxtune_experts_workspace(const gfxtune_bundle *bundle, const gfxtune_experts *layer,
                                         size_t *bytes);
// The host never reads the routing, so one recorded graph serves any.
gfxtune_status gfxtune_run_experts(const gfxtune_bundle *bundle, const gfxtune_experts *layer,
                                   const gfxtune_experts_buffers *buffers, void *workspace,
                                   size_t workspace_bytes, void *stream);
