#include "export/export.h"

static bool write_json(const ExportRequest *request, Error *error) {
    return export_rows(request, TABLE_JSON, error);
}

const Exporter json_exporter = {"json", write_json, .obeys_limits = true};
