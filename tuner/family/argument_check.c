#include "family/argument_check.h"

#include "compiler/external/signature.h"
#include "ops/dtype.h"

#include <stdlib.h>

static void describe(const ParameterType *type, Text *out) {
    static const char *const passings[] = {"", "a pointer to ", "a pointer to const "};
    text_add(out, passings[type->passing]);
    if (type->kind == KIND_INTEGER || type->kind == KIND_REAL)
        text_printf(out, "%c%d", type->kind == KIND_REAL ? 'f' : 'i', 8 * type->bytes);
    else if (type->kind == KIND_STRUCT)
        text_printf(out, "a type of %d bytes", type->bytes);
    else
        text_add(out, type->passing ? "void" : "a type that cannot be passed");
}

// Signs are not compared. A 16-bit float is a struct to most compilers.
static bool takes_number(const ParameterType *type, const NumberType *given) {
    bool is_half = given->real_word && given->bytes == 2 && type->kind == KIND_STRUCT;
    return type->passing == BY_VALUE && type->bytes == given->bytes &&
           (is_half || type->kind == (given->real_word ? KIND_REAL : KIND_INTEGER));
}

// Kernels often read elements as words or vectors, so only another float is surely a mistake.
static bool takes_elements(const ParameterType *type, const Dtype *given) {
    if (type->kind == KIND_REAL)
        return given->precision && type->bytes == given->bytes;
    return type->kind != KIND_STRUCT || type->bytes >= given->bytes;
}

// NULL for the workspace, and for a tensor that the problem does not use.
static const Dtype *dtype_of(const Op *op, const ArgumentRule *rule, const Number *variables) {
    if (rule->source < 0 || op->arguments[rule->source].from != FROM_TENSOR)
        return NULL;
    int tensor = op->arguments[rule->source].index;
    int64_t dtype = 0;
    const Expr *unused = NULL;
    Error ignored;
    bool is_used = expr_test(op->tensor_uses[tensor], variables, &unused, &ignored) && !unused;
    return is_used && expr_integer(op->tensor_dtypes[tensor], variables, &dtype, &ignored)
               ? dtype_info((int)dtype)
               : NULL;
}

// The output may go to a const pointer, so long as there is another for the launch to write to.
static bool is_only_output(const Op *op, const LaunchRule *launch, size_t place) {
    int outputs = 0;
    bool is_one = false;
    for (size_t i = 0; i < launch->argument_count; i++) {
        int source = launch->arguments[i].source;
        bool is_output =
            source >= 0 && (op->arguments[source].from == FROM_WORKSPACE ||
                            op->table->tensors[op->arguments[source].index].role == TENSOR_OUTPUT);
        outputs += is_output;
        is_one |= is_output && i == place;
    }
    return is_one && outputs == 1;
}

static bool check_argument(const Family *family, const LaunchRule *launch, size_t place,
                           const ParameterType *type, const Number *variables, Error *error) {
    const ArgumentRule *rule = &launch->arguments[place];
    const Dtype *dtype = dtype_of(family->op, rule, variables);
    bool is_read_only =
        type->passing == BY_CONST_POINTER && is_only_output(family->op, launch, place);
    if (rule->type ? takes_number(type, rule->type)
                   : type->passing && !is_read_only && (!dtype || takes_elements(type, dtype)))
        return true;
    Text given = {0}, taken = {0};
    if (rule->type || is_read_only)
        text_add(&given, rule->type ? rule->type->name : "the output");
    else
        text_printf(&given, "a pointer%s%s", dtype ? " to " : "", dtype ? dtype->name : "");
    describe(type, &taken);
    error_set(error, EXIT_FOUND, "argument %zu, '%s', is %s, but %s takes %s there", place + 1,
              rule->text, text_string(&given), launch->written_entry, text_string(&taken));
    text_free(&given);
    text_free(&taken);
    return false;
}

static bool check_count(const LaunchRule *launch, const Signature *signature, Error *error) {
    size_t given = launch->argument_count, taken = signature->count;
    if (given > taken)
        return fail(error, EXIT_FOUND, "argument %zu, '%s', is one too many: %s takes %zu",
                    taken + 1, launch->arguments[taken].text, launch->written_entry, taken);
    if (given == taken)
        return true;
    Text missing = {0};
    describe(&signature->items[given], &missing);
    error_set(error, EXIT_FOUND, "argument %zu is missing: %s takes %zu, and that one is %s",
              given + 1, launch->written_entry, taken, text_string(&missing));
    text_free(&missing);
    return false;
}

static bool check_signature(const Family *family, const LaunchRule *launch,
                            const Signature *signature, const Number *variables, Error *error) {
    if (!launch->argument_count)
        return (signature->count == 1 && signature->items[0].passing == BY_VALUE &&
                signature->items[0].kind == KIND_STRUCT) ||
               fail(error, EXIT_FOUND,
                    "%s must take one gfxtune_%s_args, by value, or the descriptor must list its "
                    "'arguments'",
                    launch->written_entry, family->op->name);
    for (size_t i = 0; i < launch->argument_count && i < signature->count; i++)
        if (!check_argument(family, launch, i, &signature->items[i], variables, error))
            return false;
    return check_count(launch, signature, error);
}

bool check_arguments(const Family *family, const LaunchRule *launch, const Number *variables,
                     const Text *code, Error *error) {
    Signature signature = {0};
    bool ok = (signature_find(code, launch->entry, &signature) ||
               fail(error, EXIT_FOUND, "the code lacks %s", launch->written_entry)) &&
              check_signature(family, launch, &signature, variables, error);
    free(signature.items);
    return ok;
}
