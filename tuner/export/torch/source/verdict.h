// What the library's two halves share. Python calls these functions too.
#include "gfxtune_bundle.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int runs, beats_vendor;
    size_t workspace_bytes;
} Verdict;

// Opens the device's bundle once. If it cannot, it gives NULL and says why.
const gfxtune_bundle *gfxtune_torch_open(int ordinal, int any_card, char *refusal, size_t size);
Verdict gfxtune_torch_judge_gemm(const gfxtune_bundle *bundle, const gfxtune_gemm *problem);

#ifdef __cplusplus
}
#endif
