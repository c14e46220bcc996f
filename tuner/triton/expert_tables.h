// The files in which vLLM and SGLang look up their expert kernel's configuration. A file is for one
// card, type and size of layer, and has an entry for each token count. Both of a layer's products
// are launched with that entry's configuration.
#ifndef GFXTUNE_TRITON_EXPERT_TABLES_H
#define GFXTUNE_TRITON_EXPERT_TABLES_H

#include "ops/problem.h"

typedef struct {
    const char *name;
    char *(*card_name)(const char *device_name); // as it stands in a file's name
    const char *block_separator;
    bool files_by_triton_version; // in configs/triton_X_Y_Z/
    const char *folder_variable;  // the one that tells the server where to look
} Server;

extern const Server vllm_server, sglang_server;

// These take a grouped_gemm. The first product has the gate's two halves side by side.
bool is_first_product(const Problem *problem);
int64_t intermediate_size(const Problem *problem);
// The caller frees the results below.
char *expert_table_name(const Server *server, const char *device_name, const Problem *problem);
// The same for problems that share an entry. NULL for other operations.
char *expert_table_entry(const Problem *problem);

#endif
