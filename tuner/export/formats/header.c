#include "export/codegen/header.h"

static bool write_header(const ExportRequest *request, Error *error) {
    Catalog catalog;
    Text text = {0};
    bool ok = catalog_make(&catalog, request, error) &&
              header_text(&catalog, request, "", &text, error) &&
              export_bytes(request, text.data, text.length, error);
    text_free(&text);
    catalog_free(&catalog);
    return ok;
}

const Exporter header_exporter = {"header", write_header, .obeys_limits = true,
                                  .writes_code = true};
