// The frontend of C, C++, HIP and CUDA sources as their authors left them.
#ifndef GFXTUNE_FAMILY_EXTERNAL_H
#define GFXTUNE_FAMILY_EXTERNAL_H

#include "family/frontend.h"

extern const Frontend external_frontend;

#endif
