#include "base/memory.h"
#include "export/codegen/header.h"

#include <stdlib.h>

int catalog_find(const Catalog *catalog, const Variant *variant, const Kernel *kernel) {
    size_t first = 0;
    while (first < catalog->listing_count && catalog->listings[first].variant != variant)
        first++;
    for (size_t i = first; i < catalog->listing_count && catalog->listings[i].variant == variant;
         i++)
        if (!kernel || catalog->listings[i].kernel == kernel)
            return (int)i;
    return -1;
}

static void list_variant(Catalog *catalog, const Variant *variant, int device) {
    for (int i = 0; i < variant->chooser.table.candidates; i++)
        *APPEND(catalog->listings, catalog->listing_count) =
            (Listing){variant, variant_kernel(variant, i), device};
    for (size_t i = 0; i < variant->problem_count; i++) {
        const Kernel *winner = &variant->survey->kernels[variant->problems[i]->best->kernel];
        if (catalog_find(catalog, variant, winner) < 0)
            *APPEND(catalog->listings, catalog->listing_count) = (Listing){variant, winner, device};
    }
}

bool catalog_make(Catalog *catalog, const ExportRequest *request, Error *error) {
    *catalog = (Catalog){0};
    bool ok = surveys_make(&catalog->surveys, request, NULL, error);
    catalog->variants = allocate(catalog->surveys.count, sizeof *catalog->variants);
    for (size_t i = 0; ok && i < catalog->surveys.count; i++) {
        Variants *variants = &catalog->variants[i];
        variants_make(variants, &catalog->surveys.items[i], &request->limits);
        variants_fill_gaps(variants, &catalog->surveys.items[i], request->limits.most_workspace);
        report_regret(&catalog->surveys.items[i], variants);
        for (size_t j = 0; j < variants->count; j++)
            list_variant(catalog, &variants->items[j], (int)i);
    }
    return ok;
}

void catalog_free(Catalog *catalog) {
    for (size_t i = 0; i < catalog->surveys.count; i++)
        variants_free(&catalog->variants[i]);
    surveys_free(&catalog->surveys);
    free(catalog->variants);
    free(catalog->listings);
}
