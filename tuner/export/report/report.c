#include "export/report/report.h"

#include "base/quote.h"
#include "db/summaries.h"
#include "db/timings.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const char *const embedded_page_html[],
    *const embedded_style_css[], *const embedded_charts_js[], *const embedded_script_js[];

// Of a problem's instances, the page shows this many, evenly spaced in order of time.
enum { MOST_MARKS = 48 };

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
    return timing->status == STATUS_OK ? timing->time_us : INFINITY;
}

static int compare_times(const void *left, const void *right) {
    return (time_of(left) > time_of(right)) - (time_of(left) < time_of(right));
}

static bool add_spread(Text *json, const ExportRequest *request, const Winner *winner,
                       Error *error) {
    Timings timings = {0};
    bool ok = store_timings(request->store, winner, request->selection.providers, &timings, error);
    if (timings.count)
        qsort(timings.items, timings.count, sizeof *timings.items, compare_times);
    size_t count = 0;
    while (count < timings.count && timings.items[count].status == STATUS_OK)
        count++;
    size_t marks = count < MOST_MARKS ? count : MOST_MARKS;
    text_printf(json, "\"verified\":%zu,\"times\":[", count);
    for (size_t i = 0; i < marks; i++)
        text_printf(json, "%s%.4g", i ? "," : "",
                    timings.items[i ? i * (count - 1) / (marks - 1) : 0].time_us);
    text_add(json, "]");
    free(timings.items);
    return ok;
}

static bool add_winner(Text *json, const ExportRequest *request, const Winner *winner,
                       Error *error) {
    Problem problem;
    if (!problem_parse(&problem, winner->problem, error))
        return false;
    text_printf(json, "{\"cu_count\":%" PRId64 ",", winner->cu_count);
    add_string(json, "arch", winner->arch);
    add_string(json, "device_name", winner->device_name);
    add_string(json, "problem", winner->problem);
    add_string(json, "dtype", word_name(input_dtypes, problem_integer(&problem, "dtype")));
    add_string(json, "provider", winner->provider);
    add_string(json, "instance", winner->instance);
    add_figure(json, "time_us", winner->time_us);
    add_figure(json, "default_us", winner->default_time_us);
    add_figure(json, "tflops", winner->tflops);
    add_figure(json, "gbps", winner->gbps);
    bool ok = add_spread(json, request, winner, error);
    text_add(json, "}");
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
    for (size_t i = 0; ok && i < winners.count; i++) {
        text_add(json, i ? ",\n" : "\n");
        ok = add_winner(json, request, &winners.items[i], error);
    }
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
    text_printf(&page, "\n</script>\n<script>\n%s\n%s</script>\n", embedded_charts_js[0],
                embedded_script_js[0]);
    ok = ok && export_bytes(request, page.data, page.length, error);
    text_free(&page);
    text_free(&json);
    return ok;
}
