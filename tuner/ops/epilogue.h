// The language of epilogues: arithmetic and activations over `acc` and five operands. A gate is
// written in it too, over `g` and `u`.
#ifndef GFXTUNE_OPS_EPILOGUE_H
#define GFXTUNE_OPS_EPILOGUE_H

#include "base/text.h"

#include <stdint.h>

enum { OPERAND_COUNT = 5, EPILOGUE_SIZE = 256 };

extern const char *const operand_names[OPERAND_COUNT];

// The canonical text is empty for plain `acc`. `operands_used` gets a bit for each operand.
bool epilogue_parse(const char *text, char canonical[EPILOGUE_SIZE], unsigned *operands_used,
                    Error *error);
// The canonical text is empty for `none`.
bool gate_parse(const char *text, char canonical[EPILOGUE_SIZE], Error *error);
// Of a canonical text, and 0 for the empty one. The lookup header computes the same.
int64_t epilogue_hash(const char *canonical);
// As nested calls, for a kernel.
void epilogue_print_calls(const char *canonical, Text *out);
void gate_print_calls(const char *canonical, Text *out);

#endif
