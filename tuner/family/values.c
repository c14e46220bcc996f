#include "family/values.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum { LONGEST_NAME = 48, MOST_TERMS = 256 };

bool check_name(const Node *node, const char *what, NameForm form, Error *error) {
    static const char *const alphabets[][2] = {
        [NAME_OF_FAMILY] = {LETTERS "_-0123456789", "letters, digits, dashes and underscores"},
        [NAME_OF_PARAMETER] = {"ABCDEFGHIJKLMNOPQRSTUVWXYZ_", "capitals and underscores"},
        [NAME_OF_TRITON_PARAMETER] = {LETTERS "_", "letters and underscores"},
        [NAME_IN_C] = {LETTERS "_0123456789", "letters, digits and underscores"}};
    if (!node_expect(node, NODE_SCALAR, what, error))
        return false;
    size_t length = strlen(node->text);
    if (length == 0 || length > LONGEST_NAME || strspn(node->text, alphabets[form][0]) != length ||
        !strchr(LETTERS, node->text[0]))
        return fail_at(node, error, "%s must be up to %d %s, starting with a letter", what,
                       LONGEST_NAME, alphabets[form][1]);
    return true;
}

static bool parse_at(const Family *family, const Node *node, const char *text, size_t start,
                     Expr **expr, Error *error) {
    size_t offset = 0;
    *expr = expr_parse(text + start, &family->scope, &offset, error);
    if (*expr)
        return true;
    if (!text[0]) // YAML takes `!name` for a tag
        error_append(error, "; quote an expression that starts with '!'");
    Node place = *node;
    place.column += node->single_line ? start + offset + node->quoted : 0;
    return fail_here(&place, error);
}

bool parse_expression(const Family *family, const Node *node, Expr **expr, Error *error) {
    return !node || (node_expect(node, NODE_SCALAR, "an expression", error) &&
                     parse_at(family, node, node->text, 0, expr, error));
}

Expr *keep_expression(Family *family, Expr *expr) {
    return *APPEND(family->expressions, family->expression_count) = expr;
}

bool read_part(Family *family, const Node *node, const char *text, size_t offset, Expr **expr,
               Error *error) {
    return parse_at(family, node, text, offset, expr, error) && keep_expression(family, *expr);
}

bool read_expression(Family *family, const Node *node, Expr **expr, Error *error) {
    bool ok = parse_expression(family, node, expr, error);
    keep_expression(family, *expr);
    return ok;
}

static int bracket_depth(const char *text) {
    int depth = 0;
    for (; *text; text++)
        depth += (*text == '(') - (*text == ')');
    return depth;
}

bool join_items(const Node *list, size_t *at, Text *joined, Error *error) {
    const Node *first = node_item(list, *at);
    do {
        const Node *piece = node_item(list, (*at)++);
        if (piece->kind != NODE_SCALAR)
            return fail_at(piece, error, "expected an expression; quote one that has ': '");
        text_printf(joined, "%s%s", piece == first ? "" : ", ", piece->text);
    } while (*at < node_length(list) && bracket_depth(text_string(joined)) > 0);
    return true;
}

char *replace_name(const char *text, const char *name, const char *value) {
    Text out = {0};
    while (*text) {
        size_t length = strspn(text, LETTERS "_0123456789");
        if (length == strlen(name) && starts_with(text, name))
            text_add(&out, value);
        else
            text_add_bytes(&out, text, length ? length : 1);
        text += length ? length : 1;
    }
    return text_take(&out);
}

bool has_name(const char *text, const char *name) {
    char *without = replace_name(text, name, "");
    bool has = strlen(without) < strlen(text);
    free(without);
    return has;
}

static bool parse_next(const Family *family, const Node *list, size_t *at, Expr **expr,
                       Error *error) {
    const Node *first = node_item(list, *at);
    Text joined = {0};
    bool ok = join_items(list, at, &joined, error) &&
              parse_at(family, first, text_string(&joined), 0, expr, error);
    text_free(&joined);
    return ok;
}

bool read_dimensions(Family *family, const Node *list, int most, Expr **dimensions, Error *error) {
    size_t at = 0;
    for (int axis = 0; at < node_length(list); axis++) {
        if (axis == most)
            return fail_at(node_item(list, at), error, "expected up to %s expressions",
                           most == 2 ? "two" : "three");
        if (!parse_next(family, list, &at, &dimensions[axis], error))
            return false;
        keep_expression(family, dimensions[axis]);
    }
    return true;
}

bool read_terms(Family *family, const Node *list, Expr **condition, Error *error) {
    bool ok = node_length(list) <= MOST_TERMS ||
              fail_at(list, error, "a condition may have at most %d terms", MOST_TERMS);
    for (size_t at = 0; ok && at < node_length(list);) {
        Expr *term = NULL;
        ok = parse_next(family, list, &at, &term, error);
        if (ok)
            *condition = expr_both(*condition, term);
    }
    keep_expression(family, *condition);
    return ok;
}
