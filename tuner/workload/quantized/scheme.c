// The schemes that have names, and the fields of a problem that state a scheme.
#include "workload/quantized/scheme.h"

#include <inttypes.h>

// The first name is ours, and the others are ModelOpt's or a quant_method. The 4-bit floats keep
// their activations wide, as servers do on every GPU that has no NVFP4 instruction.
static const struct {
    const char *names;
    Scheme scheme;
} named[] = {
    {"none"},
    {"fp8", {{"f8", PER_TENSOR}, {"f8", PER_TENSOR}}},
    {"fp8_channel fp8_per_channel_per_token fbgemm_fp8", {{"f8", PER_ROW}, {"f8", PER_ROW}}},
    {"fp8_block fp8_pb_wo", {{"f8", NO_SCALE, 1, 128}, {"f8", NO_SCALE, 128, 128}}},
    {"int8 w8a8_int8", {{"i8", PER_ROW}, {"i8", PER_ROW}}},
    {"mxfp8", {{"f8", NO_SCALE, 1, 32}, {"f8", NO_SCALE, 1, 32}}},
    {"mxfp4 w4a16_mxfp4", {.weights = {"f4", NO_SCALE, 1, 32}}},
    {"nvfp4 w4a16_nvfp4", {.weights = {"f4", PER_TENSOR, 1, 16}}},
    {"int4 w4a16_awq", {.weights = {"i4", NO_SCALE, 1, 128}}},
};

Scheme scheme_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (listed_loosely(name, named[i].names))
            return named[i].scheme;
    Scheme unknown = {0};
    snprintf(unknown.obstacle, sizeof unknown.obstacle, "weights quantized with '%.60s'", name);
    return unknown;
}

static bool storages_equal(const Storage *one, const Storage *other) {
    return equal(one->type, other->type) && one->scaling == other->scaling &&
           one->block_rows == other->block_rows && one->block_k == other->block_k &&
           one->zero_points == other->zero_points;
}

bool schemes_equal(const Scheme *one, const Scheme *other) {
    return storages_equal(&one->inputs, &other->inputs) &&
           storages_equal(&one->weights, &other->weights) && equal(one->obstacle, other->obstacle);
}

// No checkpoint states the type of its scales; each format has its own.
static const char *scale_type(const Storage *storage, const char *dtype) {
    if (storage->type[0] == 'i')
        return dtype;
    if (storage->block_k == 32)
        return "e8m0";
    return storage->block_k == 16 ? "f8" : "f32";
}

void draft_scheme(ProblemDraft *draft, const Scheme *scheme, const char *dtype, int64_t k,
                  bool has_bias) {
    const Storage *inputs = &scheme->inputs, *weights = &scheme->weights;
    if (scheme->obstacle[0])
        record_decline(draft->record, "%s", scheme->obstacle);
    ScopedText fields = {0};
    if (inputs->type[0])
        text_printf(&fields, " dtype=%s out=%s", inputs->type, dtype);
    if (weights->type[0] && !equal(weights->type, inputs->type))
        text_printf(&fields, " b_dtype=%s", weights->type);
    if (weights->zero_points)
        text_add(&fields, " zero_points=true");
    if (ends_with(weights->type, "4"))
        text_add(&fields, " b_packing=gfxtune");

    // Each expert's weights are a tensor of their own.
    bool is_grouped = draft->problem.op && equal(draft->problem.op->name, "grouped_gemm");
    const char *const shapes[2][2] = {{"scalar", "m"}, {is_grouped ? "group" : "scalar", "n"}};
    int operands = 0;
    for (int i = 0; i < 2; i++) {
        const Storage *storage = i ? weights : inputs;
        if (storage->block_k)
            text_printf(&fields, " %c_block=%" PRId64 "x%" PRId64 " %c_scale_dtype=%s", 'a' + i,
                        storage->block_rows, storage->block_k < 0 ? k : storage->block_k, 'a' + i,
                        scale_type(storage, dtype));
        if (storage->scaling != NO_SCALE) {
            text_printf(&fields, " d%d_dtype=f32 d%d_shape=%s", operands, operands,
                        shapes[i][storage->scaling == PER_ROW]);
            operands++;
        }
    }
    text_printf(&fields, " epilogue=acc%s%s%s", operands > 0 ? "*d0" : "",
                operands > 1 ? "*d1" : "", has_bias ? "+bias" : "");
    draft_fields(draft, fields.data);
}
