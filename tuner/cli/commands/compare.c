// gfxtune compare
#include "base/memory.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/database_options.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// One device's winners, sorted by problem.
typedef struct {
    const Winner *winners;
    size_t count;
    char *label; // NAME/CUS
} ComparedCard;

typedef struct {
    ComparedCard *items;
    size_t count;
} Sides;

static Sides split_by_device(const Winners *winners) {
    Sides sides = {0};
    for (size_t i = 0; i < winners->count; i++) {
        const Winner *winner = &winners->items[i];
        if (i == 0 || winner->device_id != winner[-1].device_id)
            *APPEND(sides.items, sides.count) = (ComparedCard){
                winner, 0, formatted("%s/%" PRId64, winner->device_name, winner->cu_count)};
        sides.items[sides.count - 1].count++;
    }
    return sides;
}

// Exact matches are tried first, so that "MI300" can be chosen beside "MI300X".
static bool matches(const ComparedCard *side, const char *card, bool exactly) {
    const Winner *device = side->winners;
    if (exactly)
        return equal(card, side->label) || equal(card, device->device_name) ||
               equal(card, device->arch);
    char *pattern = formatted("*%s*", card);
    bool found = fnmatch(pattern, side->label, FNM_CASEFOLD) == 0;
    free(pattern);
    return found;
}

static const ComparedCard *find_side(const Sides *sides, const char *card, Error *error) {
    const ComparedCard *found = NULL;
    size_t count = 0;
    for (int exactly = 1; exactly >= 0 && count == 0; exactly--) {
        for (size_t i = 0; i < sides->count; i++) {
            if (matches(&sides->items[i], card, exactly)) {
                found = &sides->items[i];
                count++;
            }
        }
    }
    if (count == 1)
        return found;
    error_set(error, EXIT_USAGE, "'%s' matches %s; the devices with winners are:%s", card,
              count ? "several devices" : "no device", sides->count ? "" : " none");
    for (size_t i = 0; i < sides->count; i++)
        error_append(error, "\n  %s (%s)", sides->items[i].label, sides->items[i].winners->arch);
    return NULL;
}

static int compare_problem(const void *problem, const void *winner) {
    return strcmp(problem, ((const Winner *)winner)->problem);
}

static void add_row(Table *table, const Winner *first, const Winner *second) {
    table_text(table, "problem", first->problem);
    table_figure(table, "first_us", first->time_us);
    table_figure(table, "second_us", second->time_us);
    table_figure(table, "speedup", first->time_us / second->time_us);
    table_text(table, "first_instance", first->instance);
    table_text(table, "second_instance", second->instance);
    table_end_row(table);
}

static bool compare_sides(const ComparedCard *first, const ComparedCard *second, Error *error) {
    if (first == second)
        return fail(error, EXIT_USAGE, "both names mean %s", first->label);
    Table *table =
        output_table("problem first_us second_us speedup first_instance second_instance");
    size_t compared = 0, unlike = 0, second_faster = 0;
    double log_sum = 0;
    for (const Winner *a = first->winners; a < first->winners + first->count; a++) {
        const Winner *b =
            bsearch(a->problem, second->winners, second->count, sizeof *b, compare_problem);
        if (b && equal(a->load, b->load) && equal(a->cache, b->cache)) {
            add_row(table, a, b);
            compared++;
            second_faster += b->time_us < a->time_us;
            log_sum += log(a->time_us / b->time_us);
        } else {
            unlike += b != NULL;
        }
    }
    table_end(table);
    if (unlike)
        note("gfxtune: left out %zu that the two timed with different --load or --cache", unlike);
    if (!compared)
        return fail(error, EXIT_FOUND, "%s and %s have no problem to compare", first->label,
                    second->label);
    note("gfxtune: %s is %.3f times as fast as %s (geometric mean), and faster on %zu of %zu "
         "problems",
         second->label, exp(log_sum / (double)compared), first->label, second_faster, compared);
    return true;
}

static bool compare(const Strings *operands, Error *error) {
    if (operands->count != 2)
        return fail(error, EXIT_USAGE,
                    "compare needs two devices, each as an arch or a part of its name, as in "
                    "`gfxtune compare MI300X gfx950`");
    Query query;
    Winners winners = {0};
    bool ok = query_from_options(&query, error) &&
              store_winners(query.store, &query.selection, &winners, error);
    store_close(query.store);
    Sides sides = split_by_device(&winners);
    const ComparedCard *first = ok ? find_side(&sides, operands->items[0], error) : NULL;
    const ComparedCard *second = first ? find_side(&sides, operands->items[1], error) : NULL;
    ok = second && compare_sides(first, second, error);
    for (size_t i = 0; i < sides.count; i++)
        free(sides.items[i].label);
    free(sides.items);
    winners_free(&winners);
    return ok;
}

const Command compare_command = {"compare",
                                 "CARD CARD",
                                 "two devices on the problems that both have tuned",
                                 OPERANDS_REQUIRED,
                                 {database_options, selection_options, table_options},
                                 compare};
