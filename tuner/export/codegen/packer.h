// A bundle's calls that pack weights. An operation has them if it has the field `b_packing`.
#ifndef GFXTUNE_EXPORT_CODEGEN_PACKER_H
#define GFXTUNE_EXPORT_CODEGEN_PACKER_H

#include "ops/op.h"

void add_packing_runtime(Text *out);
void declare_packer(Text *out, const Op *op);
void define_packer(Text *out, const Op *op);

#endif
