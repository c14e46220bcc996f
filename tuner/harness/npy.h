// Tensors in NumPy's .npy format, version 1.0.
#ifndef GFXTUNE_HARNESS_NPY_H
#define GFXTUNE_HARNESS_NPY_H

#include "base/error.h"
#include "ops/tensor.h"

// The file is packed in the order of the tensor's axes, whatever its strides in `data`.
bool npy_write(const char *path, const Tensor *tensor, const char *arch, const void *data,
               Error *error);

#endif
