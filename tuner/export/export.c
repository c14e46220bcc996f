#include "export/export.h"

#include "base/memory.h"
#include "base/suggest.h"

extern const Exporter header_exporter, csv_exporter, json_exporter;

static const Exporter *const exporters[] = {&header_exporter, &csv_exporter, &json_exporter};

const Exporter *exporter_find(const char *name, Error *error) {
    const char *names[COUNT_OF(exporters) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(exporters); i++)
        names[i] = exporters[i]->name;
    int index = choose_word(name, names, "format", error);
    return index < 0 ? NULL : exporters[index];
}
