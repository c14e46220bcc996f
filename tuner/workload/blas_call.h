// The one reader of a BLAS call's fields. Commands, YAML, traces and tables all become pairs that
// are named as the options of rocblas-bench and hipblaslt-bench.
#ifndef GFXTUNE_WORKLOAD_BLAS_CALL_H
#define GFXTUNE_WORKLOAD_BLAS_CALL_H

#include "workload/gemm_call.h"

// The form decides what stands for a missing field. A table's come from the settings, the others'
// from their tool, which YAML and traces name by their `function`.
typedef enum { BLAS_ROCBLAS_COMMAND, BLAS_HIPBLASLT_COMMAND, BLAS_YAML, BLAS_TABLE } BlasForm;

void blas_call_read(Record *record, BlasForm form);

#endif
