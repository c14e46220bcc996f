// Picks the command, and turns what comes of it into a message and an exit status.
#include "base/progress.h"
#include "base/suggest.h"
#include "cli/command.h"
#include "worker/protocol.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static void print_overview(FILE *out) {
    fputs("gfxtune finds the fastest verified kernel for each problem of a workload.\n\n"
          "usage: gfxtune COMMAND [OPTIONS]\n\n",
          out);
    for (size_t i = 0; commands[i]; i++)
        fprintf(out, "  %-9s %-20s %s\n", commands[i]->name, commands[i]->operands,
                commands[i]->summary);
    fputs("\nA PROBLEM is an operation and its fields: gemm m=16 n=4096 k=4096 dtype=bf16\n"
          "`gfxtune help COMMAND` lists a command's options, and `gfxtune help OP` the fields of:",
          out);
    for (size_t i = 0; op_at(i); i++)
        fprintf(out, " %s", op_at(i)->name);
    fputc('\n', out);
}

static void print_command_help(const Command *command) {
    printf("usage: gfxtune %s %s [OPTIONS]\n\n%s\n\n", command->name, command->operands,
           command->summary);
    options_print_help(command->options, stdout);
}

static const char *described_default(const Field *field) {
    if (field->fallback_in_words)
        return field->fallback_in_words;
    return field->kind == FIELD_BOOLEAN && equal(field->fallback, "0") ? "false" : field->fallback;
}

static void print_fields(const Op *op) {
    printf("The fields of %s:\n\n", op->name);
    for (const Field *field = op->fields; field->name; field++) {
        printf("  %-14s %s", field->name, field->help);
        for (const Word *word = field->words; word && word->name; word++)
            printf("%s %s", word == field->words ? ":" : "", word->name);
        if (field->fallback)
            printf(" (default: %s)", described_default(field));
        putchar('\n');
    }
}

static const Command *find_command(Suggestion *name) {
    for (const Command *const *command = commands; *command; command++) {
        if (equal((*command)->name, name->given))
            return *command;
        suggestion_offer(name, (*command)->name);
    }
    return NULL;
}

static bool help(const char *topic, Error *error) {
    if (!topic || equal(topic, "help")) {
        print_overview(stdout);
        return true;
    }
    Suggestion suggestion = {.given = topic};
    const Command *command = find_command(&suggestion);
    if (command) {
        print_command_help(command);
        return true;
    }
    for (size_t i = 0; op_at(i); i++) {
        if (equal(op_at(i)->name, topic)) {
            print_fields(op_at(i));
            return true;
        }
        suggestion_offer(&suggestion, op_at(i)->name);
    }
    suggestion_refuse(&suggestion, "command or operation", error);
    return false;
}

static bool check_operands(const Command *command, const Strings *operands, Error *error) {
    if (command->operand_rule == OPERANDS_NONE && operands->count)
        return fail(error, EXIT_USAGE, "%s takes only options, not '%s'", command->name,
                    operands->items[0]);
    if (command->operand_rule == OPERANDS_REQUIRED && !operands->count)
        return fail(error, EXIT_USAGE, "usage: gfxtune %s %s [OPTIONS]", command->name,
                    command->operands);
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
    Suggestion suggestion = {.given = name};
    const Command *command = find_command(&suggestion);
    if (!command) {
        suggestion_refuse(&suggestion, "command", error);
        return false;
    }
    Strings operands = {0};
    bool wants_help = false;
    bool ok = options_parse(command->options, arguments + 1, &operands, &wants_help, error);
    if (ok && wants_help)
        print_command_help(command);
    else if (ok)
        ok = check_operands(command, &operands, error) && command->run(&operands, error);
    options_free(command->options);
    strings_free(&operands);
    return ok;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error that we can report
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
