#include "export/codegen/bundle_files.h"

static bool write_bundle(const ExportRequest *request, Error *error) {
    return bundle_export(request, "a bundle", bundle_write_files, error);
}

const Exporter bundle_exporter = {"bundle", write_bundle, .obeys_limits = true,
                                  .writes_code = true};
