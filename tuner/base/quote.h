// Users' text, made to stay text in each language that we write.
#ifndef GFXTUNE_BASE_QUOTE_H
#define GFXTUNE_BASE_QUOTE_H

#include "base/text.h"

// Also a valid double-quoted YAML string.
void quote_json(Text *out, const char *string);
void quote_c(Text *out, const char *string);
// Text that a spreadsheet would run as a formula gets a leading apostrophe.
void quote_csv(Text *out, const char *string);
// Control characters become spaces, but for newlines if they are kept.
void quote_terminal(Text *out, const char *string, bool keep_newlines);

#endif
