// The configurations of SGLang's expert kernel.
#include "export/vendor/server_table.h"

static bool write_tables(const ExportRequest *request, Error *error) {
    return server_tables_write(&sglang_server, request, error);
}

const Exporter sglang_exporter = {.name = "sglang", .write = write_tables};
