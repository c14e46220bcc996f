#include "export/codegen/packer.h"

#include "base/memory.h"
#include "export/codegen/c_expr.h"
#include "export/codegen/header.h"

#include <assert.h>

extern const char *const embedded_packing_h[], *const embedded_pack_weights_h[];

#define SIZER                                                                                      \
    "size_t gfxtune_%s_scale_bytes(const gfxtune_bundle *bundle, const gfxtune_%s *problem)"
#define PACKER                                                                                     \
    "gfxtune_status gfxtune_pack_%s(const gfxtune_bundle *bundle, const gfxtune_%s *problem,\n   " \
    " const gfxtune_weights *plain, const gfxtune_packed_weights *packed)"

// The members of a gfxtune_weights_shape.
static const char *const shape_members[] = {
    "b_packing", "b_bits",        "n",          "k", "ldb", "b_sets", "stride_b", "b_block_count",
    "b_block_k", "b_scale_dtype", "zero_points"};

void add_packing_runtime(Text *out) {
    text_add(out, "\n#define GFXTUNE_INLINE static inline");
    add_runtime(out, embedded_packing_h[0]);
    add_runtime(out, embedded_pack_weights_h[0]);
}

void declare_packer(Text *out, const Op *op) {
    if (op_field(op, "b_packing", NULL) >= 0)
        text_printf(out, SIZER ";\n" PACKER ";\n", op->name, op->name, op->name, op->name);
}

// False if the bundle has no kernel for such a problem, or it is not packed.
static void define_shaper(Text *out, const Op *op) {
    text_printf(
        out,
        "\nstatic int gfxtune_%s_weights(const gfxtune_bundle *bundle, const gfxtune_%s *problem,\n"
        "    gfxtune_weights_shape *w) {\n"
        "    gfxtune_scope scope, *s = &scope;\n    int64_t work[GFXTUNE_FEATURES];\n"
        "    gfxtune_%s p = *problem;\n    p.m = p.m ? p.m : 1;\n"
        "    gfxtune_%s_read(s, bundle->device, &p);\n"
        "    if (!gfxtune_find_variant(&gfxtune_%s_table, s, work))\n        return 0;\n"
        "    gfxtune_weights_shape shape = {",
        op->name, op->name, op->name, op->name, op->name);
    for (size_t i = 0; i < COUNT_OF(shape_members); i++) {
        Error error;
        Expr *member = expr_parse(shape_members[i], &op->scope, NULL, &error);
        assert(member);
        text_add(out, i ? ", " : "");
        c_value(&(CPrinter){out, op, SIZE_MAX}, member);
        expr_free(member);
    }
    text_add(out, "};\n    *w = shape;\n    return shape.packing != GFXTUNE_NONE;\n}\n");
}

void define_packer(Text *out, const Op *op) {
    const char *name = op->name;
    if (op_field(op, "b_packing", NULL) < 0)
        return;
    define_shaper(out, op);
    text_printf(out,
                "\n" SIZER " {\n    gfxtune_weights_shape w = {0};\n"
                "    if (!bundle || !problem || !gfxtune_%s_weights(bundle, problem, &w))\n        "
                "return 0;\n"
                "    return (size_t)w.sets * gfxtune_scale_set_bytes(&w, (int)w.scale_dtype);\n}\n",
                name, name, name);
    text_printf(
        out,
        "\n" PACKER " {\n    gfxtune_weights_shape w = {0};\n"
        "    if (!bundle || !problem)\n        return GFXTUNE_NULL_POINTER;\n"
        "    if (!gfxtune_%s_weights(bundle, problem, &w))\n        return GFXTUNE_NO_INSTANCE;\n"
        "    return gfxtune_pack_weights(&w, plain, packed);\n}\n",
        name, name, name);
}
