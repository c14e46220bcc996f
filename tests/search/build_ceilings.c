// build_ceilings ARCH DTYPE...: compiles the kernels that measure a device's ceilings. A run only
// warns when they do not compile.
#include "backend/arch.h"
#include "worker/ceilings.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    Device device;
    Toolchain toolchain = {0};
    Error error;
    bool ok = arch_device(arguments[1], &device, &error) &&
              toolchain_open(&toolchain, &device, NULL, &error);
    for (int i = 2; ok && i < count; i++) {
        char *text = formatted("gemm m=8 n=8 k=8 dtype=%s", arguments[i]);
        Problem problem;
        ok = problem_parse(&problem, text, &error) &&
             ceilings_build(&(ProviderContext){.device = &device, .toolchain = &toolchain},
                            &problem, &error);
        free(text);
    }
    toolchain_close(&toolchain);
    if (!ok)
        fprintf(stderr, "%s\n", error.text);
    return ok ? 0 : (int)error.status;
}
