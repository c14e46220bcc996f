// gfxtune diff
#include "base/files.h"
#include "base/number.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/database_options.h"
#include "diff/changes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static struct {
    const char *threshold;
    bool all;
} given;

static const Option options[] = {
    {"--threshold", "PERCENT", OPTION_TEXT, &given.threshold, "5",
     "a smaller move never counts, however quiet the card"},
    {"--all", NULL, OPTION_SWITCH, &given.all, NULL, "list the unchanged problems too"},
    {0},
};

typedef struct {
    Store *store;
    Selection selection;
    const char *run_id;
    Snapshot snapshot;
} Side;

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static bool find_tag_or_run(Side *side, const char *operand, Error *error) {
    bool only_tag = starts_with(operand, "tag:"), only_run = starts_with(operand, "run:");
    const char *name = only_tag || only_run ? strchr(operand, ':') + 1 : operand;
    if (!file_exists(database_path()))
        return fail(error, EXIT_USAGE,
                    "there is no file %s, and no database %s to have such a tag or run", operand,
                    database_path());
    bool is_tag = false, is_run = false;
    side->store = store_open(database_path(), false, error);
    if (!side->store || (!only_run && !store_knows_tag(side->store, name, &is_tag, error)) ||
        (!only_tag && !store_knows_run(side->store, name, &is_run, error)))
        return false;
    if (is_tag && side->selection.tag)
        return fail(error, EXIT_USAGE, "%s is a tag, so --tag has nothing to select", operand);
    *(is_tag ? &side->selection.tag : &side->run_id) = name;
    return is_tag || is_run ||
           fail(error, EXIT_USAGE, "%s is neither a file, nor a tag or a run in %s", operand,
                database_path());
}

static bool read_side(Side *side, const char *operand, Error *error) {
    if (!selection_from_options(&side->selection, error))
        return false;
    if (is_file(operand))
        side->store = store_open(operand, false, error);
    else if (!find_tag_or_run(side, operand, error))
        return false;
    return side->store &&
           store_snapshot(side->store, &side->selection, side->run_id, &side->snapshot, error);
}

static void close_side(Side *side) {
    snapshot_free(&side->snapshot);
    store_close(side->store);
}

static void device_cells(const Place *place, Table *table) {
    table_text(table, "arch", place->arch);
    table_integer(table, "cu_count", place->cu_count);
    table_text(table, "device_name", place->device_name);
}

static void print_change(const Change *change, Table *table) {
    const Standing *old = change->old, *new = change->new, *either = new ? new : old;
    table_text(table, "change", change_name(change->kind));
    device_cells(change->place, table);
    if (either) {
        table_text(table, "problem", change->place->problem);
        table_text(table, "provider", either->provider);
        table_text(table, "instance", either->instance);
    }
    if (old) {
        table_text(table, "old_instance", old->instance);
        table_figure(table, "old_us", old->time_us);
    }
    if (new)
        table_figure(table, "new_us", new->time_us);
    table_figure(table, "ratio", change->ratio);
    table_figure(table, "noise", change->noise);
    table_figure(table, "control_ratio", change->control_ratio);
    table_text(table, "detail", change->detail);
    table_end_row(table);
}

static void print_failure(const Failure *failure, Table *table) {
    char *change = formatted("newly_%s", status_name(failure->status));
    char *detail = formatted("%.*s", (int)strcspn(failure->detail, "\n"), failure->detail);
    table_text(table, "change", change);
    device_cells(&failure->place, table);
    table_text(table, "problem", failure->place.problem);
    table_text(table, "provider", failure->provider);
    table_text(table, "instance", failure->instance);
    table_text(table, "detail", detail);
    table_end_row(table);
    free(detail);
    free(change);
}

static int compare_with_standing(const void *place, const void *standing) {
    return compare_places(place, &((const Standing *)standing)->place);
}

// A failure on a problem that the old side had not solved is no step back.
static bool print_new_failures(const Side *old, const Side *new, Table *table, size_t *count,
                               Error *error) {
    bool is_whole_database = !old->run_id && !old->selection.tag;
    for (size_t i = 0; i < new->snapshot.failure_count; i++) {
        const Failure *failure = &new->snapshot.failures[i];
        const Standing *then =
            bsearch(&failure->place, old->snapshot.standings, old->snapshot.standing_count,
                    sizeof *then, compare_with_standing);
        bool had_failed = true;
        if (then && !store_had_failed(old->store, failure,
                                      is_whole_database ? INT64_MAX : then->finished_at,
                                      &had_failed, error))
            return false;
        if (!had_failed)
            print_failure(failure, table);
        *count += !had_failed;
    }
    return true;
}

static bool is_listed(const Change *change) {
    return given.all || change->kind != CHANGE_UNCHANGED;
}

// A table for people leaves out the columns that would say nothing.
static Table *begin_table(const Changes *changes) {
    bool one_device = true, same_instances = true;
    for (size_t i = 0; i < changes->count; i++) {
        const Change *change = &changes->items[i];
        one_device &= compare_devices(changes->items[0].place, change->place) == 0;
        same_instances &= !is_listed(change) || !change->old || !change->new ||
                          equal(change->old->instance, change->new->instance);
    }
    bool for_people = equal(output_format, "table");
    Table *table =
        output_table(for_people && one_device ? "change" : "change arch cu_count device_name");
    table_columns(table, "problem instance old_us new_us ratio noise control_ratio detail");
    if (!for_people || !same_instances)
        table_columns(table, "provider old_instance");
    return table;
}

static bool summarise(const size_t counts[CHANGE_KIND_COUNT], size_t failures, Error *error) {
    Text summary = {0};
    size_t regressions = failures;
    if (failures)
        text_printf(&summary, "%zu newly failing", failures);
    for (int kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        if (counts[kind])
            text_printf(&summary, "%s%zu %s", summary.length ? ", " : "", counts[kind],
                        change_name((ChangeKind)kind));
        regressions += is_regression((ChangeKind)kind) ? counts[kind] : 0;
    }
    if (regressions)
        error_set(error, EXIT_FOUND, "regressed: %s", text_string(&summary));
    else
        note("gfxtune: no regression: %s", text_string(&summary));
    text_free(&summary);
    return regressions == 0;
}

static bool compare_sides(const Side *old, const Side *new, double threshold, Error *error) {
    Changes changes = find_changes(&old->snapshot, &new->snapshot, threshold);
    Table *table = begin_table(&changes);
    size_t failures = 0, counts[CHANGE_KIND_COUNT] = {0};
    bool ok = print_new_failures(old, new, table, &failures, error);
    for (size_t i = 0; ok && i < changes.count; i++) {
        counts[changes.items[i].kind]++;
        if (is_listed(&changes.items[i]))
            print_change(&changes.items[i], table);
    }
    (ok ? table_end : table_discard)(table);
    fflush(stdout);
    free(changes.items);
    return ok && summarise(counts, failures, error);
}

static bool diff(const Strings *operands, Error *error) {
    double percent = 0;
    if (operands->count != 2)
        return fail(error, EXIT_USAGE, "diff takes two databases, tags or runs: OLD NEW");
    if (!parse_real(given.threshold, &percent, error))
        return fail_within(error, "--threshold");
    if (percent < 0)
        return fail(error, EXIT_USAGE, "--threshold cannot be negative");
    Side old = {0}, new = {0};
    bool ok = read_side(&old, operands->items[0], error) &&
              read_side(&new, operands->items[1], error) &&
              (old.snapshot.standing_count ||
               fail(error, EXIT_USAGE, "%s has no winner in this selection to compare with",
                    operands->items[0])) &&
              compare_sides(&old, &new, percent / 100, error);
    close_side(&old);
    close_side(&new);
    return ok;
}

const Command diff_command = {"diff",
                              "OLD NEW",
                              "regressions and gains between two databases, tags or runs",
                              OPERANDS_REQUIRED,
                              {options, database_options, selection_options, table_options},
                              diff};
