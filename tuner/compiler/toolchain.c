#include "compiler/toolchain.h"

#include "backend/devices.h"
#include "base/files.h"
#include "base/module.h"

#include <stdlib.h>
#include <string.h>

static bool adopt(Toolchain *toolchain, const Compiler *compiler, Error *error) {
    CompilerIdentity identity = {0};
    bool ok = compiler && compiler->identify(toolchain->arch, &identity, error);
    toolchain->compiler = compiler;
    COPY_STRING(toolchain->name, text_string(&identity.name));
    toolchain->digest = digest_start();
    digest_add(&toolchain->digest, toolchain->arch);
    digest_add(&toolchain->digest, toolchain->name);
    digest_add(&toolchain->digest, text_string(&identity.detail));
    text_free(&identity.name);
    text_free(&identity.detail);
    return ok;
}

static bool choose_compiler(Toolchain *toolchain, const Device *device, Error *error) {
    if (device_is_cpu(device))
        return adopt(toolchain, &host_compiler, error);
    if (equal(device->backend, "cuda"))
        return adopt(toolchain, module_load("nvrtc", error), error);
    Error hiprtc_error = {0};
    const char *clang = getenv("GFXTUNE_CLANG");
    bool wants_clang = clang && clang[0];
    if (!wants_clang && adopt(toolchain, module_load("hiprtc", &hiprtc_error), &hiprtc_error))
        return true;
    if (adopt(toolchain, &clang_compiler, error))
        return true;
    return !wants_clang && fail_within(error, "%s; and as for clang", hiprtc_error.text);
}

static char *cache_root(void) {
    const char *ours = getenv("GFXTUNE_CACHE"), *shared = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (ours && ours[0])
        return formatted("%s", ours);
    if (shared && shared[0])
        return formatted("%s/gfxtune", shared);
    return formatted("%s/.cache/gfxtune", home && home[0] ? home : ".");
}

bool toolchain_open(Toolchain *toolchain, const Device *device, const Compiler *compiler,
                    Error *error) {
    char *root = cache_root();
    *toolchain = (Toolchain){.folder = formatted("%s/%s", root, device->arch), .device = *device};
    free(root);
    COPY_STRING(toolchain->arch, device->arch);
    if (compiler ? adopt(toolchain, compiler, error) : choose_compiler(toolchain, device, error))
        return make_folders(toolchain->folder, error);
    error->status = EXIT_MACHINE;
    return fail_within(error, "no compiler for %s", device->arch);
}

void toolchain_close(Toolchain *toolchain) {
    free(toolchain->folder);
    toolchain->folder = NULL;
}

char *toolchain_cache_path(const Toolchain *toolchain, const Unit *unit) {
    Digest digest = toolchain->digest;
    digest_add_bytes(&digest, &unit->source_digest, sizeof unit->source_digest);
    digest_add(&digest, unit->macros);
    char key[DIGEST_TEXT_SIZE];
    digest_text(&digest, key);
    return formatted("%s/%s.bin", toolchain->folder, key);
}

static Digest digest_of(const char *bytes, size_t count) {
    Digest digest = digest_start();
    digest_add_bytes(&digest, bytes, count);
    return digest;
}

// An entry is the code and then its digest, which loaders and disassemblers pass over.
static bool read_entry(const char *path, Text *code) {
    Error ignored;
    if (read_file(path, code, &ignored) && code->length > sizeof(Digest)) {
        size_t length = code->length - sizeof(Digest);
        Digest stored;
        memcpy(&stored, code->data + length, sizeof stored);
        if (stored.state == digest_of(code->data, length).state)
            return true;
    }
    text_clear(code);
    return false;
}

static bool compile_entry(const Toolchain *toolchain, const Unit *unit, const char *path,
                          Text *code, Error *error) {
    char *source = formatted("%s%s", unit->macros, unit->source);
    bool ok = unit->compile ? unit->compile(toolchain, unit, code, error)
                            : toolchain->compiler->compile(toolchain->arch, source, code, error);
    free(source);
    if (!ok)
        return false;
    Digest digest = digest_of(code->data, code->length);
    text_add_bytes(code, &digest, sizeof digest);
    if (write_file(path, code->data, code->length, false, error))
        return true;
    error->status = EXIT_MACHINE;
    return false;
}

bool toolchain_build(const Toolchain *toolchain, const Unit *unit, Text *code, Error *error) {
    char *path = toolchain_cache_path(toolchain, unit);
    bool ok = read_entry(path, code) || compile_entry(toolchain, unit, path, code, error);
    free(path);
    return ok;
}

bool toolchain_load(const Toolchain *toolchain, const Unit *unit, const Backend *backend,
                    void **module, Error *error) {
    char *path = toolchain_cache_path(toolchain, unit);
    Text code = {0};
    bool ok =
        toolchain_build(toolchain, unit, &code, error) && backend->load(path, &code, module, error);
    text_free(&code);
    free(path);
    return ok;
}
