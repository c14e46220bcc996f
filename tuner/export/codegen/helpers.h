// The kernels around a bundle's products: those of kernels/helpers, and the calls that launch them.
#ifndef GFXTUNE_EXPORT_CODEGEN_HELPERS_H
#define GFXTUNE_EXPORT_CODEGEN_HELPERS_H

#include "compiler/toolchain.h"
#include "export/survey/survey.h"

// Whether some tuned problem has quantized activations or routed rows.
bool helpers_are_needed(const Survey *survey);
bool helpers_build(const Device *device, const Toolchain *toolchain, Text *code, Error *error);

#endif
