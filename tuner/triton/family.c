#include "triton/family.h"

#include "triton/session.h"

static bool load(Family *family, const Device *device, Error *error) {
    json_t *entries = json_array();
    for (int i = 0; i < family->launch_count; i++) {
        json_array_append_new(entries, json_string(family->launches[i].entry));
        if (!family->launches[i].argument_count) {
            json_decref(entries);
            return fail(error, EXIT_USAGE, "a Triton kernel needs 'arguments'");
        }
    }
    TritonSession *session = triton_open(&(ProviderContext){.device = device});
    json_t *reply = triton_ask(
        session, "identify",
        json_pack("{s:o, s:s}", "entries", entries, "source", family->sources.items[0]), error);
    bool ok = reply != NULL;
    family->source_digest = digest_start();
    if (ok)
        digest_add(&family->source_digest,
                   json_string_value(json_object_get(reply, "fingerprint")));
    else if (error->status == EXIT_FOUND)
        error->status = EXIT_USAGE;
    json_decref(reply);
    triton_close(session);
    return ok;
}

const Frontend triton_frontend = {.load = load};

static json_t *number_json(Number number) {
    return number.is_real ? json_real(number.real) : json_integer(number.integer);
}

// The plan has evaluated it once already, so this cannot fail.
static json_t *argument_json(const ArgumentRule *rule, const Op *op, const Number *variables) {
    Number number = whole(0);
    if (rule->value)
        expr_evaluate(rule->value, variables, &number, &(Error){0});
    if (rule->type && equal(rule->type->name, "bool"))
        return json_boolean(number_real(number) != 0);
    if (rule->type)
        return rule->type->real_word
                   ? json_real(number_real(number))
                   : json_integer(number.is_real ? (int64_t)number.real : number.integer);
    if (rule->source < 0)
        return json_null();
    return json_pack("{s:s, s:I}", "tensor", op->arguments[rule->source].name, "offset",
                     (json_int_t)number.integer);
}

static json_t *launch_json(const Family *family, const Number *variables,
                           const PlannedLaunch *launch) {
    const LaunchRule *rule = family->launches;
    while (rule->entry != launch->entry)
        rule++;
    json_t *arguments = json_array();
    for (size_t i = 0; i < rule->argument_count; i++)
        json_array_append_new(arguments, argument_json(&rule->arguments[i], family->op, variables));
    const unsigned *grid = launch->shape.grid;
    return json_pack("{s:s, s:o, s:[I, I, I], s:b}", "entry", rule->entry, "arguments", arguments,
                     "grid", (json_int_t)grid[0], (json_int_t)grid[1], (json_int_t)grid[2],
                     "overlaps", launch->shape.overlaps);
}

json_t *triton_family_subject(const Family *family, const Number *variables, const Plan *plan) {
    json_t *parameters = json_object(), *definitions = json_object(), *launches = json_array();
    for (size_t i = 0; i < family->scope.count; i++) {
        const Symbol *symbol = family->scope.symbols[i];
        bool is_parameter = symbol->kind == SYMBOL_VARIABLE && symbol->value >= FIRST_PARAMETER;
        Number value;
        if ((is_parameter || symbol->kind == SYMBOL_DEFINITION) &&
            symbol_evaluate(symbol, variables, &value, &(Error){0}))
            json_object_set_new(is_parameter ? parameters : definitions, symbol->name,
                                number_json(value));
    }
    for (int i = 0; i < plan->launch_count; i++)
        json_array_append_new(launches, launch_json(family, variables, &plan->launches[i]));
    return json_pack("{s:o, s:o, s:o, s:I, s:s}", "parameters", parameters, "definitions",
                     definitions, "launches", launches, "workspace_bytes",
                     (json_int_t)plan->workspace_bytes, "source", family->sources.items[0]);
}
