// product.h for tensor contraction: m, n and k each run over all their axes, the last fastest.
#ifndef GFXTUNE_PRODUCT_CONTRACTION_H
#define GFXTUNE_PRODUCT_CONTRACTION_H

#include <gfxtune/axes.h>

typedef gfxtune_contraction_args gfxtune_args;

#include <gfxtune/product/strided.h>

#define GFXTUNE_A_IS_K_MAJOR GFXTUNE_A_K_MAJOR
#define GFXTUNE_B_IS_K_MAJOR GFXTUNE_B_K_MAJOR
#define GFXTUNE_HAS_RUNS GFXTUNE_OUT_RUNS

GFXTUNE_INLINE int64_t gfxtune_strided(int64_t index, const int64_t *extents, int axes,
                                       const int64_t *strides) {
    int32_t at[4] = {0};
    gfxtune_split_whole((uint32_t)index, extents, axes, at);
    int64_t offset = 0;
    GFXTUNE_UNROLL
    for (int axis = 0; axis < axes; axis++)
        offset += at[axis] * strides[axis];
    return offset;
}

GFXTUNE_INLINE gfxtune_sizes gfxtune_natural_sizes(const gfxtune_args *p) {
    gfxtune_sizes sizes = {1, gfxtune_volume(p->m, GFXTUNE_M_AXES),
                           gfxtune_volume(p->n, GFXTUNE_N_AXES),
                           gfxtune_volume(p->k, GFXTUNE_K_AXES)};
    return sizes;
}

GFXTUNE_INLINE const gfxtune_in *gfxtune_factor(const gfxtune_args *p, int side, int64_t batch) {
    (void)batch;
    return side == GFXTUNE_SIDE_A ? p->a : p->b;
}

GFXTUNE_INLINE gfxtune_part gfxtune_row_part(const gfxtune_args *p, int side, int64_t row) {
    return gfxtune_part_at(side == GFXTUNE_SIDE_A
                               ? gfxtune_strided(row, p->m, GFXTUNE_M_AXES, p->a_strides)
                               : gfxtune_strided(row, p->n, GFXTUNE_N_AXES, p->b_strides));
}

GFXTUNE_INLINE gfxtune_part gfxtune_k_part(const gfxtune_args *p, int side, int64_t k) {
    const int64_t *strides =
        side == GFXTUNE_SIDE_A ? p->a_strides + GFXTUNE_M_AXES : p->b_strides + GFXTUNE_N_AXES;
    return gfxtune_part_at(gfxtune_strided(k, p->k, GFXTUNE_K_AXES, strides));
}

GFXTUNE_INLINE uint32_t gfxtune_k_run(const gfxtune_args *p) {
    return (uint32_t)p->k[GFXTUNE_K_AXES - 1];
}

GFXTUNE_INLINE int64_t gfxtune_output_offset(const gfxtune_args *p, const int64_t *strides,
                                             int64_t m, int64_t n) {
    return gfxtune_strided(m, p->m, GFXTUNE_M_AXES, strides) +
           gfxtune_strided(n, p->n, GFXTUNE_N_AXES, strides + GFXTUNE_M_AXES);
}

GFXTUNE_INLINE gfxtune_place gfxtune_natural_place(const gfxtune_args *p, int64_t batch, int64_t m,
                                                   int64_t n) {
    (void)batch;
    int64_t all_m = gfxtune_volume(p->m, GFXTUNE_M_AXES);
    gfxtune_place place = {gfxtune_output_offset(p, p->out_strides, m, n),
                           gfxtune_output_offset(p, p->c_strides, m, n),
                           m,
                           n,
                           n * all_m + m,
                           GFXTUNE_OUT_ROW_MAJOR ? all_m : 1};
    return place;
}

#endif
