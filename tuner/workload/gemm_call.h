// A GEMM as a library states it, turned into one of ours.
#ifndef GFXTUNE_WORKLOAD_GEMM_CALL_H
#define GFXTUNE_WORKLOAD_GEMM_CALL_H

#include "workload/problem_draft.h"

enum { PACKED = -1 };

typedef unsigned Scale; // one of these, or of quantized/calls.h
enum { SCALE_NONE, SCALE_SCALAR, SCALE_VECTOR };

typedef struct {
    bool transposed; // against the call's own order
    int64_t ld, stride;
    Scale scale; // a vector has a value for each row of A, or for each column of B
} CallMatrix;

typedef struct {
    bool column_major; // as BLAS is
    int64_t m, n, k, batch;
    CallMatrix a, b, c;
    double alpha, beta;      // NaN when the record does not say
    const char *dtype, *out; // our words, or NULL
    const char *b_dtype;     // NULL if it is A's
    bool bias;
    const char *bias_dtype, *activation; // may be NULL
    const char *fields;                  // more of ours, as for draft_fields, which are set last
} GemmCall;

// One product of packed matrices, row-major and with nothing else said.
GemmCall gemm_call_begin(void);

// The matrix's extent along memory, which is its least leading dimension, or across it.
int64_t call_extent(const GemmCall *call, const CallMatrix *matrix, bool along);
int64_t gemm_call_packed_stride(const GemmCall *call, const CallMatrix *matrix);

// These read what BLAS-like records share. The batch is 1 unless it is given.
void gemm_call_read_sizes(GemmCall *call, Record *record, int64_t fallback);
// N, T or C.
bool record_transposed(Record *record, const char *letter);
// Our function for a library's activation; NULL for none.
const char *record_activation(Record *record, const char *name);
// For a file that may leave the type to the settings, but never to a guess.
void record_require_type_setting(Record *record);

// `suppliable` is as for draft_add.
void gemm_call_add(const GemmCall *call, Record *record, const char *suppliable);

// The one reader of a BLAS call's fields. Commands, YAML, traces and tables all become pairs that
// are named as the options of rocblas-bench and hipblaslt-bench. The form decides what stands for a
// missing one: the settings in a table, else the tool's default.
typedef enum { BLAS_ROCBLAS_COMMAND, BLAS_HIPBLASLT_COMMAND, BLAS_YAML, BLAS_TABLE } BlasForm;
void blas_call_read(Record *record, BlasForm form);

// A row of one of AITER's tables, or its line about a shape that one lacks. `scheme` is from
// aiter_scheme.
void aiter_read_gemm(Record *record, unsigned scheme);

#endif
