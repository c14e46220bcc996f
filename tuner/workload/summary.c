// What became of each record of a file, told on standard error once the file is read.
#include "base/progress.h"
#include "workload/workload_source.h"

#include <inttypes.h>
#include <stdarg.h>

Remark *summary_remark(Summary *summary, RemarkKind kind, int64_t line, const char *format, ...) {
    static const char no_room[] = "more than this summary has room to name";
    Remark remark = {.kind = kind, .first_line = line};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(remark.text, sizeof remark.text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < summary->remark_count; i++)
        if (summary->remarks[i].kind == kind && equal(summary->remarks[i].text, remark.text))
            return &summary->remarks[i];
    if (summary->remark_count >= MOST_REMARKS && !equal(remark.text, no_room))
        return summary_remark(summary, kind, line, no_room);
    summary->remarks[summary->remark_count] = remark;
    return &summary->remarks[summary->remark_count++];
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static void print_remark(const Remark *remark) {
    static const char *const kinds[] = {"not tunable", "left out", "assumed", "ignored"};
    ScopedText where = {0};
    if (remark->records) {
        text_printf(&where, " (%" PRId64 " record%s", remark->records, plural(remark->records));
        if (remark->first_line)
            text_printf(&where, ", %s line %" PRId64, remark->records == 1 ? "at" : "from",
                        remark->first_line);
        text_add(&where, ")");
    }
    note("  %s: %s%s", kinds[remark->kind], remark->text, text_string(&where));
}

void summary_print(const Summary *summary, const char *file) {
    int64_t records = summary->tunable + summary->not_tunable + summary->malformed;
    if (!records)
        return;
    ScopedText rest = {0};
    if (summary->malformed)
        text_printf(&rest, ", %" PRId64 " malformed", summary->malformed);
    if (summary->malformed > MOST_MALFORMED_SHOWN)
        text_printf(&rest, " (the first %d are shown)", MOST_MALFORMED_SHOWN);
    if (summary->other_lines)
        text_printf(&rest, "; %" PRId64 " other line%s", summary->other_lines,
                    plural(summary->other_lines));
    note("%s: %" PRId64 " record%s: %" PRId64 " tunable, %" PRId64 " not tunable%s", file, records,
         plural(records), summary->tunable, summary->not_tunable, text_string(&rest));
    for (RemarkKind kind = REMARK_NOT_TUNABLE; kind <= REMARK_IGNORED; kind++)
        for (size_t i = 0; i < summary->remark_count; i++)
            if (summary->remarks[i].kind == kind)
                print_remark(&summary->remarks[i]);
}
