// The lookup header: one file of C99 that is also C++.
#include "export/header.h"

#include "backend/arch.h"
#include "base/memory.h"
#include "base/quote.h"

#include <inttypes.h>
#include <stdlib.h>

// Generated from the .inc files here.
extern const char *const header_parts[];
enum { PART_COMMON, PART_DEVICES };

static void add_words(Text *out) {
    Strings defined = {0};
    for (size_t i = 0; op_at(i); i++) {
        const Scope *scope = &op_at(i)->scope;
        for (size_t j = 0; j < scope->count; j++) {
            const Symbol *word = scope->symbols[j];
            if (word->kind != SYMBOL_CONSTANT || strings_contain(&defined, word->name))
                continue;
            strings_add(&defined, word->name);
            text_add(out, "#define GFXTUNE_");
            text_add_capitals(out, word->name);
            text_printf(out, " %" PRId64 "\n", word->value);
        }
    }
    strings_free(&defined);
}

static bool same_device(const Winner *a, const Winner *b) {
    return equal(a->arch, b->arch) && a->cu_count == b->cu_count &&
           equal(a->device_name, b->device_name);
}

static void add_devices(Text *out, HeaderRow *rows, size_t count) {
    int devices = 0;
    text_add(out, "\nstatic const gfxtune_device_row gfxtune_devices[] = {\n");
    for (size_t i = 0; i < count; i++) {
        const Winner *winner = rows[i].winner;
        if (i == 0 || !same_device(winner, rows[i - 1].winner)) {
            const Arch *arch = arch_find(winner->arch);
            text_add(out, "    {");
            quote_c(out, winner->arch);
            text_printf(out, ", %" PRId64 ", %" PRId64 ", ", winner->cu_count,
                        arch && arch->counts_cu_pairs ? winner->cu_count / 2 : winner->cu_count);
            quote_c(out, winner->device_name);
            text_add(out, "},\n");
            devices++;
        }
        rows[i].device = devices - 1;
    }
    text_printf(out, "};\n#define GFXTUNE_DEVICE_COUNT %d\n", devices);
}

static void add_instances(Text *out, HeaderRow *rows, size_t count) {
    const Winner **distinct = (const Winner **)allocate(count, sizeof *distinct);
    int distinct_count = 0;
    text_add(out, "\nstatic const char *const gfxtune_instances[][2] = {\n");
    for (size_t i = 0; i < count; i++) {
        const Winner *winner = rows[i].winner;
        int place = 0;
        while (place < distinct_count && !(equal(distinct[place]->instance, winner->instance) &&
                                           equal(distinct[place]->provider, winner->provider)))
            place++;
        rows[i].instance = place;
        if (place < distinct_count)
            continue;
        distinct[distinct_count++] = winner;
        text_add(out, "    {");
        quote_c(out, winner->provider);
        text_add(out, ", ");
        quote_c(out, winner->instance);
        text_add(out, "},\n");
    }
    text_add(out, "};\n\n");
    free((void *)distinct);
}

static bool write_winners(const ExportRequest *request, const Winners *winners, Error *error) {
    HeaderRow *rows = allocate(winners->count, sizeof *rows);
    for (size_t i = 0; i < winners->count; i++)
        rows[i].winner = &winners->items[i];
    Text out = {0};
    text_add(&out,
             "/* The fastest verified solutions, written by `gfxtune export`. Do not edit. */\n"
             "#ifndef GFXTUNE_TABLE_H\n#define GFXTUNE_TABLE_H\n\n");
    text_printf(&out, "%s\n", header_parts[PART_COMMON]);
    add_words(&out);
    add_devices(&out, rows, winners->count);
    add_instances(&out, rows, winners->count);
    text_add(&out, header_parts[PART_DEVICES]);
    bool ok = true;
    for (size_t i = 0; ok && op_at(i); i++)
        ok = header_add_op(&out, op_at(i), rows, winners->count, error);
    text_add(&out, "\n#endif\n");
    ok = ok && export_bytes(request, out.data, out.length, error);
    text_free(&out);
    free(rows);
    return ok;
}

static bool write_header(const ExportRequest *request, Error *error) {
    Winners winners = {0};
    bool ok = export_winners(request, &winners, error) && write_winners(request, &winners, error);
    winners_free(&winners);
    return ok;
}

const Exporter header_exporter = {"header", write_header};
