#include "cli/workload_options.h"

static Strings settings;

const Option workload_options[] = {
    {"--set", "FIELD=VALUE", OPTION_LIST, &settings, NULL,
     "supply a field that the files leave out; may be repeated"},
    {0},
};

bool workloads_from_operands(Workloads *workloads, const Strings *paths, Error *error) {
    return workloads_read(workloads, paths, &settings, error);
}
