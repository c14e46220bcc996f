// The parts of the lookup header. They are written with our own prefix, which is replaced last.
#ifndef GFXTUNE_EXPORT_CODEGEN_HEADER_H
#define GFXTUNE_EXPORT_CODEGEN_HEADER_H

#include "export/chooser/variant.h"

// A row of the header's instances: one kernel, as it is compiled for one variant.
typedef struct {
    const Variant *variant;
    const Kernel *kernel;
    int device;
} Listing;

// What goes into a header. A variant's listings stand together, its candidates first.
typedef struct {
    Surveys surveys;
    Variants *variants; // of each survey
    Listing *listings;
    size_t listing_count;
} Catalog;

// Reports the regret. Free the catalog whether or not this succeeds.
bool catalog_make(Catalog *catalog, const ExportRequest *request, Error *error);
void catalog_free(Catalog *catalog);
// The variant's first listing for a kernel, or for any if that is NULL; -1 when there is none.
int catalog_find(const Catalog *catalog, const Variant *variant, const Kernel *kernel);

// `appendix` goes at the end.
bool header_text(const Catalog *catalog, const ExportRequest *request, const char *appendix,
                 Text *out, Error *error);

// In header_op.c: the operation's struct and the functions that read it; then its finder.
void header_add_problem(Text *out, const Op *op, bool is_tuned);
void header_add_finder(Text *out, const Op *op);
// In header_data.c: the operation's gfxtune_table.
void header_add_table(Text *out, const Catalog *catalog, const Op *op, int64_t most_workspace);
// In header_family.c: a gfxtune_family of this name.
void header_add_family(Text *out, const Family *family, const char *name);

// In code_text.c. One of runtime/, or of the like, less its includes of ours.
void add_runtime(Text *out, const char *source);
// Gives our names the prefix, in small letters or in capitals. In C, strings are left alone.
void add_renamed(Text *out, const char *text, const char *prefix, bool is_c);

#endif
