// The lookup header: one file of C99 that is also C++.
#include "export/codegen/header.h"

#include "backend/arch.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/quote.h"
#include "export/runtime/find.h"
#include "ops/dtype.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(GFXTUNE_SLOTS - MAX_SLOTS == 0 &&
                   GFXTUNE_TRAITS == FIRST_PARAMETER - VARIABLE_CU_COUNT,
               "a header's scope holds a family's variables");
_Static_assert(GFXTUNE_LAUNCHES - MAX_LAUNCHES == 0 && GFXTUNE_MAPS - MAX_TENSOR_MAPS == 0 &&
                   GFXTUNE_PASSED - MAX_PASSED == 0,
               "a header's plan mirrors the tuner's");

extern const char *const embedded_calling_h[];
extern const char *const embedded_choose_h[],
    *const embedded_scope_h[], *const embedded_find_h[], *const embedded_device_finders_h[],
                                                             *const embedded_predicates_h[];

static bool add_run(Text *out, Store *store, const Winner *winner, Error *error) {
    Strings facts = {0};
    bool ok = store_describe_run(store, winner, &facts, error);
    for (size_t i = 0; i + 1 < facts.count; i += 2) {
        text_printf(out, "%s%s ", i ? ", " : "//     ", facts.items[i]);
        quote_c(out, facts.items[i + 1]);
    }
    text_add(out, "\n");
    strings_free(&facts);
    return ok;
}

static bool add_origin(Text *out, const Survey *survey, Store *store, Error *error) {
    size_t count = 0;
    FOR_EACH_TUNED (tuned, survey)
        count += tuned->best != NULL;
    text_add(out, "//\n// ");
    quote_c(out, survey->device.name);
    text_add(out, ", arch ");
    quote_c(out, survey->device.arch);
    text_printf(out, ", %d compute units: %zu problem%s, from\n", survey->device.cu_count, count,
                count == 1 ? "" : "s");
    Strings runs = {0};
    bool ok = true;
    FOR_EACH_TUNED (tuned, survey) {
        if (ok && tuned->best && !strings_contain(&runs, tuned->winner.run_id)) {
            strings_add(&runs, tuned->winner.run_id);
            ok = add_run(out, store, &tuned->winner, error);
        }
    }
    strings_free(&runs);
    return ok;
}

static bool add_comment(Text *out, const Catalog *catalog, const ExportRequest *request,
                        Error *error) {
    const Limits *limits = &request->limits;
    text_add(out,
             "// The fastest verified solutions. Written by `gfxtune export` " GFXTUNE_VERSION
             "; do not edit.\n//\n"
             "//     int device = gfxtune_device(arch, multiprocessor_count);\n"
             "//     gfxtune_gemm p = {.m = 24, .n = 4096, .k = 4096, .dtype = GFXTUNE_BF16};\n"
             "//     gfxtune_match r = gfxtune_find_gemm(device, &p);\n");
    if (limits->most_kernels)
        text_printf(out, "//\n// At most %" PRId64 " kernels a device.\n", limits->most_kernels);
    if (limits->most_workspace < INT64_MAX)
        text_printf(out, "//\n// At most %" PRId64 " bytes of workspace.\n",
                    limits->most_workspace);
    bool ok = true;
    for (size_t i = 0; ok && i < catalog->surveys.count; i++)
        ok = add_origin(out, &catalog->surveys.items[i], request->store, error);
    return ok;
}

static void add_type_bits(Text *out) {
#define BITS_CASE(number, name, storage, bits, ...)                                                \
    text_printf(out, "    case %d: return %d; // " #name "\n", number, bits);
    text_add(out,
             "\nstatic inline int64_t gfxtune_type_bits(int64_t type) {\n    switch (type) {\n");
    GFXTUNE_TYPES(BITS_CASE)
    text_add(out, "    default: return 0;\n    }\n}\n");
}

static void add_words(Text *out) {
    Strings defined = {0};
    text_add(out, "\n");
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

static void add_device(Text *out, const Device *device) {
    const Arch *arch = arch_find(device->arch);
    text_add(out, "    {");
    quote_c(out, device->arch);
    text_printf(out, ", %d, %d, ", device->cu_count,
                arch && arch->counts_cu_pairs ? device->cu_count / 2 : device->cu_count);
    quote_c(out, device->name);
    Number variables[VARIABLE_COUNT];
    set_device_variables(device, variables);
    for (int i = VARIABLE_CU_COUNT; i < FIRST_PARAMETER; i++)
        text_printf(out, ", %s%" PRId64, i == VARIABLE_CU_COUNT ? "{" : "", variables[i].integer);
    text_add(out, "}},\n");
}

typedef struct {
    const Family **items;
    size_t count;
} FamilySet;

// Each device has read its own copy of a family.
static size_t family_number(Text *out, FamilySet *set, const Family *family) {
    for (size_t i = 0; i < set->count; i++)
        if (equal(set->items[i]->path, family->path) && set->items[i]->op == family->op)
            return i;
    char *name = formatted("gfxtune_family%zu", set->count);
    header_add_family(out, family, name);
    free(name);
    *APPEND(set->items, set->count) = family;
    return set->count - 1;
}

// Which problems of its variant a listing may be given for, and the operands that it reads.
static void add_needs(Text *out, const Listing *listing) {
    const Problem *problem = &listing->variant->problems[0]->problem;
    Coverage coverage = variant_coverage(listing->variant, listing->kernel);
    Tensor tensors[MAX_TENSORS];
    unsigned operands = 0;
    for (int i = 0, count = problem_tensors(problem, tensors); i < count; i++) {
        if (tensors[i].role == TENSOR_UNUSED)
            continue;
        coverage.least_align = larger(coverage.least_align, dtype_info(tensors[i].dtype)->bytes);
        operands |= (unsigned)(problem->op->table->tensors[i].operand != 0) << i;
    }
    text_printf(out, "%" PRId64 ", %#x, UINT64_C(%#" PRIx64 ")", coverage.least_align, operands,
                ~coverage.features);
}

typedef struct {
    Text names, values;
    int count;
} ParameterLists;

static void add_parameter(ParameterLists *lists, const char *name, int64_t value, bool is_first) {
    text_add(&lists->names, is_first ? "\n    " : " ");
    quote_c(&lists->names, name);
    text_add(&lists->names, ",");
    text_printf(&lists->values, "%s%" PRId64 ",", is_first ? "\n    " : " ", value);
    lists->count++;
}

// Without its descriptor, a family's instance still has its name to tell. A library's has none.
static void add_parameters(ParameterLists *lists, const Kernel *kernel) {
    const Family *family = kernel->family;
    for (int i = 0; family && i < family->parameter_count; i++)
        add_parameter(lists, family->parameters[i].name, kernel->parameters[i], i == 0);
    Strings words = {0};
    if (!family &&
        (equal(kernel->stored.provider, "gfxtune") || equal(kernel->stored.provider, "user")))
        strings_add_split(&words, kernel->stored.name, '.');
    for (size_t i = 1; i < words.count; i++) {
        char *digits = words.items[i] + strcspn(words.items[i], "0123456789");
        int64_t value = smaller(strtoll(digits, NULL, 10), INT32_MAX);
        *digits = '\0';
        add_parameter(lists, words.items[i], value, i == 1);
    }
    strings_free(&words);
}

static void add_instances(Text *out, const Catalog *catalog) {
    FamilySet families = {0};
    Text rows = {0};
    ParameterLists lists = {0};
    for (const Listing *row = catalog->listings; row < catalog->listings + catalog->listing_count;
         row++) {
        const Family *family = row->kernel->family;
        text_add(&rows, "    {");
        quote_c(&rows, row->kernel->stored.provider);
        text_add(&rows, ", ");
        quote_c(&rows, row->kernel->stored.name);
        if (family)
            text_printf(&rows, ", &gfxtune_family%zu", family_number(out, &families, family));
        int first = lists.count;
        add_parameters(&lists, row->kernel);
        text_printf(&rows, "%s, gfxtune_parameters + %d, gfxtune_parameter_names + %d, %d, %d, ",
                    family ? "" : ", NULL", first, first, lists.count - first, row->device);
        add_needs(&rows, row);
        text_add(&rows, "},\n");
    }
    text_printf(out, "\nstatic const int32_t gfxtune_parameters[] = {%s 0\n};\n",
                text_string(&lists.values));
    text_printf(out, "\nstatic const char *const gfxtune_parameter_names[] = {%s NULL\n};\n",
                text_string(&lists.names));
    text_printf(out, "\nstatic const gfxtune_instance gfxtune_instances[] = {\n%s};\n",
                text_string(&rows));
    text_free(&lists.names);
    text_free(&lists.values);
    text_free(&rows);
    free((void *)families.items);
}

static bool has_op(const Catalog *catalog, const Op *op) {
    for (size_t i = 0; i < catalog->listing_count; i++)
        if (catalog->listings[i].variant->problems[0]->problem.op == op)
            return true;
    return false;
}

static void add_body(Text *out, const Catalog *catalog, const Limits *limits) {
    add_runtime(out, embedded_choose_h[0]);
    add_runtime(out, embedded_calling_h[0]);
    add_runtime(out, embedded_scope_h[0]);
    add_runtime(out, embedded_find_h[0]);
    add_runtime(out, embedded_predicates_h[0]);
    add_type_bits(out);
    add_words(out);
    text_add(out, "\nstatic const gfxtune_device_row gfxtune_devices[] = {\n");
    for (size_t i = 0; i < catalog->surveys.count; i++)
        add_device(out, &catalog->surveys.items[i].device);
    text_printf(out, "};\n#define GFXTUNE_DEVICE_COUNT %zu\n", catalog->surveys.count);
    add_runtime(out, embedded_device_finders_h[0]);
    add_instances(out, catalog);
    for (size_t i = 0; op_at(i); i++) {
        header_add_problem(out, op_at(i), has_op(catalog, op_at(i)));
        header_add_table(out, catalog, op_at(i), limits->most_workspace);
        header_add_finder(out, op_at(i));
    }
}

bool header_text(const Catalog *catalog, const ExportRequest *request, const char *appendix,
                 Text *out, Error *error) {
    Text text = {0};
    bool ok = add_comment(&text, catalog, request, error);
    text_add(&text, "#ifndef GFXTUNE_TABLE_H\n#define GFXTUNE_TABLE_H\n");
    add_body(&text, catalog, &request->limits);
    text_printf(&text, "%s\n#endif\n", appendix);
    add_renamed(out, text.data, request->prefix, true);
    text_free(&text);
    return ok;
}
