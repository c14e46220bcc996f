#include "export/report/report.h"

#include "base/memory.h"
#include "base/quote.h"
#include "db/summaries.h"
#include "db/timings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const char *const embedded_page_html[], *const embedded_style_css[],
                                                   *const embedded_charts_js[],
                                                       *const embedded_tables_js[],
                                                           *const embedded_selection_js[],
                                                               *const embedded_panels_js[],
                                                                   *const embedded_heat_map_js[],
                                                                       *const embedded_menus_js[];

// To keep the page small, a problem has the times of only MOST_MARKS instances, evenly spaced in
// order of time. The MOST_HEAT_MAPS problems that take longest have every instance's as well.
enum { MOST_MARKS = 48, MOST_HEAT_MAPS = 300 };

static void add_string(Text *json, const char *name, const char *value) {
    text_printf(json, "\"%s\":", name);
    quote_json(json, value);
    text_add(json, ",");
}

static void add_figure(Text *json, const char *name, double value) {
    text_printf(json, "\"%s\":", name);
    text_printf(json, isfinite(value) ? "%.6g," : "null,", value);
}

static double time_of(const Timing *timing) {
    return timing->status == STATUS_OK && timing->same_load ? timing->time_us : INFINITY;
}

static int compare_times(const void *left, const void *right) {
    return (time_of(left) > time_of(right)) - (time_of(left) < time_of(right));
}

static bool add_spread(Text *json, const ExportRequest *request, const Winner *winner,
                       bool heat_map, Error *error) {
    Timings timings = {0};
    bool ok = store_timings(request->store, winner, request->selection.providers, &timings, error);
    if (timings.count)
        qsort(timings.items, timings.count, sizeof *timings.items, compare_times);
    size_t count = 0;
    while (count < timings.count && isfinite(time_of(&timings.items[count])))
        count++;
    size_t marks = count < MOST_MARKS ? count : MOST_MARKS;
    text_printf(json, "\"verified\":%zu,\"times\":[", count);
    for (size_t i = 0; i < marks; i++)
        text_printf(json, "%s%.4g", i ? "," : "",
                    timings.items[i ? i * (count - 1) / (marks - 1) : 0].time_us);
    text_add(json, "],\"by_instance\":[");
    for (size_t i = 0; heat_map && i < count; i++)
        text_printf(json, "%s[%" PRId64 ",%.4g%s]", i ? "," : "", timings.items[i].instance,
                    timings.items[i].time_us, timings.items[i].from_final ? ",true" : "");
    text_add(json, "]");
    free(timings.items);
    return ok;
}

static bool add_winner(Text *json, const ExportRequest *request, const Winner *winner,
                       bool heat_map, Error *error) {
    Problem problem;
    if (!problem_parse(&problem, winner->problem, error))
        return false;
    text_printf(json, "{\"cu_count\":%" PRId64 ",", winner->cu_count);
    add_string(json, "arch", winner->arch);
    add_string(json, "device_name", winner->device_name);
    add_string(json, "problem", winner->problem);
    Text dtype = {0};
    problem_field_text(&problem, op_field(problem.op, "dtype", NULL), &dtype);
    add_string(json, "dtype", text_string(&dtype));
    text_free(&dtype);
    add_string(json, "load", winner->load);
    add_string(json, "cache", winner->cache);
    add_string(json, "provider", winner->provider);
    add_string(json, "instance", winner->instance);
    add_figure(json, "time_us", winner->time_us);
    add_figure(json, "default_us", winner->default_time_us);
    add_figure(json, "floor_us", winner->floor_us);
    add_figure(json, "tflops", winner->tflops);
    add_figure(json, "gbps", winner->gbps);
    bool ok = add_spread(json, request, winner, heat_map, error);
    text_add(json, "}");
    return ok;
}

static int compare_descending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

static bool add_winners(Text *json, const ExportRequest *request, const Winners *winners,
                        Error *error) {
    size_t count = winners->count, heat_maps = 0;
    double *totals = allocate(2 * count + 1, sizeof *totals), *sorted = totals + count;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = store_count(request->store, winners->items[i].problem, request->selection.workload,
                         &totals[i], error);
        sorted[i] = totals[i] *= winners->items[i].time_us;
    }
    qsort(sorted, count, sizeof *sorted, compare_descending);
    double least_total = count > MOST_HEAT_MAPS ? sorted[MOST_HEAT_MAPS - 1] : 0;
    for (size_t i = 0; ok && i < count; i++) {
        bool heat_map = totals[i] >= least_total && heat_maps++ < MOST_HEAT_MAPS;
        text_add(json, i ? ",\n" : "\n");
        ok = add_winner(json, request, &winners->items[i], heat_map, error);
    }
    free(totals);
    return ok;
}

static bool add_data(Text *json, const ExportRequest *request, Error *error) {
    Winners winners = {0};
    text_add(json, "{\"version\":\"" GFXTUNE_VERSION "\",\n");
    bool ok = store_summaries(request->store, &request->selection, json, error) &&
              store_winners(request->store, &request->selection, &winners, error);
    if (ok && strstr(json->data, "\"tried\":[]"))
        ok = fail(error, EXIT_FOUND,
                  "nothing was written: the database has no result in this selection");
    text_add(json, "\"winners\":[");
    ok = ok && add_winners(json, request, &winners, error);
    text_add(json, "]}");
    winners_free(&winners);
    return ok;
}

// In JSON these stand only inside strings, where an escape means the same, and ends no element.
static void add_inert(Text *page, const char *json) {
    while (*json) {
        size_t length = strcspn(json, "<>&");
        text_add_bytes(page, json, length);
        json += length;
        if (*json)
            text_printf(page, "\\u%04x", (unsigned)*json++);
    }
}

bool export_report(const ExportRequest *request, Error *error) {
    Text json = {0}, page = {0};
    bool ok = add_data(&json, request, error);
    text_printf(&page, "%s<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">\n",
                embedded_page_html[0], embedded_style_css[0]);
    add_inert(&page, json.data);
    const char *scripts[] = {embedded_charts_js[0],    embedded_tables_js[0],
                             embedded_selection_js[0], embedded_panels_js[0],
                             embedded_heat_map_js[0],  embedded_menus_js[0]};
    text_add(&page, "\n</script>\n<script>\n");
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        text_add(&page, scripts[i]);
    text_add(&page, "</script>\n");
    ok = ok && export_bytes(request, page.data, page.length, error);
    text_free(&page);
    text_free(&json);
    return ok;
}
