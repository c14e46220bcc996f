// A folder for `pip install`: a bundle, the files of export/torch, and what those need to know of
// the table. Only the package's folder takes the prefix, since its library is loaded by itself.
#include "base/files.h"
#include "base/progress.h"
#include "export/codegen/bundle_files.h"
#include "export/codegen/torch_table.h"

#include <stdlib.h>
#include <string.h>

extern const char *const embedded_torch_package[];

static bool write_into(const ExportRequest *request, const char *name, const char *text,
                       Error *error) {
    char *path = formatted("%s/%s", request->output, name), *folder = path_beside(path, ".");
    bool ok = make_folders(folder, error) && write_file(path, text, strlen(text), true, error);
    free(folder);
    free(path);
    return ok;
}

static bool write_fixed_files(const ExportRequest *request, Error *error) {
    Strings names = {0};
    strings_add_split(&names, embedded_torch_package[0], ';');
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++)
        ok = write_into(request, names.items[i], embedded_torch_package[i + 1], error);
    strings_free(&names);
    return ok;
}

static bool write_package(const ExportRequest *request, const Catalog *catalog, Error *error) {
    ExportRequest inner = *request;
    char *folder = formatted("%s/bundle", request->output);
    inner.output = folder;
    inner.prefix = "gfxtune";
    Text facts = {0}, description = {0};
    if (!torch_table_facts(catalog, &facts))
        note("gfxtune: no vendor's library was timed, so the package will prefer its own kernels "
             "wherever they can run");
    torch_table_description(catalog, request->prefix, &description);
    bool ok = bundle_write_files(&inner, catalog, error) && write_fixed_files(request, error) &&
              write_into(request, "source/facts.h", facts.data, error) &&
              write_into(request, "package/table.json", description.data, error);
    if (ok)
        note("gfxtune: `pip install` this folder, and call %s_torch.apply(model)", request->prefix);
    text_free(&description);
    text_free(&facts);
    free(folder);
    return ok;
}

static bool write_torch(const ExportRequest *request, Error *error) {
    return bundle_export(request, "a PyTorch package", write_package, error);
}

const Exporter torch_exporter = {"torch", write_torch, .obeys_limits = true, .writes_code = true};
