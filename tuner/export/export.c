#include "export/export.h"

#include "base/files.h"
#include "base/suggest.h"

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

bool export_winners(const ExportRequest *request, Winners *winners, Error *error) {
    return store_winners(request->store, &request->selection, winners, error) &&
           (winners->count ||
            fail(error, EXIT_FOUND,
                 "nothing was written: the database has no winner in this selection"));
}

bool export_bytes(const ExportRequest *request, const char *bytes, size_t count, Error *error) {
    if (!equal(request->output, "-"))
        return write_file(request->output, bytes, count, true, error);
    fwrite(bytes, 1, count, stdout);
    return true;
}
