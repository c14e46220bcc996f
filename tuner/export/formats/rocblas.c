// The file that ROCBLAS_TENSILE_GEMM_OVERRIDE_PATH names. It holds Tensile's index plus 1.
#include "base/memory.h"
#include "base/number.h"
#include "base/progress.h"
#include "export/vendor/vendor_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SIZES "transA,transB,M,N,batch_count,K,alpha,beta,lda,ldb,ldc,"
#define TYPES "input_type,output_type,compute_type,solution_index"
static const char plain_columns[] = SIZES TYPES;
static const char batched_columns[] = SIZES "stride_a,stride_b,stride_c," TYPES;

enum { ALPHA = 6, BETA = 7, TYPE_CELLS = 3, PLAIN_CELLS = 15, BATCHED_CELLS = 18 };

// Older releases list Tensile's t as t + 1. Newer ones list it as -t - 11, and give the positive
// numbers to hipBLASLt's solutions, which this file cannot name. In both, -9 is rocBLAS's GEMV.
enum { NEW_OFFSET = 10, FIRST_NEW_RELEASE = 502 };
static bool new_numbering;
static const char *header_in_force;

static int64_t file_index(const char *instance) {
    int64_t listed = solution_index(instance, "rocblas");
    return new_numbering ? -listed - NEW_OFFSET : listed;
}

static bool can_name(const Finalist *finalist) {
    return file_index(finalist->instance) > 0;
}

static const char *long_type_name(const char *type) {
    static const char *const names[][2] = {{"h", "f16_r"}, {"s", "f32_r"}, {"d", "f64_r"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (equal(type, names[i][0]))
            return names[i][1];
    return type;
}

// What the reader tells rows apart by: all but alpha and the index.
static char *key_of(char *const *cells, size_t count) {
    Text key = {0};
    for (size_t i = 0; i < count; i++) {
        text_add(&key, i ? "," : "");
        if (i < 2)
            text_add(&key, equal(cells[i], "N") ? "N" : "T");
        else if (i == BETA)
            text_add_real(&key, strtod(cells[i], NULL));
        else if (i != ALPHA)
            key_add_cell(&key, long_type_name(cells[i]));
    }
    return text_take(&key);
}

static bool read_line(VendorTable *table, const char *line, const Strings *cells, Error *error) {
    if (strstr(line, "transA"))
        return true;
    int64_t index = 0;
    if (cells->count != PLAIN_CELLS && cells->count != BATCHED_CELLS)
        return fail(error, EXIT_USAGE, "a row of rocBLAS's has 15 or 18 cells, joined by commas");
    if (!parse_integer(cells->items[cells->count - 1], INT32_MIN, INT32_MAX, &index, error))
        return fail_within(error, "solution_index");
    // `begin` turns the file's number into the library's.
    vendor_table_add_base_row(table, key_of(cells->items, cells->count - 1), line,
                              index > 0 ? formatted("rocblas.%" PRId64, index) : duplicate(""));
    return true;
}

static void write_header(Text *out, const char *columns) {
    if (header_in_force != columns)
        text_printf(out, "%s\n", columns);
    header_in_force = columns;
}

static bool begin(VendorTable *table, Error *error) {
    if (!store_library_lists(table->request->store, table->device->device_id, "rocblas",
                             "rocblas.-[1-9][0-9]*", &new_numbering, error))
        return false;
    char *end = NULL;
    long major = strtol(vendor_table_version(table, "rocblas"), &end, 10);
    new_numbering |= *end == '.' && 100 * major + strtol(end + 1, NULL, 10) >= FIRST_NEW_RELEASE;
    for (BaseRow *row = table->base_rows; row && row < table->base_rows + table->base_count;
         row++) {
        int64_t index = solution_index(row->instance, "rocblas");
        if (new_numbering && index) {
            free(row->instance);
            row->instance = formatted("rocblas.%" PRId64, -index - NEW_OFFSET);
        }
    }
    if (!starts_with(table->device->arch, "gfx90"))
        note("gfxtune: load this table with ROCBLAS_USE_HIPBLASLT=0: calls that rocBLAS passes to "
             "hipBLASLt do not see it");
    write_header(&table->out, plain_columns);
    return true;
}

// The reader compares batch strides even for a lone product, and each entry point has its own:
// gemm_ex those of a row that has none, sgemm and dgemm zeros, and a strided batch the caller's.
typedef enum { STRIDES_GIVEN, STRIDES_OMITTED, STRIDES_ZERO, STRIDES_FORM_COUNT } Strides;

static void own_cells(const BlasKey *call, Strides strides, Strings *cells) {
    Text row = {0};
    text_printf(&row, "%c,%c,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",1,", call->a.transpose,
                call->b.transpose, call->m, call->n, call->batch, call->k);
    text_add_real(&row, call->beta);
    text_printf(&row, ",%" PRId64 ",%" PRId64 ",%" PRId64, call->a.ld, call->b.ld, call->c.ld);
    if (strides == STRIDES_ZERO)
        text_add(&row, ",0,0,0");
    else if (strides == STRIDES_GIVEN)
        text_printf(&row, ",%" PRId64 ",%" PRId64 ",%" PRId64, call->a.stride, call->b.stride,
                    call->c.stride);
    text_printf(&row, ",%s,%s,%s", rocm_type(call->dtype, false), rocm_type(call->out, false),
                rocm_compute_type(call->dtype));
    strings_add_split(cells, row.data, ',');
    text_free(&row);
}

// A logged call may differ from ours in what does not matter, such as a lone product's strides. It
// may not in sizes or types: hgemm's key is not that of a GEMM with f32 sums.
static bool origin_cells(const char *origin, const Strings *own, Strings *cells) {
    Strings words = {0};
    if (starts_with(origin, "rocblas:"))
        strings_add_split(&words, origin, ' ');
    bool fits = words.count == PLAIN_CELLS - 1 || words.count == BATCHED_CELLS - 1;
    for (size_t i = 0; fits && i < words.count; i++) {
        const char *equals = strchr(words.items[i], '='), *value = equals ? equals + 1 : "";
        size_t from_end = words.count - i;
        fits = is_plain_cell(value) && (i >= ALPHA || equal(value, own->items[i])) &&
               (from_end > TYPE_CELLS || equal(value, own->items[own->count - from_end]));
        strings_add(cells, value);
    }
    strings_free(&words);
    return fits;
}

static void add_keys(const Pick *pick, Strings *keys) {
    const Final *final = pick->final;
    Strings own = {0};
    for (int form = 0; form < (pick->call.batch > 1 ? 1 : STRIDES_FORM_COUNT); form++) {
        strings_free(&own);
        own_cells(&pick->call, (Strides)form, &own);
        *APPEND(keys->items, keys->count) = key_of(own.items, own.count);
    }
    for (size_t i = 0; i < final->origins.count; i++) {
        Strings logged = {0};
        if (origin_cells(final->origins.items[i], &own, &logged))
            *APPEND(keys->items, keys->count) = key_of(logged.items, logged.count);
        strings_free(&logged);
    }
    strings_free(&own);
}

static void write_header_for(Text *out, const char *key) {
    size_t cells = 2;
    for (; *key; key++)
        cells += *key == ',';
    write_header(out, cells == PLAIN_CELLS ? plain_columns : batched_columns);
}

static void write_row(Text *out, const char *key, const Pick *pick) {
    if (pick->stays_default)
        return;
    write_header_for(out, key);
    const char *alpha = strstr(key, ",,") + 1;
    text_add_bytes(out, key, (size_t)(alpha - key));
    text_add_real(out, pick->call.alpha);
    text_printf(out, "%s,%" PRId64 "\n", alpha, file_index(pick->finalist->instance));
}

static void keep_row(Text *out, const BaseRow *row) {
    write_header_for(out, row->key);
    text_add(out, row->text);
}

static bool write_table(const ExportRequest *request, Error *error) {
    static const VendorFormat format = {.name = "rocblas",
                                        .op = "gemm",
                                        .providers = {"rocblas"},
                                        .read_line = read_line,
                                        .begin = begin,
                                        .add_keys = add_keys,
                                        .can_name = can_name,
                                        .write_row = write_row,
                                        .keep_row = keep_row};
    header_in_force = NULL;
    return vendor_table_write(&format, request, error);
}

const Exporter rocblas_exporter = {.name = "rocblas", .write = write_table, .updates_base = true};
