// The former name of harness_arguments.h.
#include "harness_arguments.h"
