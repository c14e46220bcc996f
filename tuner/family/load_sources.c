// Reads the families' sources. That takes far longer than reading their descriptors, so it is done
// only for those that are to be compiled.
#include "base/files.h"
#include "base/quote.h"
#include "compiler/source.h"
#include "family/fingerprint.h"
#include "family/frontend.h"

#include <ctype.h>
#include <string.h>

static bool declares_function(const char *source, const char *name) {
    for (const char *at = source; (at = strstr(at, name)); at++)
        if (at > source && isspace((unsigned char)at[-1]) && at[strlen(name)] == '(')
            return true;
    return false;
}

// Has the compiler check the kernels that every plan launches. A source that declares the struct
// for itself, or that takes tensor maps too, is left to do so rightly.
static void add_signature_checks(Family *family) {
    for (int i = 0; i < family->launch_count && !family->map_count; i++) {
        const char *entry = family->launches[i].entry, *op = family->op->name;
        if (family->launches[i].when || !declares_function(text_string(&family->source), entry))
            continue;
        text_add(&family->source, "\n#ifdef GFXTUNE_ARGUMENTS_");
        text_add_capitals(&family->source, op);
        text_add(&family->source, "_H\n#line 1 ");
        quote_c(&family->source, file_name(family->path));
        text_printf(&family->source, "\nGFXTUNE_CHECK_ENTRY(%s, gfxtune_%s_args)\n#endif\n", entry,
                    op);
    }
}

// Several families share a source, and pasting its headers takes hundreds of system calls.
static bool load_source(Family *family, Family *const *earlier, Error *error) {
    const char *path = family->sources.items[0];
    while (*earlier != family &&
           !((*earlier)->flattened_length && equal((*earlier)->sources.items[0], path)))
        earlier++;
    if (*earlier != family)
        text_add_bytes(&family->source, (*earlier)->source.data, (*earlier)->flattened_length);
    else if (!source_flatten(path, &family->source, error))
        return false;
    family->flattened_length = family->source.length;
    add_signature_checks(family);
    family->source_digest = source_digest(text_string(&family->source), family->op->name);
    return true;
}

bool families_load_sources(Families *families, size_t first, const Device *device, Error *error) {
    for (size_t i = first; i < families->count; i++) {
        Family *family = families->items[i];
        if (!family_serves(family, device))
            continue;
        if (!(family->frontend ? family->frontend->load(family, device, error)
                               : load_source(family, families->items, error)))
            return fail_within(error, "%s", family->path);
        family->digest = family_digest(family);
    }
    return true;
}
