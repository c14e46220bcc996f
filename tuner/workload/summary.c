#include "workload/summary.h"

#include "base/memory.h"
#include "base/progress.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_MALFORMED_SHOWN = 100 };

static Remark *find_remark(Summary *summary, RemarkKind kind, const char *text) {
    for (size_t i = 0; i < summary->remark_count; i++) {
        Remark *remark = &summary->remarks[i];
        if (remark->kind == kind && strncmp(remark->text, text, sizeof remark->text - 1) == 0)
            return remark;
    }
    return NULL;
}

Remark *summary_remark(Summary *summary, RemarkKind kind, const char *text, int64_t line) {
    if (summary->remark_count >= MOST_REMARKS && !find_remark(summary, kind, text))
        text = "more than this summary has room to name";
    Remark *remark = find_remark(summary, kind, text);
    if (!remark) {
        remark = &summary->remarks[summary->remark_count++];
        *remark = (Remark){.kind = kind, .first_line = line};
        COPY_STRING(remark->text, text);
    }
    return remark;
}

void summary_add_malformed(Summary *summary, const char *file, int64_t line, const char *cause) {
    if (++summary->malformed > MOST_MALFORMED_SHOWN)
        return;
    if (line)
        note("%s:%" PRId64 ": malformed, skipped: %s", file, line, cause);
    else
        note("%s: malformed, skipped: %s", file, cause);
}

static const char *plural(int64_t count) {
    return count == 1 ? "" : "s";
}

static void print_remark(const Remark *remark) {
    static const char *const kinds[] = {"not tunable", "left out", "assumed", "ignored"};
    Text where = {0};
    if (remark->records) {
        text_printf(&where, " (%" PRId64 " record%s", remark->records, plural(remark->records));
        if (remark->first_line)
            text_printf(&where, ", %s line %" PRId64, remark->records == 1 ? "at" : "from",
                        remark->first_line);
        text_add(&where, ")");
    }
    note("  %s: %s%s", kinds[remark->kind], remark->text, text_string(&where));
    text_free(&where);
}

void summary_print(const Summary *summary, const char *file) {
    int64_t records = summary->tunable + summary->not_tunable + summary->malformed;
    if (!records)
        return;
    Text rest = {0};
    if (summary->malformed)
        text_printf(&rest, ", %" PRId64 " malformed", summary->malformed);
    if (summary->malformed > MOST_MALFORMED_SHOWN)
        text_printf(&rest, " (the first %d are shown)", MOST_MALFORMED_SHOWN);
    if (summary->other_lines)
        text_printf(&rest, "; %" PRId64 " other line%s", summary->other_lines,
                    plural(summary->other_lines));
    note("%s: %" PRId64 " record%s: %" PRId64 " tunable, %" PRId64 " not tunable%s", file, records,
         plural(records), summary->tunable, summary->not_tunable, text_string(&rest));
    text_free(&rest);
    for (RemarkKind kind = REMARK_NOT_TUNABLE; kind <= REMARK_IGNORED; kind++)
        for (size_t i = 0; i < summary->remark_count; i++)
            if (summary->remarks[i].kind == kind)
                print_remark(&summary->remarks[i]);
}
