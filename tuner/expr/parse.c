#include "base/memory.h"
#include "base/number.h"
#include "base/suggest.h"
#include "expr/tree.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// These bound the recursion of everything that walks a tree.
enum { LONGEST_TEXT = 4096, DEEPEST_NESTING = 64, LONGEST_TOKEN = 64 };

typedef struct {
    const char *at;
    const Scope *scope;
    int depth;
    Error *error;
} Parser;

static void skip_spaces(Parser *parser) {
    while (isspace((unsigned char)*parser->at))
        parser->at++;
}

static bool accept(Parser *parser, const char *token) {
    skip_spaces(parser);
    if (!starts_with(parser->at, token))
        return false;
    parser->at += strlen(token);
    return true;
}

static bool fail_expected(const Parser *parser, const char *what) {
    if (!*parser->at)
        return fail(parser->error, EXIT_USAGE, "expected %s at the end", what);
    return fail(parser->error, EXIT_USAGE, "expected %s before '%.20s'", what, parser->at);
}

static bool expect(Parser *parser, char token) {
    const char bare[] = {token, '\0'}, quoted[] = {'\'', token, '\'', '\0'};
    return accept(parser, bare) || fail_expected(parser, quoted);
}

// A new node takes the place of `*slot`, which becomes its first operand.
static Expr *wrap(Expr **slot, ExprKind kind) {
    Expr *node = allocate(1, sizeof *node);
    *node = (Expr){.kind = kind, .operands = {*slot}};
    *slot = node;
    return node;
}

static bool is_allowed(const Parser *parser, const Operator *operator_) {
    bool in_epilogue = parser->scope && parser->scope->for_epilogues;
    return in_epilogue ? operator_->epilogue_name != NULL : !operator_->only_in_epilogues;
}

static bool parse_above(Parser *parser, int precedence, Expr **slot);

static bool parse_number(Parser *parser, const char *token, Expr **slot) {
    Number *number = &wrap(slot, EXPR_NUMBER)->number;
    number->is_real = strpbrk(token, ".eE") || (parser->scope && parser->scope->for_epilogues);
    return number->is_real ? parse_real(token, &number->real, parser->error)
                           : parse_integer(token, 0, INT64_MAX, &number->integer, parser->error);
}

static bool parse_symbol(Parser *parser, const char *name, Expr **slot) {
    const Symbol *symbol = scope_find(parser->scope, name);
    if (symbol) {
        wrap(slot, EXPR_SYMBOL)->symbol = symbol;
        return true;
    }
    Suggestion suggestion = {.given = name};
    for (const Scope *scope = parser->scope; scope; scope = scope->outer)
        for (size_t i = 0; i < scope->count; i++)
            suggestion_offer(&suggestion, scope->symbols[i]->name);
    suggestion_refuse(&suggestion, "name", parser->error);
    return false;
}

static bool names_axes(const Expr *expr) {
    return expr && expr->kind == EXPR_SYMBOL && expr->symbol->kind == SYMBOL_AXES;
}

static bool parse_call(Parser *parser, const char *name, Expr **slot) {
    Suggestion suggestion = {.given = name};
    for (int kind = 0; kind < EXPR_KIND_COUNT; kind++) {
        const Operator *function = &expr_operators[kind];
        if (function->form != FORM_CALL || !is_allowed(parser, function))
            continue;
        suggestion_offer(&suggestion, function->spelling);
        if (!equal(function->spelling, name))
            continue;
        parser->at += strlen(name);
        Expr *call = wrap(slot, (ExprKind)kind);
        for (int i = 0; i < function->operands; i++)
            if (!expect(parser, i ? ',' : '(') || !parse_above(parser, 0, &call->operands[i]))
                return false;
        if (kind == EXPR_AXES && !names_axes(call->operands[0]))
            return fail(parser->error, EXIT_USAGE,
                        "axes() takes a field that has a value for each axis");
        return expect(parser, ')');
    }
    suggestion_refuse(&suggestion, "function", parser->error);
    return false;
}

static size_t token_length(const char *at, bool numeric) {
    size_t length = 0;
    for (;; length++) {
        char next = at[length];
        bool exponent_sign = numeric && length && (next == '+' || next == '-') &&
                             tolower((unsigned char)at[length - 1]) == 'e';
        if (!isalnum((unsigned char)next) && next != '_' && !(numeric && next == '.') &&
            !exponent_sign)
            return length;
    }
}

bool expr_mentions(const char *text, const char *name) {
    for (size_t length = 0; *text; text += length ? length : 1) {
        length = token_length(text, false);
        if (length == strlen(name) && starts_with(text, name))
            return true;
    }
    return false;
}

static bool parse_operand(Parser *parser, Expr **slot) {
    if (accept(parser, "("))
        return parse_above(parser, 0, slot) && expect(parser, ')');
    for (int kind = 0; kind < EXPR_KIND_COUNT; kind++) {
        const Operator *prefix = &expr_operators[kind];
        if (prefix->form == FORM_PREFIX && is_allowed(parser, prefix) &&
            accept(parser, prefix->spelling))
            return parse_above(parser, prefix->precedence,
                               &wrap(slot, (ExprKind)kind)->operands[0]);
    }
    bool numeric = isdigit((unsigned char)*parser->at) || *parser->at == '.';
    size_t length = token_length(parser->at, numeric);
    if (length == 0 || length >= LONGEST_TOKEN)
        return fail_expected(parser, "a number, a name or '('");
    char token[LONGEST_TOKEN];
    copy_string(token, length + 1, parser->at);
    const char *after = parser->at + length;
    if (!numeric && after[strspn(after, " \t\r\n")] == '(')
        return parse_call(parser, token, slot);
    if (!(numeric ? parse_number(parser, token, slot) : parse_symbol(parser, token, slot)))
        return false;
    parser->at = after;
    if (!names_axes(*slot) || !accept(parser, "["))
        return true;
    (*slot)->kind = EXPR_INDEX;
    return parse_above(parser, 0, &(*slot)->operands[0]) && expect(parser, ']');
}

static ExprKind accept_infix(Parser *parser, int precedence) {
    skip_spaces(parser);
    for (int kind = 0; kind < EXPR_KIND_COUNT; kind++) {
        const Operator *infix = &expr_operators[kind];
        if ((infix->form == FORM_INFIX || infix->form == FORM_CHOICE) &&
            infix->spelling[0] == *parser->at && infix->precedence > precedence &&
            is_allowed(parser, infix) && accept(parser, infix->spelling))
            return (ExprKind)kind;
    }
    return EXPR_KIND_COUNT;
}

// Parses operands joined by operators that bind tighter than `precedence`.
static bool parse_above(Parser *parser, int precedence, Expr **slot) {
    if (++parser->depth > DEEPEST_NESTING)
        return fail(parser->error, EXIT_USAGE, "nested more than %d deep", DEEPEST_NESTING);
    bool ok = parse_operand(parser, slot);
    while (ok) {
        ExprKind kind = accept_infix(parser, precedence);
        if (kind == EXPR_KIND_COUNT)
            break;
        Expr *node = wrap(slot, kind);
        if (kind == EXPR_CHOOSE)
            ok = parse_above(parser, 0, &node->operands[1]) && expect(parser, ':') &&
                 parse_above(parser, 0, &node->operands[2]);
        else
            ok = parse_above(parser, expr_operators[kind].precedence, &node->operands[1]);
    }
    parser->depth--;
    return ok;
}

Expr *expr_parse(const char *text, const Scope *scope, size_t *error_at, Error *error) {
    Parser parser = {.at = text, .scope = scope, .error = error};
    Expr *expr = NULL;
    if (strlen(text) > LONGEST_TEXT)
        error_set(error, EXIT_USAGE, "an expression may have at most %d characters", LONGEST_TEXT);
    else if (parse_above(&parser, 0, &expr) &&
             (!*parser.at || fail_expected(&parser, "an operator")))
        return expr;
    if (error_at)
        *error_at = (size_t)(parser.at - text);
    expr_free(expr);
    return NULL;
}
