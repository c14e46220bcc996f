#include "export/codegen/launcher.h"

#include "export/codegen/c_expr.h"
#include "export/codegen/header.h"

#include <string.h>

extern const char *const embedded_bundle_h[], *const embedded_launcher_types_h[],
                                                  *const embedded_launcher_h[],
                                                      *const embedded_platform_cpu_h[],
                                                          *const embedded_platform_hip_h[],
                                                              *const embedded_platform_cuda_h[],
                                                                  *const embedded_package_cmake[];

static void add_signature(Text *out, const Op *op) {
    text_printf(out,
                "\ngfxtune_status gfxtune_run_%s(const gfxtune_bundle *bundle, const gfxtune_%s "
                "*problem,\n    const gfxtune_%s_buffers *buffers, void *workspace, size_t "
                "workspace_bytes, void *stream)",
                op->name, op->name, op->name);
}

// The outputs stand between `out` and the workspace.
static void add_buffers(Text *out, const Op *op) {
    Strings tensors = {0};
    op_tensor_names(op, &tensors);
    text_add(out, "\n// Those that the problem does not use may be NULL.\ntypedef struct {\n");
    bool is_output = false;
    size_t next = 0;
    for (const char *const *name = op->table->arguments; next < tensors.count; name++) {
        is_output = equal(*name, "out") || (is_output && !equal(*name, "workspace"));
        if (equal(*name, tensors.items[next]))
            text_printf(out, "    %svoid *%s;\n", is_output ? "" : "const ", tensors.items[next++]);
    }
    text_printf(out, "} gfxtune_%s_buffers;\n", op->name);
    strings_free(&tensors);
}

void launcher_header(Text *out) {
    const char *text = embedded_bundle_h[0], *body = strstr(text, "\ntypedef");
    text_add(out, "#ifndef GFXTUNE_BUNDLE_H\n#define GFXTUNE_BUNDLE_H\n\n");
    text_add_bytes(out, text, (size_t)(body - text));
    text_printf(out, "\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n%s", body);
    for (size_t i = 0; op_at(i); i++) {
        add_buffers(out, op_at(i));
        add_signature(out, op_at(i));
        text_add(out, ";\n");
    }
    text_add(out, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

static void add_source(Text *out, const char *from, int index, const char *name) {
    text_printf(out, "        {GFXTUNE_FROM_%s, %d}, // %s\n", from, index, name);
}

static void add_sources(Text *out, const Op *op, const Strings *tensors) {
    text_add(out, "    static const gfxtune_source sources[] = {\n");
    size_t next = 0;
    for (const char *const *name = op->table->arguments; *name; name++) {
        int field = op_field(op, *name, NULL);
        if (next < tensors->count && equal(*name, tensors->items[next]))
            add_source(out, "TENSOR", (int)next++, *name);
        else if (equal(*name, "workspace"))
            add_source(out, "WORKSPACE", 0, *name);
        else if (field < 0)
            add_source(out, "DERIVED", derived_place(op, scope_find(&op->scope, *name)), *name);
        else
            for (int slot = op->slots[field]; slot < op->slots[field + 1]; slot++)
                add_source(out, "SLOT", slot, *name);
    }
    text_add(out, "    };\n");
}

static void add_runner(Text *out, const Op *op) {
    Strings tensors = {0};
    op_tensor_names(op, &tensors);
    add_signature(out, op);
    text_add(out, " {\n");
    add_sources(out, op, &tensors);
    text_add(out, "    if (!bundle || !problem || !buffers)\n        return GFXTUNE_NULL_POINTER;\n"
                  "    const void *tensors[] = {");
    for (size_t i = 0; i < tensors.count; i++)
        text_printf(out, "%sbuffers->%s", i ? ", " : "", tensors.items[i]);
    text_printf(out,
                "};\n    gfxtune_call call = {&gfxtune_%s_table, sources, sizeof sources / sizeof "
                "sources[0],\n        tensors, %zu, buffers->out, workspace, workspace_bytes, "
                "stream};\n"
                "    gfxtune_%s p = *problem;\n    p.align = gfxtune_alignment(&call, p.align);\n"
                "    gfxtune_scope s;\n    gfxtune_%s_read(&s, bundle->device, &p);\n",
                op->name, tensors.count, op->name, op->name);
    int beta = op_field(op, "beta", NULL);
    if (beta >= 0)
        text_printf(out,
                    "    if (s.slots[%d] && !buffers->c)\n        return GFXTUNE_NULL_POINTER;\n",
                    op->slots[beta]);
    text_add(out, "    return gfxtune_run(bundle, &call, &s);\n}\n");
    strings_free(&tensors);
}

void launcher_source(Text *out) {
    text_printf(out,
                "%s\n#if defined(GFXTUNE_BUNDLE_HIP)\n%s\n#elif defined(GFXTUNE_BUNDLE_CUDA)\n%s\n"
                "#else\n%s#endif\n\n%s",
                embedded_launcher_types_h[0], embedded_platform_hip_h[0],
                embedded_platform_cuda_h[0], embedded_platform_cpu_h[0], embedded_launcher_h[0]);
    for (size_t i = 0; op_at(i); i++)
        add_runner(out, op_at(i));
}

void launcher_package(Text *out) {
    text_add(out, embedded_package_cmake[0]);
}
