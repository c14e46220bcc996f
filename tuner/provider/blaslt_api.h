// The C interface that hipBLASLt and cuBLASLt share, and a table of where they differ. We declare
// it ourselves because hipBLASLt's header is not C, and neither need be installed to build.
#ifndef GFXTUNE_PROVIDER_BLASLT_API_H
#define GFXTUNE_PROVIDER_BLASLT_API_H

#include "base/text.h"

#include <stdint.h>

enum {
    LT_SUCCESS = 0,
    LT_TYPE_F32 = 0,
    LT_TYPE_F16 = 2,
    LT_TYPE_BF16 = 14,
    LT_PREFERENCE_WORKSPACE = 1,
    LT_LARGEST_ALGORITHM = 64,
    // cuBLASLt alone
    LT_PREFERENCE_REDUCTIONS = 3,
    LT_PREFERENCE_ALIGNMENT_A = 5, // then B, C and D
    LT_REDUCE_IN_COMPUTE_TYPE = 2,
};

typedef struct {
    const char *name, *prefix;
    const char *sonames[4]; // ends with NULL
    bool is_cuda;
    int operation_plain, operation_transposed, compute_f32;
    int layout_batch, layout_stride, transpose_a, transpose_b;
    size_t algorithm_bytes, result_bytes, result_workspace_at, result_state_at;
    int most_suggestions; // asked for thousands, hipBLASLt lists every solution that applies
} LtDialect;

extern const LtDialect hipblaslt_dialect, cublaslt_dialect;

typedef int LtSetAttribute(void *object, int attribute, const void *value, size_t bytes);
typedef int LtDestroy(void *object);

typedef struct {
    const LtDialect *dialect;
    void *library, *handle;
    int (*create)(void **handle);
    int (*create_layout)(void **layout, int type, uint64_t rows, uint64_t columns, int64_t leading);
    int (*create_description)(void **description, int compute_type, int scale_type);
    int (*create_preference)(void **preference);
    LtSetAttribute *set_layout, *set_description, *set_preference;
    LtDestroy *destroy, *destroy_layout, *destroy_description, *destroy_preference;
    int (*suggest)(void *handle, void *description, void *a, void *b, void *c, void *d,
                   void *preference, int most, void *results, int *count);
    int (*matmul)(void *handle, void *description, const void *alpha, const void *a, void *a_layout,
                  const void *b, void *b_layout, const void *beta, const void *c, void *c_layout,
                  void *d, void *d_layout, const void *algorithm, void *workspace,
                  size_t workspace_bytes, void *stream);
    int (*read_algorithm)(const void *algorithm, int attribute, void *value, size_t bytes,
                          size_t *written);
} LtLibrary;

// Leaves `library` NULL, and says why in `about`, when it is not installed. Otherwise `about` gets
// its name, version and path. `folder`, unless NULL, is looked in first.
bool lt_open(LtLibrary *lt, const LtDialect *dialect, const char *folder, Text *about,
             Error *error);
void lt_close(LtLibrary *lt);
// The library's own index or full configuration, never a place in a list.
void lt_algorithm_name(const LtLibrary *lt, const void *algorithm, Text *name);

#endif
