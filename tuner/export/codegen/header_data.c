// One operation's data in the lookup header: its tuned problems, and its variants' choosers.
#include "base/memory.h"
#include "base/number.h"
#include "export/codegen/header.h"
#include "export/runtime/find.h"
#include "export/survey/signature.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    Text keys, solutions, variants;
    uint64_t *hashes; // of each solution's key
    size_t solution_count, variant_count;
    int key_spacing;
} Rows;

static void add_solution(Rows *rows, int device, int instance, const Tuned *tuned) {
    gfxtune_scope s;
    problem_key(&tuned->problem, device, &s);
    for (int i = 0; i < rows->key_spacing; i++)
        text_printf(&rows->keys, "%s%" PRId64 ",", i ? "" : "    ",
                    i < s.key_length ? s.key[i] : 0);
    text_add(&rows->keys, "\n");
    text_printf(&rows->solutions, "    {%d, %d, ", instance, s.key_length);
    text_add_real(&rows->solutions, tuned->winner.time_us);
    text_printf(&rows->solutions, ", %" PRId64 "}, // %s\n", tuned->winner.workspace_bytes,
                tuned->winner.problem);
    *APPEND(rows->hashes, rows->solution_count) = gfxtune_hash(s.key, s.key_length);
}

static void add_lanes(Text *out, const float *lanes) {
    for (int i = 0; i < GFXTUNE_LANES; i++) {
        text_add(out, i ? "," : "{");
        text_printf(out, lanes[i] > 0 && lanes[i] != 1 ? "%.8eF" : "%g", lanes[i]);
    }
    text_add(out, "},\n     ");
}

static void add_models(Text *out, const gfxtune_models *models) {
    const float *shape[] = {models->per_row, models->per_column, models->copies, models->per_unit,
                            models->per_place};
    text_add(out, "    {");
    for (size_t i = 0; i < COUNT_OF(shape); i++)
        add_lanes(out, shape[i]);
    text_add(out, "{");
    for (int i = 0; i < GFXTUNE_TERMS; i++)
        add_lanes(out, models->costs[i]);
    text_add(out, "}},\n");
}

static void add_all_models(Text *out, const gfxtune_models *models, int count, const char *name) {
    text_printf(out, "\nstatic const gfxtune_models %s_models[] = {\n", name);
    for (int i = 0; i <= count / GFXTUNE_LANES; i++)
        add_models(out, &models[i]);
    text_add(out, "};\n");
}

// Each array ends with a spare zero, since C has no empty ones.
static void add_band(Text *out, const gfxtune_band *band, const char *name) {
    text_printf(out, "\nstatic const int16_t %s_places[] = {", name);
    for (int i = 0; i < band->anchors * GFXTUNE_FEATURES; i++)
        text_printf(out, "%s%d,", i % (4 * GFXTUNE_FEATURES) ? "" : "\n    ", band->places[i]);
    text_printf(out, "0\n};\n\nstatic const uint16_t %s_grades[] = {", name);
    int lanes = gfxtune_lanes_for(band->contenders);
    for (int i = 0; i < band->anchors * lanes; i++)
        text_printf(out, "%s%d,", i % lanes ? "" : "\n    ", band->grades[i]);
    text_printf(out, "0\n};\n\nstatic const uint16_t %s_candidates[] = {\n    ", name);
    for (int i = 0; i < band->contenders; i++)
        text_printf(out, "%d,", band->candidates[i]);
    text_add(out, "0\n};\n");
    add_all_models(out, band->models, band->contenders, name);
}

static void add_covers(Text *out, const gfxtune_chooser *chooser, const char *name) {
    text_printf(out, "\nstatic const gfxtune_cover %s_covers[] = {\n", name);
    for (int i = 0; i < chooser->cover_count; i++) {
        const gfxtune_cover *cover = &chooser->covers[i];
        for (int j = 0; j < GFXTUNE_FEATURES; j++)
            text_printf(out, "%s%" PRId64, j ? ", " : "    {{", cover->work[j]);
        text_printf(out, "}, %" PRId64 ", %d, ", cover->fewest_rows, cover->winner);
        text_add_real(out, cover->time_us);
        text_add(out, "},\n");
    }
    text_add(out, "    {{0}, 0, 0, 0}\n};\n");
}

static void add_chooser(Text *out, const Chooser *chooser, const char *variant) {
    Text rows = {0};
    for (int i = 0; i < chooser->band_count; i++) {
        const gfxtune_band *band = &chooser->bands[i];
        char *name = formatted("%s_%d", variant, i);
        add_band(out, band, name);
        text_printf(&rows,
                    "    {INT64_C(%" PRId64
                    "), %d, %d, %s_places, %s_grades, %s_candidates, %s_models},\n",
                    band->most_rows, band->anchors, band->contenders, name, name, name, name);
        free(name);
    }
    text_printf(out, "\nstatic const gfxtune_band %s_bands[] = {\n%s};\n", variant,
                text_string(&rows));
    add_all_models(out, chooser->models, chooser->table.candidates, variant);
    add_covers(out, &chooser->table, variant);
    text_free(&rows);
}

static void add_variant(Text *out, Rows *rows, const Catalog *catalog, int device,
                        const Variant *variant) {
    const Chooser *chooser = &variant->chooser;
    const Tuned *first = variant->problems[0];
    char *name = formatted("gfxtune_%s%zu", first->problem.op->name, rows->variant_count++);
    add_chooser(out, chooser, name);
    text_printf(&rows->variants,
                "    {%d, UINT64_C(%#" PRIx64
                "), %d, {%d, %s_models, %s_bands, %d, %d, %s_covers, %.17g}},\n",
                device, first->signature, catalog_find(catalog, variant, NULL),
                chooser->table.candidates, name, name, chooser->table.is_routed,
                chooser->table.cover_count, name, chooser->table.doubt);
    free(name);
    for (size_t i = 0; i < variant->problem_count; i++) {
        const Tuned *tuned = variant->problems[i];
        const Kernel *winner = &variant->survey->kernels[tuned->best->kernel];
        add_solution(rows, device, catalog_find(catalog, variant, winner), tuned);
    }
}

// Open addressing, at most half full. Gives the mask.
static size_t add_buckets(Text *out, const Op *op, const Rows *rows) {
    size_t size = 2;
    while (size < 2 * rows->solution_count)
        size *= 2;
    size_t *buckets = allocate(size, sizeof *buckets);
    for (size_t i = 0; i < rows->solution_count; i++) {
        uint64_t at = rows->hashes[i];
        while (buckets[at % size])
            at++;
        buckets[at % size] = i + 1;
    }
    text_printf(out, "\nstatic const int32_t gfxtune_%s_buckets[] = {", op->name);
    for (size_t i = 0; i < size; i++)
        text_printf(out, "%s%zu,", i % 32 ? "" : "\n    ", buckets[i]);
    text_add(out, "\n};\n");
    free(buckets);
    return size - 1;
}

// Gives the rest of the table's members.
static char *add_arrays(Text *out, const Op *op, const Rows *rows) {
    const char *name = op->name;
    if (!rows->solution_count)
        return duplicate("NULL, NULL, 0, NULL, NULL, 0, NULL, 0");
    text_printf(out, "\nstatic const int64_t gfxtune_%s_keys[] = {\n%s};\n", name, rows->keys.data);
    text_printf(out, "\nstatic const gfxtune_solution gfxtune_%s_solutions[] = {\n%s};\n", name,
                rows->solutions.data);
    text_printf(out, "\nstatic const gfxtune_variant gfxtune_%s_variants[] = {\n%s};\n", name,
                rows->variants.data);
    return formatted("gfxtune_%s_derive, gfxtune_%s_keys, %d, gfxtune_%s_solutions,\n"
                     "    gfxtune_%s_buckets, %zu, gfxtune_%s_variants, %zu",
                     name, name, rows->key_spacing, name, name, add_buckets(out, op, rows), name,
                     rows->variant_count);
}

static int longest_key(const Catalog *catalog, const Op *op) {
    int longest = 0;
    for (size_t device = 0; device < catalog->surveys.count; device++) {
        FOR_EACH_TUNED (tuned, &catalog->surveys.items[device]) {
            gfxtune_scope s = {.key_length = 0};
            if (tuned->problem.op == op)
                problem_key(&tuned->problem, 0, &s);
            longest = s.key_length > longest ? s.key_length : longest;
        }
    }
    return longest;
}

void header_add_table(Text *out, const Catalog *catalog, const Op *op, int64_t most_workspace) {
    Rows rows = {.key_spacing = longest_key(catalog, op)};
    for (size_t device = 0; device < catalog->surveys.count; device++) {
        const Variants *variants = &catalog->variants[device];
        for (size_t i = 0; i < variants->count; i++)
            if (variants->items[i].problems[0]->problem.op == op)
                add_variant(out, &rows, catalog, (int)device, &variants->items[i]);
    }
    char *members = add_arrays(out, op, &rows);
    text_printf(out,
                "\nstatic const gfxtune_table gfxtune_%s_table = {\n"
                "    gfxtune_devices, GFXTUNE_DEVICE_COUNT, gfxtune_instances, INT64_C(%" PRId64
                "), %d,\n    %s\n};\n",
                op->name, most_workspace, op->slots[op_field(op, "align", NULL)], members);
    free(members);
    text_free(&rows.keys);
    text_free(&rows.solutions);
    text_free(&rows.variants);
    free(rows.hashes);
}
