#include "export/header.h"

static bool write_header(const ExportRequest *request, Error *error) {
    Book book;
    Text text = {0};
    bool ok = book_make(&book, request, error) && header_text(&book, request, "", &text, error) &&
              export_bytes(request, text.data, text.length, error);
    text_free(&text);
    book_free(&book);
    return ok;
}

const Exporter header_exporter = {"header", write_header, .obeys_limits = true,
                                  .writes_code = true};
