#include "cli/limit_options.h"

#include "base/number.h"

#include <stdlib.h>
#include <string.h>

static const char *most_kernels, *most_workspace;
static Strings kernel_folders;

const Option limit_options[] = {
    {"--max-kernels", "N", OPTION_TEXT, &most_kernels, NULL,
     "on each device, only the N instances that lose the least time"},
    {"--max-workspace", "BYTES", OPTION_TEXT, &most_workspace, NULL,
     "only instances that need no more, such as 0 or 32MiB"},
    {"--kernels", "DIR", OPTION_LIST, &kernel_folders, NULL,
     "where your families are, if they have moved since the run"},
    {0},
};

static bool parse_bytes(const char *text, int64_t *bytes, Error *error) {
    static const char *const units[] = {"K", "KiB", "M", "MiB", "G", "GiB", NULL};
    int digits = (int)strspn(text, "0123456789"), shift = 0;
    for (int i = 0; units[i]; i++)
        shift = equal(text + digits, units[i]) ? 10 * (i / 2 + 1) : shift;
    char *number = formatted("%.*s", shift ? digits : (int)strlen(text), text);
    bool ok = parse_integer(number, 0, INT64_MAX >> shift, bytes, error);
    free(number);
    if (ok)
        *bytes <<= shift;
    return ok || fail_within(error, "--max-workspace takes bytes, KiB, MiB or GiB");
}

bool limits_from_options(Limits *limits, Error *error) {
    *limits = (Limits){.most_workspace = INT64_MAX, .kernel_folders = kernel_folders};
    if (most_kernels && !parse_integer(most_kernels, 1, INT32_MAX, &limits->most_kernels, error))
        return fail_within(error, "--max-kernels");
    return !most_workspace || parse_bytes(most_workspace, &limits->most_workspace, error);
}
