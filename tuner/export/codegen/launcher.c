#include "export/codegen/launcher.h"

#include "export/codegen/c_expr.h"
#include "export/codegen/header.h"
#include "export/codegen/packer.h"

#include <string.h>

extern const char *const embedded_bundle_h[], *const embedded_package_cmake[];
extern const char *const embedded_launcher_types_h[], *const embedded_launcher_h[];
extern const char *const embedded_platform_hip_h[], *const embedded_platform_cuda_h[];
extern const char *const embedded_platform_cpu_h[], *const embedded_helper_arguments_h[];
extern const char *const embedded_quantize_api_h[], *const embedded_quantize_h[];
extern const char *const embedded_experts_api_h[], *const embedded_experts_h[];

static void add_signature(Text *out, const Op *op) {
    text_printf(out,
                "\ngfxtune_status gfxtune_run_%s(const gfxtune_bundle *bundle, const gfxtune_%s "
                "*problem,\n    const gfxtune_%s_buffers *buffers, void *workspace, size_t "
                "workspace_bytes, void *stream)",
                op->name, op->name, op->name);
}

static void add_buffers(Text *out, const Op *op) {
    text_add(out, "\n// Those that the problem does not use may be NULL.\ntypedef struct {\n");
    for (const TensorRow *row = op->table->tensors; row->name; row++)
        text_printf(out, "    %svoid *%s;\n", row->role == TENSOR_OUTPUT ? "" : "const ",
                    row->name);
    text_printf(out, "} gfxtune_%s_buffers;\n", op->name);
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
        declare_packer(out, op_at(i));
    }
    add_runtime(out, embedded_quantize_api_h[0]);
    add_runtime(out, embedded_experts_api_h[0]);
    text_add(out, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

static void add_sources(Text *out, const Op *op) {
    static const char *const origins[] = {[FROM_TENSOR] = "TENSOR",
                                          [FROM_WORKSPACE] = "WORKSPACE",
                                          [FROM_SLOT] = "SLOT",
                                          [FROM_DEFINITION] = "DERIVED"};
    text_add(out, "    static const gfxtune_source sources[] = {\n");
    for (const ArgumentSource *each = op->arguments; each < op->arguments + op->argument_count;
         each++)
        text_printf(out, "        {GFXTUNE_FROM_%s, %d}, // %s\n", origins[each->from], each->index,
                    each->name);
    text_add(out, "    };\n");
}

// Only the table knows which operands an epilogue reads, so gfxtune_run checks those.
static void add_pointer_checks(Text *out, const Op *op) {
    for (int i = 0; i < op->tensor_count; i++) {
        if (op->table->tensors[i].operand)
            continue;
        text_printf(out, "    if (!buffers->%s", op->table->tensors[i].name);
        if (op->tensor_uses[i]) {
            text_add(out, " && ");
            c_truth(&(CPrinter){out, op}, op->tensor_uses[i]);
        }
        text_add(out, ")\n        return GFXTUNE_NULL_POINTER;\n");
    }
}

static void add_runner(Text *out, const Op *op) {
    add_signature(out, op);
    text_add(out, " {\n");
    add_sources(out, op);
    text_add(out, "    if (!bundle || !problem || !buffers)\n        return GFXTUNE_NULL_POINTER;\n"
                  "    const void *tensors[] = {");
    for (int i = 0; i < op->tensor_count; i++)
        text_printf(out, "%sbuffers->%s", i ? ", " : "", op->table->tensors[i].name);
    text_printf(
        out,
        "};\n    gfxtune_call call = {&gfxtune_%s_table, sources, sizeof sources / sizeof "
        "sources[0],\n        tensors, %d, buffers->out, workspace, workspace_bytes, "
        "stream};\n"
        "    gfxtune_%s p = *problem;\n    p.align = gfxtune_alignment(&call, p.align);\n"
        "    gfxtune_scope scope, *s = &scope;\n    gfxtune_%s_read(s, bundle->device, &p);\n",
        op->name, op->tensor_count, op->name, op->name);
    add_pointer_checks(out, op);
    text_add(out, "    return gfxtune_run(bundle, &call, s);\n}\n");
}

// Gives a problem with the defaults of its sizes and words filled in.
static void add_settler(Text *out, const Op *op) {
    text_printf(
        out,
        "\nstatic gfxtune_%s gfxtune_%s_settled(const gfxtune_%s *problem) {\n"
        "    gfxtune_%s p = *problem;\n    gfxtune_scope s;\n    gfxtune_%s_read(&s, 0, &p);\n",
        op->name, op->name, op->name, op->name, op->name);
    for (int i = 0; i < op->field_count; i++)
        if (op->fields[i].kind == FIELD_INTEGER || op->fields[i].kind == FIELD_WORD)
            text_printf(out, "    p.%s = %ss.slots[%d];\n", op->fields[i].name,
                        op->fields[i].kind == FIELD_WORD ? "(int)" : "", op->slots[i]);
    text_add(out, "    return p;\n}\n");
}

void launcher_source(Text *out) {
    text_printf(out,
                "%s\n#if defined(GFXTUNE_BUNDLE_HIP)\n%s\n#elif defined(GFXTUNE_BUNDLE_CUDA)\n%s\n"
                "#else\n%s#endif\n\n%s",
                embedded_launcher_types_h[0], embedded_platform_hip_h[0],
                embedded_platform_cuda_h[0], embedded_platform_cpu_h[0], embedded_launcher_h[0]);
    add_packing_runtime(out);
    for (size_t i = 0; op_at(i); i++) {
        add_runner(out, op_at(i));
        define_packer(out, op_at(i));
    }
    add_runtime(out, embedded_helper_arguments_h[0]);
    add_runtime(out, embedded_quantize_h[0]);
    add_settler(out, op_find("grouped_gemm", &(Error){0}));
    add_runtime(out, embedded_experts_h[0]);
}

void launcher_package(Text *out) {
    text_add(out, embedded_package_cmake[0]);
}
