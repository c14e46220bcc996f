#include "family/fingerprint.h"

#include "base/files.h"
#include "base/memory.h"
#include "compiler/source.h"
#include "family/frontend.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

// Raise this when a change to the tuner's own C changes what a verdict or a time means.
static const char method_version[] = "2";

Unit instance_unit(const Family *family, const Number variables[VARIABLE_COUNT], Text *macros) {
    const Frontend *frontend = family->frontend;
    if (frontend)
        frontend->specialise(family, variables, macros);
    for (int i = 0; !frontend && i < family->parameter_count; i++)
        text_printf(macros, "#define %s %" PRId64 "\n", family->parameters[i].name,
                    variables[FIRST_PARAMETER + i].integer);
    return (Unit){text_string(&family->source), family->source_digest, text_string(macros),
                  frontend ? frontend->compile : NULL, family};
}

static void add_expressions(Digest *digest, Expr *const *exprs, int count) {
    for (int i = 0; i < count; i++)
        expr_digest(exprs[i], digest);
}

static void add_launch(Digest *digest, const LaunchRule *launch) {
    digest_add(digest, launch->written_entry);
    add_expressions(digest, launch->template_values, (int)launch->template_value_count);
    add_expressions(digest, (Expr *[]){launch->when, launch->shared_bytes, launch->overlaps}, 3);
    add_expressions(digest, launch->grid, 3);
    add_expressions(digest, launch->block, 3);
    for (size_t i = 0; i < launch->argument_count; i++) {
        const ArgumentRule *argument = &launch->arguments[i];
        digest_add(digest, argument->type ? argument->type->name : "");
        DIGEST_ADD_VALUE(digest, argument->source);
        expr_digest(argument->value, digest);
    }
}

static void add_tensor_map(Digest *digest, const TensorMapRule *map) {
    DIGEST_ADD_VALUE(digest, map->argument);
    Expr *singles[] = {map->when,          map->workspace_offset, map->element_bytes,
                       map->swizzle_bytes, map->images,           map->layers};
    add_expressions(digest, singles, COUNT_OF(singles));
    Expr *const *lists[] = {map->extents, map->strides, map->box,
                            map->first,   map->last,    map->steps};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        add_expressions(digest, lists[i], 3);
}

Digest family_digest(const Family *family) {
    Digest digest = family->source_digest;
    for (size_t i = 0; i < family->handles.count; i++)
        digest_add(&digest, family->handles.items[i]);
    for (int i = 0; i < family->parameter_count; i++) {
        digest_add(&digest, family->parameters[i].name);
        DIGEST_ADD_VALUE(&digest, family->parameters[i].unnamed);
    }
    add_expressions(&digest,
                    (Expr *[]){family->supports, family->workspace_bytes, family->clear_bytes}, 3);
    if (family->output.clears)
        expr_digest(family->output.clears, &digest);
    for (int i = 0; i < family->launch_count; i++)
        add_launch(&digest, &family->launches[i]);
    for (int i = 0; i < family->map_count; i++)
        add_tensor_map(&digest, &family->maps[i]);
    return digest;
}

void instance_fingerprint(const Family *family, const Toolchain *toolchain,
                          char fingerprint[DIGEST_TEXT_SIZE]) {
    Digest digest = family->digest;
    DIGEST_ADD_VALUE(&digest, toolchain->digest);
    digest_text(&digest, fingerprint);
}

// kernels/reference/ has a source for each operation, and others that serve them all.
static bool judges(const char *path, const Op *op) {
    for (size_t i = 0; op_at(i); i++) {
        char *own = formatted("/%s.c", op_at(i)->name);
        bool is_its_own = ends_with(path, own);
        free(own);
        if (is_its_own)
            return op_at(i) == op;
    }
    return true;
}

// A source that cannot be read adds nothing here. It stops the run when it is to be compiled.
static Digest read_reference(const Op *op) {
    Digest digest = digest_start();
    Strings paths = {0};
    Error ignored;
    char *folder = built_in_kernel_path("reference");
    list_folder(folder, ".c", &paths, &ignored);
    for (size_t i = 0; i < paths.count; i++) {
        Text source = {0};
        if (judges(paths.items[i], op) && source_flatten(paths.items[i], &source, &ignored)) {
            Digest own = source_digest(text_string(&source), op->name);
            DIGEST_ADD_VALUE(&digest, own);
        }
        text_free(&source);
    }
    free(folder);
    strings_free(&paths);
    return digest;
}

static Digest reference_digest(const Op *op) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct Known {
        Digest digest;
        const Op *op;
    } *known;
    static size_t count;
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (at < count && known[at].op != op)
        at++;
    if (at == count)
        *APPEND(known, count) = (struct Known){read_reference(op), op};
    Digest digest = known[at].digest;
    pthread_mutex_unlock(&lock);
    return digest;
}

void result_fingerprint(char fingerprint[DIGEST_TEXT_SIZE], const Op *op, const char *driver,
                        const char *cache_mode) {
    Digest digest = op ? reference_digest(op) : digest_start();
    digest_add(&digest, fingerprint);
    digest_add(&digest, driver);
    digest_add(&digest, method_version);
    digest_add(&digest, cache_mode);
    digest_text(&digest, fingerprint);
}
