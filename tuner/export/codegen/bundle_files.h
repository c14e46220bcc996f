// The files of a bundle, for the formats that are one or hold one.
#ifndef GFXTUNE_EXPORT_CODEGEN_BUNDLE_FILES_H
#define GFXTUNE_EXPORT_CODEGEN_BUNDLE_FILES_H

#include "export/codegen/header.h"

typedef bool BundleWriter(const ExportRequest *request, const Catalog *catalog, Error *error);

// Makes the catalog of what a bundle can hold, and hands it to `write`. `what` names the output
// when that is no folder.
bool bundle_export(const ExportRequest *given, const char *what, BundleWriter *write, Error *error);
BundleWriter bundle_write_files;

#endif
