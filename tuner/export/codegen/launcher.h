// A bundle's sources, which are the same for every database.
#ifndef GFXTUNE_EXPORT_CODEGEN_LAUNCHER_H
#define GFXTUNE_EXPORT_CODEGEN_LAUNCHER_H

#include "base/text.h"

void launcher_header(Text *out);
void launcher_source(Text *out);
void launcher_package(Text *out);

#endif
