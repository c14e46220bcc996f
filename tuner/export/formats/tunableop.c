// The results file of PyTorch's TunableOp. PyTorch drops the whole file unless its validators are
// exactly the build's own, so they come from the base.
#include "base/memory.h"
#include "base/progress.h"
#include "export/vendor/vendor_table.h"

#include <ctype.h>
#include <gfxtune/words.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ROCBLAS, HIPBLASLT, CUBLASLT, LIBRARY_COUNT };

static const struct {
    const char *provider, *validator, *prefix;
} libraries[LIBRARY_COUNT] = {
    [ROCBLAS] = {"rocblas", "ROCBLAS_VERSION", "Gemm_Rocblas_"},
    [HIPBLASLT] = {"hipblaslt", "HIPBLASLT_VERSION", "Gemm_Hipblaslt_"},
    [CUBLASLT] = {"cublaslt", "CUBLASLT_VERSION", "Gemm_Cublaslt_"},
};

typedef enum { UNSEEN, OLD, NEW } Style;

// What the base tells of the PyTorch that wrote it.
static struct {
    bool has_version, is_rocm, is_before_2_5;
    bool knows[LIBRARY_COUNT];
    Style keys;  // old ones lack the leading dimensions
    Style names; // old ones have the transposes: Gemm_Hipblaslt_TN_12683
} torch;

// Early releases wrote "0.6.0-rev" for hipBLASLt's "600-rev", and "4.0.0-rev" for "4.0.0.rev".
static char *comparable_version(int library, const char *version) {
    char *end = NULL;
    long number = strtol(version, &end, 10);
    for (long unit = library == HIPBLASLT ? 1000 : 100; library != ROCBLAS && *end == '.';
         unit = 100)
        number = number * unit + strtol(end + 1, &end, 10);
    char *text = formatted("%ld%s", number, end);
    for (char *at = text; (at = strchr(at, '-'));)
        *at = '.';
    return text;
}

static bool check_library(const VendorTable *table, int library, const char *version,
                          Error *error) {
    torch.knows[library] = true;
    const char *measured = vendor_table_version(table, libraries[library].provider);
    if (!measured)
        return true;
    char *theirs = comparable_version(library, version),
         *ours = comparable_version(library, measured);
    bool same = equal(theirs, ours);
    free(theirs);
    free(ours);
    return same || vendor_table_refuse_version(table, libraries[library].provider, version, error);
}

static bool read_validator(VendorTable *table, const char *name, const char *value, Error *error) {
    char *line = formatted("Validator,%s,%s\n", name, value);
    if (!strstr(text_string(&table->out), line)) // as another base has said
        text_add(&table->out, line);
    free(line);
    for (int i = 0; i < LIBRARY_COUNT; i++)
        if (equal(name, libraries[i].validator))
            return check_library(table, i, value, error);
    if (equal(name, "PT_VERSION")) {
        torch.has_version = true;
        torch.is_before_2_5 = starts_with(value, "2.3.") || starts_with(value, "2.4.");
    }
    if (!equal(name, "GCN_ARCH_NAME"))
        return true;
    torch.is_rocm = true;
    const char *arch = table->device->arch;
    return (strcspn(value, ":") == strlen(arch) && starts_with(value, arch)) ||
           fail(error, EXIT_USAGE, "the base is for %s, and the results are from %s", value, arch);
}

static char *instance_named(const char *solution) {
    for (int i = 0; i < LIBRARY_COUNT; i++) {
        if (!starts_with(solution, libraries[i].prefix))
            continue;
        const char *name = solution + strlen(libraries[i].prefix);
        bool has_transposes = strspn(name, "NT") == 2 && name[2] == '_';
        if (i == HIPBLASLT)
            torch.names = has_transposes ? OLD : NEW;
        return formatted("%s.%s", libraries[i].provider, has_transposes ? name + 3 : name);
    }
    return equal(solution, "Default") ? duplicate("") : NULL;
}

static Style style_of_key(const char *key) {
    return strstr(key, "_ld_") ? NEW : OLD;
}

static bool read_line(VendorTable *table, const char *line, const Strings *cells, Error *error) {
    char *const *cell = cells->items;
    if (cells->count >= 3 && equal(cell[0], "Validator"))
        return read_validator(table, cell[1], cell[2], error);
    if (cells->count < 3 || !strstr(cell[0], "TunableOp"))
        return fail(error, EXIT_USAGE,
                    "this is not a line of TunableOp's results: a validator, or "
                    "an op, its parameters and a solution, joined by commas");
    torch.keys = style_of_key(cell[1]);
    vendor_table_add_base_row(table, formatted("%s,%s", cell[0], cell[1]), line,
                              instance_named(cell[2]));
    return true;
}

static bool begin(VendorTable *table, Error *error) {
    if (!torch.has_version)
        return fail(error, EXIT_USAGE,
                    "%s; give --base a results file from the PyTorch that will load the table, as "
                    "one matmul with PYTORCH_TUNABLEOP_ENABLED=1 writes",
                    table->request->bases.count
                        ? "the base has no PT_VERSION validator"
                        : "only PyTorch knows the validators that it will accept");
    bool on_amd = starts_with(table->device->arch, "gfx");
    if (on_amd && !torch.is_rocm)
        return fail(error, EXIT_USAGE,
                    "the base has no GCN_ARCH_NAME, so it is not from a PyTorch "
                    "for ROCm, and the results are from %s",
                    table->device->arch);
    Style usual = torch.is_before_2_5 ? OLD : NEW;
    torch.keys = torch.keys ? torch.keys : usual;
    torch.names = torch.names ? torch.names : usual;
    for (int i = 0; i < LIBRARY_COUNT; i++)
        if (!torch.knows[i] && vendor_table_version(table, libraries[i].provider))
            note("gfxtune: the base has no %s, so that PyTorch cannot be told to use a solution of "
                 "%s's",
                 libraries[i].validator, libraries[i].provider);
    return true;
}

// "_Half_TN,tn_768_96_320": what every key of the problem holds, whatever its op and dialect.
static char *core_of_key(const BlasKey *call) {
    return formatted("_%s_%c%c,%c%c_%" PRId64 "_%" PRId64 "_%" PRId64,
                     tunableop_type(call->out, call->fnuz), call->a.transpose, call->b.transpose,
                     tolower(call->a.transpose), tolower(call->b.transpose), call->m, call->n,
                     call->k);
}

// NULL for a call that PyTorch does not make, or keys in a way that we cannot foresee.
static char *own_key(const BlasKey *call, const char *core) {
    bool scaled = call->scaling != SCALED_NOT;
    if (call->activation || (call->batch > 1 && (call->bias || scaled)) ||
        (torch.keys == OLD && !call->packed) ||
        (scaled ? !torch.is_rocm : call->a.dtype != call->out || call->b.dtype != call->out))
        return NULL;
    Text key = {0};
    if (scaled)
        text_printf(&key, "ScaledGemmTunableOp_%s_%s%s", tunableop_type(call->a.dtype, call->fnuz),
                    tunableop_type(call->b.dtype, call->fnuz), core);
    else if (call->batch > 1)
        text_printf(&key, "GemmStridedBatchedTunableOp%s_B_%" PRId64, core, call->batch);
    else
        text_printf(&key, "Gemm%sTunableOp%s", call->bias ? "AndBias" : "", core);
    if (torch.keys == NEW)
        text_printf(&key, "_ld_%" PRId64 "_%" PRId64 "_%" PRId64, call->a.ld, call->b.ld,
                    call->c.ld);
    if (torch.keys == NEW && scaled) {
        const char *bias = call->bias ? tunableop_type(call->bias_dtype, call->fnuz) : "None";
        text_printf(&key, "_rw_%d_bias_%s", call->scaling == SCALED_BY_VECTORS,
                    call->bias && call->bias_dtype == GFXTUNE_F32 ? "Float" : bias);
    }
    return text_take(&key);
}

static bool is_key_of(const char *key, const char *core) {
    Strings cells = {0};
    strings_add_split(&cells, key, ',');
    const char *found = strstr(key, core);
    bool fits = cells.count == 2 && is_plain_cell(cells.items[0]) &&
                is_plain_cell(cells.items[1]) && found &&
                !isdigit((unsigned char)found[strlen(core)]);
    strings_free(&cells);
    return fits && style_of_key(key) == torch.keys;
}

static void add_keys(const Pick *pick, Strings *keys) {
    const Final *final = pick->final;
    const BlasKey *call = &pick->call;
    static const char label[] = "tunableop:";
    if (!tunableop_type(call->a.dtype, false) || !tunableop_type(call->b.dtype, false) ||
        !tunableop_type(call->out, false))
        return;
    char *core = core_of_key(call), *own = own_key(call, core);
    if (own)
        strings_add(keys, own);
    for (size_t i = 0; i < final->origins.count; i++) {
        const char *origin = final->origins.items[i];
        if (starts_with(origin, label) && is_key_of(origin + strlen(label), core))
            strings_add(keys, origin + strlen(label));
    }
    free(own);
    free(core);
}

static int library_of(const char *instance) {
    int library = 0;
    while (library < CUBLASLT && !starts_with(instance, libraries[library].provider))
        library++;
    return library;
}

// PyTorch gives hipBLASLt this much, and silently launches nothing if a solution needs more.
static const int64_t hipblaslt_workspace_bytes = 76 << 20;

static bool can_name(const Finalist *finalist) {
    int library = library_of(finalist->instance);
    return torch.knows[library] && !ends_with(finalist->instance, ".default") &&
           (library != HIPBLASLT || finalist->workspace_bytes <= hipblaslt_workspace_bytes);
}

static void write_row(Text *out, const char *key, const Pick *pick) {
    const char *instance = pick->finalist->instance;
    int library = library_of(instance);
    text_printf(out, "%s,%s", key, pick->stays_default ? "Default" : libraries[library].prefix);
    if (!pick->stays_default && library == HIPBLASLT && torch.names == OLD)
        text_printf(out, "%c%c_", pick->call.a.transpose, pick->call.b.transpose);
    if (!pick->stays_default)
        text_add(out, instance + strlen(libraries[library].provider) + 1);
    text_printf(out, ",%.6g\n", pick->finalist->time_us / 1e3);
}

static bool write_table(const ExportRequest *request, Error *error) {
    static const VendorFormat format = {.name = "tunableop",
                                        .op = "gemm",
                                        .providers = {"rocblas", "hipblaslt", "cublaslt"},
                                        .read_line = read_line,
                                        .begin = begin,
                                        .add_keys = add_keys,
                                        .can_name = can_name,
                                        .write_row = write_row};
    memset(&torch, 0, sizeof torch);
    return vendor_table_write(&format, request, error);
}

const Exporter tunableop_exporter = {
    .name = "tunableop", .write = write_table, .updates_base = true};
