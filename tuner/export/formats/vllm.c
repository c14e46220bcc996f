// The configurations of vLLM's expert kernel.
#include "export/vendor/server_table.h"

static bool write_tables(const ExportRequest *request, Error *error) {
    return server_tables_write(&vllm_server, request, error);
}

const Exporter vllm_exporter = {.name = "vllm", .write = write_tables};
