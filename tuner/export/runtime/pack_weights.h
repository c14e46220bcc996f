// One problem's B, as the tuner's expressions describe it. Counts are of elements.
typedef struct {
    int64_t packing, bits, n, k, ldb, sets, stride;
    int64_t across; // blocks of columns in a set
    int64_t block_k, scale_dtype, zero_points;
} gfxtune_weights_shape;

static int64_t gfxtune_blocks(int64_t length, int64_t block) {
    return block ? (length + block - 1) / block : 0;
}

static size_t gfxtune_scale_set_bytes(const gfxtune_weights_shape *w, int dtype) {
    int64_t count = gfxtune_packed_scale_count((int)w->packing, dtype, w->across,
                                               gfxtune_blocks(w->k, w->block_k));
    return (size_t)(count * gfxtune_type_bits(dtype) / 8);
}

static void gfxtune_move_element(void *to, int64_t place, const void *from, int64_t index,
                                 int64_t bits) {
    if (bits > 4) {
        memcpy((char *)to + place * bits / 8, (const char *)from + index * bits / 8,
               (size_t)bits / 8);
        return;
    }
    unsigned char *byte = (unsigned char *)to + place / 2;
    unsigned code = (unsigned)((const unsigned char *)from)[index / 2] >> index % 2 * 4 & 15;
    *byte = (unsigned char)(place % 2 ? (*byte & 0x0fU) | code << 4 : (*byte & 0xf0U) | code);
}

static void gfxtune_pack_blocks(const gfxtune_weights_shape *w, int dtype, const void *from,
                                void *to) {
    int64_t across = w->across, along = gfxtune_blocks(w->k, w->block_k);
    size_t set_bytes = gfxtune_scale_set_bytes(w, dtype);
    memset(to, 0, set_bytes * (size_t)w->sets);
    for (int64_t set = 0, index = 0; set < w->sets; set++)
        for (int64_t column = 0; column < across; column++)
            for (int64_t k = 0; k < along; k++)
                gfxtune_move_element(
                    (char *)to + set_bytes * (size_t)set,
                    gfxtune_packed_scale((int)w->packing, dtype, across, along, column, k), from,
                    index++, gfxtune_type_bits(dtype));
}

// Our own order of 32 four-bit elements. Unrolled, every place is a constant.
static void gfxtune_pack_run(unsigned char *to, const unsigned char *from) {
    uint32_t plain[4], packed[4] = {0};
    memcpy(plain, from, sizeof plain);
#pragma GCC unroll 32
    for (int k = 0; k < 32; k++) {
        int64_t place = gfxtune_packed_element(GFXTUNE_GFXTUNE, 4, 0, 32, 0, k);
        packed[place / 8] |= (plain[k / 8] >> k % 8 * 4 & 15) << place % 8 * 4;
    }
    memcpy(to, packed, sizeof packed);
}

// A mixture of experts has 10^11 elements, so the usual case goes by whole runs.
static void gfxtune_pack_column(const gfxtune_weights_shape *w, int64_t start, int64_t column,
                                const void *from, void *to) {
    int64_t first = start + column * w->ldb, k = 0;
    for (; w->packing == GFXTUNE_GFXTUNE && w->bits == 4 && k + 32 <= w->k; k += 32)
        gfxtune_pack_run((unsigned char *)to + (first + k) / 2,
                         (const unsigned char *)from + (first + k) / 2);
    for (; k < w->k; k++)
        gfxtune_move_element(
            to,
            start + gfxtune_packed_element((int)w->packing, (int)w->bits, w->ldb, w->k, column, k),
            from, first + k, w->bits);
}

static gfxtune_status gfxtune_pack_weights(const gfxtune_weights_shape *w,
                                           const gfxtune_weights *plain,
                                           const gfxtune_packed_weights *packed) {
    if (!plain || !packed || !plain->b || !packed->b ||
        (w->block_k && (!plain->b_scale || !packed->b_scale)) ||
        (w->zero_points && (!plain->b_zero || !packed->b_zero)))
        return GFXTUNE_NULL_POINTER;
    for (int64_t set = 0; set < (w->stride ? w->sets : 1); set++)
        for (int64_t column = 0; column < w->n; column++)
            gfxtune_pack_column(w, set * w->stride, column, plain->b, packed->b);
    if (w->block_k)
        gfxtune_pack_blocks(w, (int)w->scale_dtype, plain->b_scale, packed->b_scale);
    if (w->zero_points)
        gfxtune_pack_blocks(w, GFXTUNE_I8, plain->b_zero, packed->b_zero);
    return GFXTUNE_OK;
}
