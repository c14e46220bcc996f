// What the PyTorch package knows of a table, beyond its bundle.
#ifndef GFXTUNE_EXPORT_CODEGEN_TORCH_TABLE_H
#define GFXTUNE_EXPORT_CODEGEN_TORCH_TABLE_H

#include "export/codegen/header.h"

// For its library, as C: where each field lies, and the vendors' times. Gives the number of those.
size_t torch_table_facts(const Catalog *catalog, Text *out);
// For its Python, as JSON: the operations' fields and tensors, and the tuned problems.
void torch_table_description(const Catalog *catalog, const char *name, Text *out);

#endif
