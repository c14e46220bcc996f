#include "export/export.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/suggest.h"
#include "db/verdicts.h"

#include <math.h>

const Exporter *exporter_find(const char *name, Error *error) {
    Suggestion suggestion = {.given = name};
    for (const Exporter *const *exporter = exporters; *exporter; exporter++) {
        if (equal((*exporter)->name, name))
            return *exporter;
        suggestion_offer(&suggestion, (*exporter)->name);
    }
    suggestion_refuse(&suggestion, "format", error);
    return NULL;
}

bool export_warn_about(const ExportRequest *request, const Winners *winners, Error *error) {
    size_t widened = 0;
    double widest = 1;
    for (size_t i = 0; i < winners->count; i++) {
        widened += winners->items[i].tolerance > 1;
        widest = fmax(widest, winners->items[i].tolerance);
    }
    if (widened)
        note("gfxtune: warning: %zu of the winners were verified with --tolerance up to %g",
             widened, widest);
    Strings warnings = {0};
    bool ok = store_wrong_elsewhere(request->store, winners, &warnings, error);
    for (size_t i = 0; i < warnings.count; i++)
        note("gfxtune: warning: %s", warnings.items[i]);
    strings_free(&warnings);
    return ok;
}

bool export_winners(const ExportRequest *request, Winners *winners, Error *error) {
    return store_winners(request->store, &request->selection, winners, error) &&
           (winners->count ||
            fail(error, EXIT_FOUND,
                 "nothing was written: the database has no winner in this selection")) &&
           export_warn_about(request, winners, error);
}

bool export_bytes(const ExportRequest *request, const char *bytes, size_t count, Error *error) {
    if (!equal(request->output, "-"))
        return write_file(request->output, bytes, count, true, error);
    fwrite(bytes, 1, count, stdout);
    return true;
}
