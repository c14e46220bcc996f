// The hipBLASLt rows of the table that AITER_CONFIG_GEMM_BF16 names. It is read by column name.
#include "base/memory.h"
#include "base/number.h"
#include "base/progress.h"
#include "export/vendor/vendor_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char all_columns[] =
    "gfx,cu_num,M,N,K,bias,dtype,outdtype,scaleAB,bpreshuffle,libtype,"
    "solidx,splitK,us,kernelName,err_ratio,tflops,bw";
enum { KEY_COLUMNS = 10 }; // the first

// A base may have fewer columns or more, and our rows then take its shape.
static Strings ours, columns;

// `cells` are under `names`. A column that the table lacks is no part of the key.
static char *key_of(const Strings *cells, const Strings *names) {
    Text key = {0};
    for (size_t i = 0; i < KEY_COLUMNS; i++) {
        if (strings_contain(&columns, ours.items[i]))
            key_add_cell(&key, cells->items[cell_index(names, ours.items[i])]);
        text_add(&key, ",");
    }
    return text_take(&key);
}

static bool read_header(const Strings *names, Error *error) {
    static const char *const needed[] = {"M", "N", "K", "dtype", "libtype", "solidx"};
    bool is_first = columns.count == 0;
    for (size_t i = 0; i < names->count; i++)
        if (is_first)
            strings_add(&columns, names->items[i]);
        else if (names->count != columns.count || !equal(names->items[i], columns.items[i]))
            return fail(error, EXIT_USAGE, "the columns are not those of the first base");
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (!strings_contain(&columns, needed[i]))
            return fail(error, EXIT_USAGE,
                        "this is not the header of AITER's tuned table: it lacks "
                        "the column %s",
                        needed[i]);
    return true;
}

static char *instance_of(const Strings *cells) {
    const char *index = cells->items[cell_index(&columns, "solidx")];
    if (!equal(cells->items[cell_index(&columns, "libtype")], "hipblaslt"))
        return NULL;
    return equal(index, "-1") ? duplicate("") : formatted("hipblaslt.%s", index);
}

static bool read_line(VendorTable *table, const char *line, const Strings *cells, Error *error) {
    if (table->starts_base)
        return read_header(cells, error);
    // Only a kernel's name, which is quoted and comes after all that we read, may hold commas.
    if (cells->count < columns.count || (cells->count > columns.count && !strchr(line, '"')))
        return fail(error, EXIT_USAGE, "there are %zu cells for %zu columns", cells->count,
                    columns.count);
    vendor_table_add_base_row(table, key_of(cells, &columns), line, instance_of(cells));
    return true;
}

static bool begin(VendorTable *table, Error *error) {
    (void)error;
    if (!table->request->bases.count)
        note("gfxtune: warning: AITER_CONFIG_GEMM_BF16 replaces the tables that AITER ships. To "
             "keep "
             "their rows, give --base for each *bf16_tuned_gemm*.csv under aiter/configs");
    if (!columns.count)
        strings_add_split(&columns, all_columns, ',');
    for (size_t i = 0; i < columns.count; i++)
        text_printf(&table->out, "%s%s", columns.items[i], i + 1 < columns.count ? "," : "\n");
    return true;
}

static const char *python_truth(bool value) {
    return value ? "True" : "False";
}

// The table is row-major, so its M is BLAS's n.
static void write_key_cells(Text *row, const Final *final, const BlasKey *call) {
    text_printf(row,
                "%s,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%s,torch.%s,torch.%s,%s,False",
                final->arch, final->cu_count, call->n, call->m, call->k, python_truth(call->bias),
                torch_type(call->dtype, call->fnuz), torch_type(call->out, call->fnuz),
                python_truth(call->scaling != SCALED_NOT));
}

static void add_key(const Final *final, const BlasKey *call, Strings *keys) {
    if (!call->is_linear_layer || !call->packed || call->batch > 1 || call->alpha != 1 ||
        call->beta != 0 || call->activation || call->scaling > SCALED_BY_SCALARS ||
        call->a.dtype != call->b.dtype || !torch_type(call->dtype, false) ||
        !torch_type(call->out, false))
        return;
    Text row = {0};
    Strings cells = {0};
    write_key_cells(&row, final, call);
    strings_add_split(&cells, row.data, ',');
    *APPEND(keys->items, keys->count) = key_of(&cells, &ours);
    strings_free(&cells);
    text_free(&row);
}

static void add_keys(const Pick *pick, Strings *keys) {
    add_key(pick->final, &pick->call, keys);
}

// With no row for its M, AITER tries M rounded up to a step, and then to a power of two.
static void add_padded_keys(const Pick *pick, Strings *keys) {
    BlasKey padded = pick->call;
    int64_t rows = padded.n, step = 16, power = 1;
    for (int64_t limit = 256; limit <= 4096 && rows > limit; limit *= 4)
        step *= 2;
    while (power < rows)
        power *= 2;
    padded.n = round_up(rows, step);
    add_key(pick->final, &padded, keys);
    padded.n = rows > 8192 && padded.m > 4096 ? 8192 : power;
    add_key(pick->final, &padded, keys);
}

static bool can_name(const Finalist *finalist) {
    return solution_index(finalist->instance, "hipblaslt") > 0;
}

// Without a row AITER uses a default of its own, which we have not timed. So hipBLASLt's pick is
// named only in place of a row that it has beaten.
static void write_row(Text *out, const char *key, const Pick *pick) {
    (void)key;
    if (pick->stays_default && !(pick->replaces_row && pick->finalist->is_default))
        return;
    double us = pick->finalist->time_us;
    Text row = {0};
    write_key_cells(&row, pick->final, &pick->call);
    text_printf(&row, ",hipblaslt,%" PRId64 ",0,%.4f,,0.0,%.2f,%.2f",
                can_name(pick->finalist) ? solution_index(pick->finalist->instance, "hipblaslt")
                                         : -1,
                us, pick->call.flops / us / 1e6, pick->call.bytes / us / 1e3);
    Strings cells = {0};
    strings_add_split(&cells, row.data, ',');
    for (size_t i = 0; i < columns.count; i++) {
        int at = cell_index(&ours, columns.items[i]);
        text_printf(out, "%s%s", at < 0 ? "" : cells.items[at], i + 1 < columns.count ? "," : "\n");
    }
    strings_free(&cells);
    text_free(&row);
}

static bool write_table(const ExportRequest *request, Error *error) {
    static const VendorFormat format = {.name = "aiter",
                                        .op = "gemm",
                                        .providers = {"hipblaslt"},
                                        .read_line = read_line,
                                        .begin = begin,
                                        .add_keys = add_keys,
                                        .add_fallback_keys = add_padded_keys,
                                        .can_name = can_name,
                                        .write_row = write_row,
                                        .needs_unique_keys = true};
    strings_add_split(&ours, all_columns, ',');
    bool ok = vendor_table_write(&format, request, error);
    strings_free(&columns);
    strings_free(&ours);
    return ok;
}

const Exporter aiter_exporter = {.name = "aiter", .write = write_table, .updates_base = true};
