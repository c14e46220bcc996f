// A folder with the table, the code objects, the launcher and a CMake package. Only the table
// depends on the database, and it is written after the code that it names, so a reader finds the
// old bundle or the new one.
#include "export/codegen/bundle_files.h"

#include "backend/devices.h"
#include "base/files.h"
#include "base/progress.h"
#include "export/codegen/helpers.h"
#include "export/codegen/launcher.h"
#include "export/survey/rebuild.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const ExportRequest *request;
    char *code_folder;
    Strings files; // the distinct code objects' names
    size_t bytes;
    Text embeddings, rows, helper_rows;
} Bundle;

static bool write_code(Bundle *bundle, const char *name, const Text *code, Error *error) {
    text_printf(&bundle->embeddings, "GFXTUNE_EMBED(gfxtune_code%zu, \"%s/%s\")\n",
                bundle->files.count, file_name(bundle->code_folder), name);
    strings_add(&bundle->files, name);
    bundle->bytes += code->length;
    char *path = formatted("%s/%s", bundle->code_folder, name);
    bool ok = write_file(path, code->data, code->length, true, error);
    free(path);
    return ok;
}

// Named by its content, so that builds notice a change.
static bool add_code(Bundle *bundle, Text *rows, const char *arch, const char *kernel,
                     const Text *code, Error *error) {
    Digest digest = digest_start();
    digest_add_bytes(&digest, code->data, code->length);
    char hash[DIGEST_TEXT_SIZE];
    digest_text(&digest, hash);
    char *name = formatted("%s-%s-%.16s.bin", arch, kernel, hash);
    size_t index = 0;
    while (index < bundle->files.count && !equal(bundle->files.items[index], name))
        index++;
    text_printf(rows, "    {gfxtune_code%zu, %zu},\n", index, code->length);
    bool ok = index < bundle->files.count || write_code(bundle, name, code, error);
    free(name);
    return ok;
}

static bool add_helper_code(Bundle *bundle, const Survey *survey, const Toolchain *toolchain,
                            Error *error) {
    if (!helpers_are_needed(survey)) {
        text_add(&bundle->helper_rows, "    {NULL, 0},\n");
        return true;
    }
    Text code = {0};
    bool ok = helpers_build(&survey->device, toolchain, &code, error) &&
              add_code(bundle, &bundle->helper_rows, toolchain->arch, "helpers", &code, error);
    text_free(&code);
    return ok;
}

static bool add_device_code(Bundle *bundle, const Catalog *catalog, size_t device, Error *error) {
    Toolchain toolchain;
    bool ok = toolchain_open(&toolchain, &catalog->surveys.items[device].device, NULL, error);
    for (size_t i = 0; ok && i < catalog->listing_count; i++) {
        const Listing *listing = &catalog->listings[i];
        Text code = {0};
        ok = (size_t)listing->device != device ||
             (kernel_build(listing->kernel, &listing->variant->problems[0]->problem, &toolchain,
                           &code, error) &&
              add_code(bundle, &bundle->rows, toolchain.arch, listing->kernel->stored.name, &code,
                       error));
        text_free(&code);
    }
    ok = ok && add_helper_code(bundle, &catalog->surveys.items[device], &toolchain, error);
    toolchain_close(&toolchain);
    return ok;
}

// Unless the build chooses a backend, it is the first that was tuned.
static void add_backends(Text *out, const Surveys *surveys) {
    Text first = {0};
    text_add(out, "\n");
    for (const char *const *name = backend_names; *name; name++) {
        size_t i = 0;
        while (i < surveys->count && !equal(surveys->items[i].device.backend, *name))
            i++;
        if (i == surveys->count)
            continue;
        text_add(out, "#define GFXTUNE_TUNED_ON_");
        text_add_capitals(out, *name);
        text_add(out, "\n");
        if (!first.length)
            text_add_capitals(&first, *name);
    }
    text_printf(out,
                "#if !defined(GFXTUNE_BUNDLE_HIP) && !defined(GFXTUNE_BUNDLE_CUDA) && "
                "!defined(GFXTUNE_BUNDLE_CPU)\n#define GFXTUNE_BUNDLE_%s\n#endif\n",
                text_string(&first));
    text_free(&first);
}

static bool write_part(const ExportRequest *request, const char *suffix, const Text *text,
                       Error *error) {
    char *path = formatted("%s/%s_%s", request->output, request->prefix, suffix);
    bool ok = write_file(path, text->data, text->length, true, error);
    free(path);
    return ok;
}

static bool write_source(const ExportRequest *request, const char *suffix, void (*make)(Text *),
                         Error *error) {
    Text text = {0}, renamed = {0};
    make(&text);
    add_renamed(&renamed, text.data, request->prefix, !ends_with(suffix, ".cmake"));
    bool ok = write_part(request, suffix, &renamed, error);
    text_free(&renamed);
    text_free(&text);
    return ok;
}

static bool write_table(const Bundle *bundle, const Catalog *catalog, Error *error) {
    Text appendix = {0}, text = {0};
    add_backends(&appendix, &catalog->surveys);
    text_printf(&appendix,
                "\n#ifdef GFXTUNE_EMBED\n%s\nstatic const gfxtune_code gfxtune_codes[] = {\n%s};\n"
                "\n// Of each device.\nstatic const gfxtune_code gfxtune_helper_codes[] = "
                "{\n%s};\n#endif\n",
                text_string(&bundle->embeddings), text_string(&bundle->rows),
                text_string(&bundle->helper_rows));
    bool ok = header_text(catalog, bundle->request, appendix.data, &text, error) &&
              write_part(bundle->request, "table.h", &text, error);
    text_free(&text);
    text_free(&appendix);
    return ok;
}

static bool remove_old_code(const Bundle *bundle, Error *error) {
    Strings paths = {0};
    bool ok = list_folder(bundle->code_folder, ".bin", &paths, error);
    for (size_t i = 0; i < paths.count; i++)
        if (!strings_contain(&bundle->files, file_name(paths.items[i])))
            unlink(paths.items[i]);
    strings_free(&paths);
    return ok;
}

bool bundle_write_files(const ExportRequest *request, const Catalog *catalog, Error *error) {
    Bundle bundle = {request, formatted("%s/%s_code", request->output, request->prefix)};
    bool ok = make_folders(bundle.code_folder, error);
    for (size_t i = 0; ok && i < catalog->surveys.count; i++)
        ok = add_device_code(&bundle, catalog, i, error);
    ok = ok && write_source(request, "bundle.h", launcher_header, error) &&
         write_source(request, "bundle.c", launcher_source, error) &&
         write_source(request, "bundleConfig.cmake", launcher_package, error) &&
         write_table(&bundle, catalog, error) && remove_old_code(&bundle, error);
    if (ok)
        note("gfxtune: the bundle holds %zu code object%s, %zu KiB in all", bundle.files.count,
             bundle.files.count == 1 ? "" : "s", (bundle.bytes + 1023) / 1024);
    text_free(&bundle.helper_rows);
    text_free(&bundle.rows);
    text_free(&bundle.embeddings);
    strings_free(&bundle.files);
    free(bundle.code_folder);
    return ok;
}

bool bundle_export(const ExportRequest *given, const char *what, BundleWriter *write,
                   Error *error) {
    struct stat status;
    if (equal(given->output, "-") ||
        (stat(given->output, &status) == 0 && !S_ISDIR(status.st_mode)))
        return fail(error, EXIT_USAGE, "%s is a folder; name one with -o", what);
    ExportRequest request = *given;
    request.limits.only_compiled = true;
    Catalog catalog;
    bool ok = catalog_make(&catalog, &request, error) && write(&request, &catalog, error);
    catalog_free(&catalog);
    return ok;
}
