#include "export/export.h"

static bool write_csv(const ExportRequest *request, Error *error) {
    return export_rows(request, TABLE_CSV, error);
}

const Exporter csv_exporter = {"csv", write_csv, .obeys_limits = true};
