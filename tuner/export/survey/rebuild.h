// Code objects, built again as they were when they were measured.
#ifndef GFXTUNE_EXPORT_SURVEY_REBUILD_H
#define GFXTUNE_EXPORT_SURVEY_REBUILD_H

#include "compiler/toolchain.h"
#include "export/survey/resolved_kernel.h"

// From the compile cache, which compiles what it lacks.
bool kernel_build(const Kernel *kernel, const Problem *problem, const Toolchain *toolchain,
                  Text *code, Error *error);

#endif
