// The file that HIPBLASLT_TUNING_OVERRIDE_FILE names. One reader counts 37 cells and another wants
// a header before every row, so we write both.
#include "base/memory.h"
#include "base/number.h"
#include "export/vendor/vendor_table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char version_label[] = "Git Version:";
static const char columns[] =
    "transA,transB,grouped_gemm,batch_count,m,n,k,alpha,lda,stride_a,beta,ldb,stride_b,ldc,"
    "stride_c,ldd,stride_d,a_type,b_type,c_type,d_type,compute_type,scaleA,scaleB,scaleC,scaleD,"
    "amaxD,activation_type,bias_vector,bias_type,rotating_buffer,hipblaslt-Gflops,hipblaslt-GB/s,"
    "us,solution_index,gcnArchName,CUs";
static const char *const key_columns[] = {
    "transA", "transB", "batch_count", "m", "n", "k", "a_type", "b_type", "c_type", "compute_type"};

static char *base_header; // the latest line that was one

// The version is "100201-5b515cf1bc".
static const char *measured_revision(const VendorTable *table) {
    const char *version = vendor_table_version(table, "hipblaslt"), *dash = strchr(version, '-');
    return dash ? dash + 1 : version;
}

static bool read_version(const VendorTable *table, const char *line, Error *error) {
    if (!starts_with(line, version_label))
        return fail(error, EXIT_USAGE, "hipBLASLt's table begins with '%s'", version_label);
    const char *revision = line + strlen(version_label);
    revision += strspn(revision, " "); // a distribution's build may have none
    return equal(revision, measured_revision(table)) ||
           vendor_table_refuse_version(table, "hipblaslt", revision, error);
}

static bool read_row(VendorTable *table, const char *line, const Strings *cells,
                     const Strings *names, Error *error) {
    if (cells->count != names->count)
        return fail(error, EXIT_USAGE, "there are %zu cells for %zu columns", cells->count,
                    names->count);
    int64_t index = 0;
    int at = cell_index(names, "solution_index");
    if (!parse_integer(at < 0 ? "" : cells->items[at], INT32_MIN, INT32_MAX, &index, error))
        return fail_within(error, "solution_index");
    Text key = {0};
    for (size_t i = 0; i < COUNT_OF(key_columns); i++) {
        at = cell_index(names, key_columns[i]);
        if (at < 0 && i == 0) // the bench may put a number before the first name
            at = 0;
        key_add_cell(&key, at < 0 ? "" : cells->items[at]);
        text_add(&key, ",");
    }
    char *lines = formatted("%s\n%s", base_header ? base_header : columns, line);
    vendor_table_add_base_row(table, text_take(&key), lines,
                              index > 0 ? formatted("hipblaslt.%" PRId64, index) : duplicate(""));
    free(lines);
    return true;
}

static bool read_line(VendorTable *table, const char *line, const Strings *cells, Error *error) {
    if (table->starts_base || starts_with(line, version_label))
        return read_version(table, line, error);
    if (strstr(line, "transA")) {
        free(base_header);
        base_header = duplicate(line);
        return true;
    }
    Strings names = {0};
    strings_add_split(&names, base_header ? base_header : columns, ',');
    bool ok = read_row(table, line, cells, &names, error);
    strings_free(&names);
    return ok;
}

static bool begin(VendorTable *table, Error *error) {
    (void)error;
    text_printf(&table->out, "%s %s\n", version_label, measured_revision(table));
    return true;
}

static void add_keys(const Pick *pick, Strings *keys) {
    const BlasKey *call = &pick->call;
    *APPEND(keys->items, keys->count) =
        formatted("%c,%c,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%s,%s,%s,%s,",
                  call->a.transpose, call->b.transpose, call->batch, call->m, call->n, call->k,
                  rocm_type(call->a.dtype, call->fnuz), rocm_type(call->b.dtype, call->fnuz),
                  rocm_type(call->out, call->fnuz), rocm_compute_type(call->dtype));
}

static bool can_name(const Finalist *finalist) {
    return solution_index(finalist->instance, "hipblaslt") > 0;
}

static void write_matrix(Text *out, const BlasMatrix *matrix) {
    text_printf(out, ",%" PRId64 ",%" PRId64, matrix->ld, matrix->stride);
}

static void write_row(Text *out, const char *key, const Pick *pick) {
    (void)key;
    if (pick->stays_default)
        return;
    const BlasKey *call = &pick->call;
    const char *result = rocm_type(call->out, call->fnuz);
    double us = pick->finalist->time_us;
    text_printf(out, "%s\n%c,%c,0,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",", columns,
                call->a.transpose, call->b.transpose, call->batch, call->m, call->n, call->k);
    text_add_real(out, call->alpha);
    write_matrix(out, &call->a);
    text_add(out, ",");
    text_add_real(out, call->beta);
    write_matrix(out, &call->b);
    write_matrix(out, &call->c);
    write_matrix(out, &call->c);
    text_printf(out, ",%s,%s,%s,%s,%s,%d,%d,0,0,0,%s,%d,%s,0", rocm_type(call->a.dtype, call->fnuz),
                rocm_type(call->b.dtype, call->fnuz), result, result,
                rocm_compute_type(call->dtype), (int)call->scaling, (int)call->scaling,
                call->activation ? call->activation : "none", call->bias,
                rocm_type(call->bias_dtype, call->fnuz));
    text_printf(out, ",%.6g,%.6g,%.6g,%" PRId64 ",%s,%" PRId64 "\n", call->flops / us / 1e3,
                call->bytes / us / 1e3, us, solution_index(pick->finalist->instance, "hipblaslt"),
                pick->final->arch, pick->final->cu_count);
}

static bool write_table(const ExportRequest *request, Error *error) {
    static const VendorFormat format = {.name = "hipblaslt",
                                        .op = "gemm",
                                        .providers = {"hipblaslt"},
                                        .read_line = read_line,
                                        .begin = begin,
                                        .add_keys = add_keys,
                                        .can_name = can_name,
                                        .write_row = write_row};
    bool ok = vendor_table_write(&format, request, error);
    free(base_header);
    base_header = NULL;
    return ok;
}

const Exporter hipblaslt_exporter = {
    .name = "hipblaslt", .write = write_table, .updates_base = true};
