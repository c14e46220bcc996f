#include "export/codegen/torch_table.h"

#include "base/quote.h"
#include "export/runtime/find.h"
#include "export/survey/signature.h"

#include <inttypes.h>
#include <math.h>

// PyTorch runs the library's own pick, which is not always its best. NaN if no library was timed.
static double vendor_time_us(const Survey *survey, const Tuned *tuned) {
    double least_us = NAN;
    for (const Result *r = tuned->results; r < tuned->results + tuned->result_count; r++) {
        const char *provider = survey->kernels[r->kernel].stored.provider;
        if (r->timing.status == STATUS_OK && !equal(provider, "gfxtune") &&
            !equal(provider, "user"))
            least_us = fmin(least_us, r->timing.time_us);
    }
    return tuned->winner.default_time_us > 0 ? tuned->winner.default_time_us : least_us;
}

static bool add_rival(Text *out, const Survey *survey, int device, const Tuned *tuned) {
    double vendor_us = tuned->best ? vendor_time_us(survey, tuned) : NAN;
    if (!isnormal(vendor_us / tuned->best_us))
        return false;
    gfxtune_scope s;
    int64_t work[GFXTUNE_FEATURES];
    problem_key(&tuned->problem, device, &s);
    problem_work(&tuned->problem, work);
    text_printf(out,
                "    {&gfxtune_%s_table, %d, UINT64_C(%#" PRIx64 "), UINT64_C(%#" PRIx64
                "), %.6g, %.6g, {",
                tuned->problem.op->name, device, tuned->signature,
                gfxtune_hash(s.key, s.key_length), tuned->best_us, vendor_us);
    for (int i = 0; i < GFXTUNE_FEATURES; i++)
        text_printf(out, "%s%" PRId64, i ? ", " : "", work[i]);
    text_add(out, "}},\n");
    return true;
}

static void add_layout(Text *out, const Op *op) {
    text_printf(out, "\nDEFINE_JUDGE(%s)\nconst size_t gfxtune_torch_%s_offsets[] = {\n", op->name,
                op->name);
    for (const Field *field = op->fields; field->name; field++)
        text_printf(out, "    offsetof(gfxtune_%s, %s),\n", op->name, field->name);
    text_printf(out, "    sizeof(gfxtune_%s)\n};\n", op->name);
}

size_t torch_table_facts(const Catalog *catalog, Text *out) {
    size_t count = 0;
    text_add(out, "// Written by `gfxtune export`; do not edit.\nconst Rival rivals[] = {\n");
    for (size_t i = 0; i < catalog->surveys.count; i++)
        FOR_EACH_TUNED (tuned, &catalog->surveys.items[i])
            count += add_rival(out, &catalog->surveys.items[i], (int)i, tuned);
    text_add(out, "    {NULL}\n};\n");
    for (size_t i = 0; op_at(i); i++)
        add_layout(out, op_at(i));
    return count;
}

static void describe_field(Text *out, const Field *field) {
    static const char *const kinds[] = {[FIELD_INTEGER] = "integer", [FIELD_REAL] = "real",
                                        [FIELD_WORD] = "word",       [FIELD_BOOLEAN] = "boolean",
                                        [FIELD_AXES] = "axes",       [FIELD_EPILOGUE] = "text"};
    text_printf(out, "\"%s\": {\"kind\": \"%s\", \"most_axes\": %d, \"words\": {", field->name,
                kinds[field->kind], field->most_axes);
    for (const Word *word = field->words; word && word->name; word++)
        text_printf(out, "%s\"%s\": %d", word == field->words ? "" : ", ", word->name,
                    word->number);
    text_add(out, "}}");
}

static void describe_operation(Text *out, const Op *op) {
    text_printf(out, "  \"%s\": {\"fields\": {", op->name);
    for (const Field *field = op->fields; field->name; field++) {
        text_add(out, field == op->fields ? "\n    " : ",\n    ");
        describe_field(out, field);
    }
    text_add(out, "},\n   \"tensors\": {");
    for (const TensorRow *row = op->table->tensors; row->name; row++) {
        const char *input = row->used || row->operand ? "optional" : "required";
        text_printf(out, "%s\"%s\": \"%s\"", row == op->table->tensors ? "" : ", ", row->name,
                    row->role == TENSOR_OUTPUT ? "output" : input);
    }
    text_add(out, "}}");
}

void torch_table_description(const Catalog *catalog, const char *name, Text *out) {
    text_printf(out, "{\"name\": \"%s\", \"version\": \"" GFXTUNE_VERSION "\",\n \"operations\": {",
                name);
    for (size_t i = 0; op_at(i); i++) {
        text_add(out, i ? ",\n" : "\n");
        describe_operation(out, op_at(i));
    }
    const char *separator = "\n  ";
    text_add(out, "},\n \"tuned\": [");
    for (size_t i = 0; i < catalog->surveys.count; i++) {
        FOR_EACH_TUNED (tuned, &catalog->surveys.items[i]) {
            if (!tuned->best)
                continue;
            text_add(out, separator);
            quote_json(out, tuned->winner.problem);
            separator = ",\n  ";
        }
    }
    text_add(out, "]}\n");
}
