// The report: one page, which holds its data as JSON and draws it with the scripts in this folder.
#ifndef GFXTUNE_EXPORT_REPORT_REPORT_H
#define GFXTUNE_EXPORT_REPORT_REPORT_H

#include "export/export.h"

bool export_report(const ExportRequest *request, Error *error);

#endif
