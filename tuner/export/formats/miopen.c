// MIOpen's user find database, the file *.ufdb.txt in MIOPEN_USER_DB_PATH. A line is a problem's
// key and its solvers, of which MIOpen takes the fastest that has workspace enough:
//
//   KEY=SOLVER:MILLISECONDS,WORKSPACE,ALGORITHM;SOLVER:...
#include "base/files.h"
#include "base/memory.h"
#include "base/progress.h"
#include "export/vendor/miopen_solvers.h"
#include "export/vendor/vendor_table.h"

#include <gfxtune/words.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_AXES = 3 };

static const struct {
    const char *word, *letter, *in_algorithm;
} directions[] = {
    {"fwd", "F", "Fwd"}, {"bwd_data", "B", "BwdData"}, {"bwd_weight", "W", "BwdWeights"}};

static bool field_says(const Problem *problem, const char *name, const char *word) {
    Text text = {0};
    problem_field_text(problem, op_field(problem->op, name, NULL), &text);
    bool says = equal(text_string(&text), word);
    text_free(&text);
    return says;
}

static size_t direction_of(const Problem *problem) {
    size_t i = 0;
    while (i + 1 < COUNT_OF(directions) && !field_says(problem, "direction", directions[i].word))
        i++;
    return i;
}

typedef struct {
    int count;
    int64_t values[1 + GFXTUNE_MAX_RANK];
} Axes;

// MIOpen has at least two axes, so a lone one gets an axis that does nothing in front of it.
static Axes read_axes(const Problem *problem, const char *field, int64_t idle) {
    Axes axes = {0};
    axes.count = problem_axes(problem, field, axes.values);
    return axes.count == 1 ? (Axes){2, {idle, axes.values[0]}} : axes;
}

static void add_axes(Text *key, const Axes *axes, char separator) {
    for (int i = 0; i < axes->count; i++)
        text_printf(key, "%c%" PRId64, i ? separator : '-', axes->values[i]);
}

typedef struct {
    int64_t channels;
    Axes size;
    const char *layout_field;
} KeyTensor;

// A set of layouts has a bit for each of the key's three tensors, which is 1 for channels last.
enum { ALL_FIRST = 0, ALL_LAST = 7 };

// Where both layouts give the same memory, the key depends on how the program describes its
// tensors.
static bool has_layouts(const Problem *problem, const KeyTensor *const tensors[3], int layouts) {
    bool fits = true;
    for (int i = 0; i < 3; i++) {
        int64_t positions = 1;
        for (int axis = 0; axis < tensors[i]->size.count; axis++)
            positions *= tensors[i]->size.values[axis];
        fits &= tensors[i]->channels == 1 || positions == 1 ||
                field_says(problem, tensors[i]->layout_field, layouts >> i & 1 ? "nhwc" : "nchw");
    }
    return fits;
}

// MIOpen takes one layout for all three tensors if it can.
static void add_layouts(const Problem *problem, const KeyTensor *const tensors[3],
                        const char *start, const char *ending, Strings *keys) {
    static const char *const names[2][2] = {{"NCHW", "NHWC"}, {"NCDHW", "NDHWC"}};
    const char *const *name = names[tensors[0]->size.count == MOST_AXES];
    bool is_uniform =
        has_layouts(problem, tensors, ALL_FIRST) || has_layouts(problem, tensors, ALL_LAST);
    for (int layouts = ALL_FIRST; layouts <= ALL_LAST; layouts += is_uniform ? ALL_LAST : 1)
        if (has_layouts(problem, tensors, layouts))
            *APPEND(keys->items, keys->count) =
                layouts == ALL_FIRST
                    ? formatted("%s-%s-%s", start, name[0], ending)
                    : formatted("%s-%s-%s-%s-%s", start, name[layouts & 1], name[layouts >> 1 & 1],
                                name[layouts >> 2], ending);
}

static const char *type_name(int64_t dtype) {
    static const char *const names[] = {[GFXTUNE_F32] = "FP32",
                                        [GFXTUNE_F16] = "FP16",
                                        [GFXTUNE_BF16] = "BF16",
                                        [GFXTUNE_I8] = "INT8",
                                        [GFXTUNE_I32] = "INT32"};
    return dtype < (int64_t)COUNT_OF(names) && names[dtype] ? names[dtype] : "";
}

// The key's "input" is x going forward, and y in both backward directions.
static void add_keys(const Pick *pick, Strings *keys) {
    const Problem *problem = &pick->problem;
    int64_t groups = problem_integer(problem, "groups");
    Axes pad = read_axes(problem, "pad", 0), stride = read_axes(problem, "stride", 1);
    Axes dilation = read_axes(problem, "dilation", 1);
    KeyTensor x = {problem_integer(problem, "c"), read_axes(problem, "size", 1), "layout"};
    KeyTensor w = {x.channels / groups, read_axes(problem, "filter", 1), "filter_layout"};
    KeyTensor y = {problem_integer(problem, "k"), x.size, "out_layout"};
    for (int i = 0; i < x.size.count; i++) {
        int64_t reach = dilation.values[i] * (w.size.values[i] - 1) + 1;
        y.size.values[i] = (x.size.values[i] + 2 * pad.values[i] - reach) / stride.values[i] + 1;
    }
    size_t direction = direction_of(problem);
    const KeyTensor *in = direction ? &y : &x, *out = direction ? &x : &y;

    Text key = {0};
    text_printf(&key, "%" PRId64, in->channels);
    add_axes(&key, &in->size, '-');
    add_axes(&key, &w.size, 'x');
    text_printf(&key, "-%" PRId64, out->channels);
    add_axes(&key, &out->size, '-');
    text_printf(&key, "-%" PRId64, problem_integer(problem, "n"));
    add_axes(&key, &pad, 'x');
    add_axes(&key, &stride, 'x');
    add_axes(&key, &dilation, 'x');
    text_add(&key, "-0"); // no bias

    Text ending = {0};
    const char *input = type_name(problem_integer(problem, "dtype"));
    const char *output = type_name(problem_integer(problem, "out"));
    if (input == output)
        text_add(&ending, input);
    else
        text_printf(&ending, "%s%s%s", input, input, output);
    text_printf(&ending, "-%s", directions[direction].letter);
    if (groups > 1)
        text_printf(&ending, "_g%" PRId64, groups);

    add_layouts(problem, (const KeyTensor *[]){in, &w, out}, key.data, ending.data, keys);
    text_free(&ending);
    text_free(&key);
}

static const MiopenSolver *solver_of(const Finalist *finalist) {
    return miopen_solver_by_id(solution_index(finalist->instance, "miopen"));
}

static bool can_name(const Finalist *finalist) {
    return solver_of(finalist) != NULL;
}

static void write_solver(Text *out, const Pick *pick, const Finalist *finalist) {
    const MiopenSolver *solver = solver_of(finalist);
    text_printf(out, "%s:%.6g,%" PRId64 ",miopenConvolution%sAlgo%s", solver->name,
                finalist->time_us / 1e3, finalist->workspace_bytes,
                directions[direction_of(&pick->problem)].in_algorithm, solver->algorithm);
}

// MIOpen's own pick is written too: without a row it would run its Find, which verifies nothing.
// Slower finalists follow, for a caller that has too little workspace for the first.
static void write_row(Text *out, const char *key, const Pick *pick) {
    if (!can_name(pick->finalist))
        return;
    text_printf(out, "%s=", key);
    write_solver(out, pick, pick->finalist);
    for (size_t i = 0; i < pick->final->finalist_count; i++) {
        const Finalist *other = &pick->final->finalists[i];
        if (can_name(other) && other->time_us > pick->finalist->time_us * (1 + 1e-4)) {
            text_add(out, ";");
            write_solver(out, pick, other);
        }
    }
    text_add(out, "\n");
}

// NULL when the fastest is a solver that we do not know.
static char *fastest_instance(const char *solvers) {
    Strings entries = {0};
    strings_add_split(&entries, solvers, ';');
    const MiopenSolver *fastest = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < entries.count; i++) {
        char *time = entries.items[i];
        const char *name = strsep(&time, ":");
        if (time && strtod(time, NULL) < least) {
            least = strtod(time, NULL);
            fastest = miopen_solver_by_name(name);
        }
    }
    strings_free(&entries);
    return fastest ? formatted("miopen.%d", fastest->id) : NULL;
}

static bool read_line(VendorTable *table, const char *line, const Strings *cells, Error *error) {
    const char *equals = strchr(line, '=');
    if (!equals || !strchr(equals, ':') || cells->count < 3)
        return fail(error, EXIT_USAGE,
                    "a line of MIOpen's find database is KEY=SOLVER:TIME,WORKSPACE,ALGORITHM");
    vendor_table_add_base_row(table, formatted("%.*s", (int)(equals - line), line), line,
                              fastest_instance(equals + 1));
    return true;
}

// The provider gives the name after MIOpen's version.
static const char *database_name(const VendorTable *table) {
    const char *name = strchr(vendor_table_version(table, "miopen"), ' ');
    return name && is_plain_cell(name + 1) && ends_with(name, ".ufdb.txt") ? name + 1 : NULL;
}

static bool names_folder(const char *path) {
    struct stat found;
    return ends_with(path, "/") || (stat(path, &found) == 0 && S_ISDIR(found.st_mode));
}

static bool begin(VendorTable *table, Error *error) {
    const char *output = table->request->output, *name = database_name(table);
    if (!names_folder(output)) {
        if (name && !equal(file_name(output), name))
            note("gfxtune: MIOpen reads this table only as $MIOPEN_USER_DB_PATH/%s", name);
        return true;
    }
    if (!name)
        return fail(
            error, EXIT_USAGE,
            "these results do not say what MIOpen calls its user find database; give -o the "
            "name of the *.ufdb.txt that it writes, or tune again");
    table->output = formatted("%s%s%s", output, ends_with(output, "/") ? "" : "/", name);
    return make_folders(output, error);
}

static bool write_table(const ExportRequest *request, Error *error) {
    static const VendorFormat format = {.name = "miopen",
                                        .op = "conv",
                                        .providers = {"miopen"},
                                        .read_line = read_line,
                                        .begin = begin,
                                        .add_keys = add_keys,
                                        .can_name = can_name,
                                        .write_row = write_row};
    return vendor_table_write(&format, request, error);
}

const Exporter miopen_exporter = {.name = "miopen", .write = write_table, .updates_base = true};
