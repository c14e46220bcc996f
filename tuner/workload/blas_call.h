// The arguments of rocblas-bench and hipblaslt-bench, which are the same in a command, in a profile
// log and in a YAML test.
#ifndef GFXTUNE_WORKLOAD_BLAS_CALL_H
#define GFXTUNE_WORKLOAD_BLAS_CALL_H

#include "workload/gemm_call.h"

typedef enum { BENCH_ROCBLAS_COMMAND, BENCH_HIPBLASLT_COMMAND, BENCH_YAML } BenchForm;

// From the record's pairs. YAML names its tool by its function.
void bench_read(Record *record, BenchForm form);

// Makes pairs of a one-line "{M: 16, transA: T}". Free the tree after the pairs' last use.
void record_add_flow_map(Record *record, const char *text, YamlTree *tree);

#endif
