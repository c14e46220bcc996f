// What an instance is compiled from, and the fingerprints that say when a stored result is stale.
// A result holds for as long as its code, its launch rules, its compiler, the reference that judged
// it and the conditions of its timing stay the same. Comments and spacing never count.
#ifndef GFXTUNE_FAMILY_FINGERPRINT_H
#define GFXTUNE_FAMILY_FINGERPRINT_H

#include "compiler/toolchain.h"
#include "family/family.h"

// Appends the parameters to the problem's macros. The unit points into `macros`.
Unit instance_unit(const Family *family, const Number variables[VARIABLE_COUNT], Text *macros);

// Leaves out what only chooses among instances: lists of values, `archs`, `valid`, `worth_trying`
// and `tile`.
Digest family_digest(const Family *family);
void instance_fingerprint(const Family *family, const Toolchain *toolchain,
                          char fingerprint[DIGEST_TEXT_SIZE]);
// Turns an instance's fingerprint, of any provider, into that of its result. `op` may be NULL when
// there is no problem.
void result_fingerprint(char fingerprint[DIGEST_TEXT_SIZE], const Op *op, const char *driver,
                        const char *cache_mode);

#endif
