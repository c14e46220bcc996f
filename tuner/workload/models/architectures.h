// The architectures that we know, by the model_type of their configs.
#ifndef GFXTUNE_WORKLOAD_MODELS_ARCHITECTURES_H
#define GFXTUNE_WORKLOAD_MODELS_ARCHITECTURES_H

#include "workload/models/model.h"

// Sets the model's architecture and class, moves its config to a nested text_config, and fills in
// the defaults.
void model_identify(Model *model);

#endif
