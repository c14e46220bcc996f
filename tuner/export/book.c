#include "base/memory.h"
#include "export/header.h"

#include <stdlib.h>

int book_find(const Book *book, const Variant *variant, const Kernel *kernel) {
    size_t first = 0;
    while (first < book->listing_count && book->listings[first].variant != variant)
        first++;
    for (size_t i = first; i < book->listing_count && book->listings[i].variant == variant; i++)
        if (!kernel || book->listings[i].kernel == kernel)
            return (int)i;
    return -1;
}

static void list_variant(Book *book, const Variant *variant, int device) {
    for (int i = 0; i < variant->chooser.table.candidates; i++)
        *APPEND(book->listings, book->listing_count) =
            (Listing){variant, variant_kernel(variant, i), device};
    for (size_t i = 0; i < variant->problem_count; i++) {
        const Kernel *winner = &variant->survey->kernels[variant->problems[i]->best->kernel];
        if (book_find(book, variant, winner) < 0)
            *APPEND(book->listings, book->listing_count) = (Listing){variant, winner, device};
    }
}

bool book_make(Book *book, const ExportRequest *request, Error *error) {
    *book = (Book){0};
    bool ok = surveys_make(&book->surveys, request, NULL, error);
    book->variants = allocate(book->surveys.count, sizeof *book->variants);
    for (size_t i = 0; ok && i < book->surveys.count; i++) {
        Variants *variants = &book->variants[i];
        variants_make(variants, &book->surveys.items[i], &request->limits);
        variants_fill_gaps(variants, &book->surveys.items[i], request->limits.most_workspace);
        report_regret(&book->surveys.items[i], variants);
        for (size_t j = 0; j < variants->count; j++)
            list_variant(book, &variants->items[j], (int)i);
    }
    return ok;
}

void book_free(Book *book) {
    for (size_t i = 0; i < book->surveys.count; i++)
        variants_free(&book->variants[i]);
    surveys_free(&book->surveys);
    free(book->variants);
    free(book->listings);
}
