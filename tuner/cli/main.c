// Picks the command, and turns what comes of it into a message and an exit status.
#include "base/memory.h"
#include "base/progress.h"
#include "base/suggest.h"
#include "cli/command.h"

#include <errno.h>
#include <string.h>

static const Command *const commands[] = {&tune_command, &profile_command, &problems_command, &instances_command, &compile_command, &lookup_command, &export_command, &devices_command};

static void print_overview(FILE *out) {
    fputs("gfxtune finds the fastest verified kernel for each problem of a workload.\n\n"
          "usage: gfxtune COMMAND [OPTIONS]\n\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s %-20s %s\n", commands[i]->name, commands[i]->operands, commands[i]->summary);
    fputs("\nA PROBLEM is an operation and its fields: gemm m=16 n=4096 k=4096 dtype=bf16\n"
          "`gfxtune help COMMAND` lists a command's options, and `gfxtune help OP` the fields of:", out);
    for (size_t i = 0; op_at(i); i++)
        fprintf(out, " %s", op_at(i)->name);
    fputc('\n', out);
}

static void print_command_help(const Command *command) {
    printf("usage: gfxtune %s %s [OPTIONS]\n\n%s\n\n", command->name, command->operands, command->summary);
    options_print_help(command->mask, stdout);
}

static void print_fields(const Op *op) {
    printf("The fields of %s:\n\n", op->name);
    for (const Field *field = op->fields; field->name; field++) {
        printf("  %-14s %s", field->name, field->help);
        for (const Word *word = field->words; word && word->name; word++)
            printf("%s %s", word == field->words ? ":" : "", word->name);
        if (field->fallback)
            printf(" (default: %s)", field->fallback);
        putchar('\n');
    }
}

static const Command *find_command(const char *name, Error *error) {
    const char *names[COUNT_OF(commands) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        names[i] = commands[i]->name;
    int index = choose_word(name, names, "command", error);
    return index < 0 ? NULL : commands[index];
}

static bool help(const char *topic, Error *error) {
    const Op *op = topic ? op_find(topic, error) : NULL;
    const Command *command = topic && !op ? find_command(topic, error) : NULL;
    if (!topic)
        print_overview(stdout);
    else if (op)
        print_fields(op);
    else if (command)
        print_command_help(command);
    return !topic || op || command;
}

static bool check_operands(const Command *command, const Strings *operands, Error *error) {
    if (command->operand_rule == OPERANDS_NONE && operands->count)
        return fail(error, EXIT_USAGE, "%s takes only options, not '%s'", command->name, operands->items[0]);
    if (command->operand_rule == OPERANDS_REQUIRED && !operands->count)
        return fail(error, EXIT_USAGE, "usage: gfxtune %s %s [OPTIONS]", command->name, command->operands);
    return true;
}

static bool dispatch(char *const *arguments, Error *error) {
    const char *name = arguments[0];
    if (equal(name, "help") || equal(name, "--help") || equal(name, "-h"))
        return help(arguments[1], error);
    if (equal(name, "--version")) {
        puts("gfxtune " GFXTUNE_VERSION);
        return true;
    }
    const Command *command = find_command(name, error);
    if (!command)
        return false;
    Options options;
    bool ok = options_parse(&options, command->mask, arguments + 1, error);
    if (ok && options.help)
        print_command_help(command);
    else if (ok)
        ok = check_operands(command, &options.operands, error) && command->run(&options, error);
    options_free(&options);
    return ok;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (equal(argv[1], WORKER_COMMAND))
        return worker_serve(&(Strings){argv + 2, (size_t)argc - 2});
    Error error = {0};
    bool ok = dispatch(argv + 1, &error);
    if (fflush(stdout) != 0 || ferror(stdout))
        ok = fail(&error, EXIT_MACHINE, "cannot write to standard output: %s", strerror(errno));
    if (ok)
        return EXIT_DONE;
    note("gfxtune: %s", error.text);
    return (int)error.status;
}
