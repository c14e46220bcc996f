// list_sample ARCH GLOBS COUNT PROBLEM...
//
// Prints the names of a sample of instances (see sample.h), and compiles nothing.
#include "sample.h"

#include <stdio.h>

static bool list_all(char **arguments, Error *error) {
    static Device device;
    static Sample sample;
    bool ok = sample_device(arguments[0], &device, error) &&
              sample_open(&sample, (ProviderContext){&device}, arguments[1], arguments[2], error);
    for (char **problem = arguments + 3; ok && *problem; problem++) {
        ok = sample_choose(&sample, *problem, error);
        for (size_t i = 0; ok && i < sample.chosen_count; i++)
            puts(sample_subject(&sample, i)->instance->name);
    }
    return ok;
}

int main(int argc, char **argv) {
    Error error = {EXIT_USAGE, false, "usage: list_sample ARCH GLOBS COUNT PROBLEM..."};
    if (argc > 4 && list_all(argv + 1, &error))
        return EXIT_DONE;
    fprintf(stderr, "list_sample: %s\n", error.text);
    return (int)error.status;
}
