// The part of product.h that the GEMMs and contraction share: offsets add up, and most have a C.
#ifndef GFXTUNE_PRODUCT_STRIDED_H
#define GFXTUNE_PRODUCT_STRIDED_H

#ifndef GFXTUNE_OP_GROUPED_GEMM
GFXTUNE_INLINE gfxtune_scaling gfxtune_scaling_of(const gfxtune_args *p) {
    gfxtune_scaling scaling = {(gfxtune_scale)p->alpha, (gfxtune_scale)p->beta, p->c};
    return scaling;
}
#endif

GFXTUNE_INLINE gfxtune_part gfxtune_part_at(int64_t offset) {
    gfxtune_part part = {offset, {0, 0, 0}};
    return part;
}

GFXTUNE_INLINE bool gfxtune_join(const gfxtune_args *p, int side, gfxtune_part row, gfxtune_part k,
                                 int64_t *offset) {
    (void)p, (void)side;
    *offset = row.offset + k.offset;
    return true;
}

#endif
