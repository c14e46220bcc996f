// kernel_source FILE PROBLEM: prints a built-in kernel as it is compiled for the problem, less its
// parameters, so that another tuner can be given it.
#include "compiler/source.h"
#include "ops/call.h"

#include <stdlib.h>

int main(int count, char **arguments) {
    if (count != 3) {
        fputs("usage: kernel_source FILE PROBLEM\n", stderr);
        return EXIT_USAGE;
    }
    char *path = built_in_kernel_path(arguments[1]);
    Problem problem;
    Text macros = {0}, source = {0};
    Error error;
    bool ok =
        problem_parse(&problem, arguments[2], &error) && source_flatten(path, &source, &error);
    if (ok) {
        problem_macros(&problem, &macros);
        printf("%s%s", text_string(&macros), text_string(&source));
    } else {
        fprintf(stderr, "%s\n", error.text);
    }
    text_free(&source);
    text_free(&macros);
    free(path);
    return ok ? 0 : (int)error.status;
}
