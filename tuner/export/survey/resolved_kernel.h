// An instance that the database names, joined again with its family.
#ifndef GFXTUNE_EXPORT_SURVEY_RESOLVED_KERNEL_H
#define GFXTUNE_EXPORT_SURVEY_RESOLVED_KERNEL_H

#include "db/timings.h"
#include "family/plan.h"

typedef struct {
    StoredInstance stored;
    const Family *family; // NULL for a vendor's, or when no descriptor at hand has it
    int64_t parameters[MAX_PARAMETERS];
    bool dropped; // by a limit on the number of kernels
} Kernel;

// The built-in families, then those of each user's folder.
typedef struct {
    Families *lists;
    size_t count;
} FamilyLists;

// A folder that is not `required` may be gone or broken.
bool family_lists_add(FamilyLists *lists, const char *folder, bool required, Error *error);
void family_lists_free(FamilyLists *lists);

// What the database does not record comes from the table of archs.
Device device_of(const Winner *winner);

void kernel_resolve(Kernel *kernel, const FamilyLists *lists, const Device *device);

// What its family's expressions see.
void kernel_variables(const Kernel *kernel, const Device *device, const Problem *problem,
                      Number variables[VARIABLE_COUNT]);

// False when it cannot run the problem, or is not worth choosing for it.
bool kernel_applies(const Kernel *kernel, const Device *device, const Problem *problem,
                    bool even_if_unlikely, int64_t *workspace_bytes);

// A kernel's workgroups are `copies` for each tile of a product's output.
typedef struct {
    double height, width, copies;
} Tiling;

// The tile is the descriptor's `tile`, or else what its grid divides the output by. The workgroups
// are its grid, or its `tiles` if that is more. The problem is one to which it applies.
Tiling kernel_tiling(const Kernel *kernel, const Device *device, const Problem *problem);

#endif
