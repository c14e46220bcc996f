// Reads the values in a descriptor: names, expressions and lists of them. A NULL node is an absent
// key, and leaves its expressions NULL.
#ifndef GFXTUNE_FAMILY_VALUES_H
#define GFXTUNE_FAMILY_VALUES_H

#include "base/yaml_tree.h"
#include "family/family.h"

typedef enum { NAME_OF_FAMILY, NAME_OF_PARAMETER, NAME_OF_TRITON_PARAMETER, NAME_IN_C } NameForm;

bool check_name(const Node *node, const char *what, NameForm form, Error *error);

// Appends the list's item `*at`, and moves past it. YAML splits `[ceil_div(m, BM), 1]` at every
// comma, so items are joined until brackets match.
bool join_items(const Node *list, size_t *at, Text *joined, Error *error);
bool has_name(const char *text, const char *name);
// `text` with `value` wherever the name stands. The caller frees it.
char *replace_name(const char *text, const char *name, const char *value);

// The caller owns this one; the family owns those below.
bool parse_expression(const Family *family, const Node *node, Expr **expr, Error *error);
bool read_expression(Family *family, const Node *node, Expr **expr, Error *error);
// The expression at `offset` in `text`, which starts at `node`.
bool read_part(Family *family, const Node *node, const char *text, size_t offset, Expr **expr,
               Error *error);
Expr *keep_expression(Family *family, Expr *expr);
// One expression, or a list of up to `most`, which is 2 or 3.
bool read_dimensions(Family *family, const Node *list, int most, Expr **dimensions, Error *error);
// One expression, or a list of terms that must all hold.
bool read_terms(Family *family, const Node *list, Expr **condition, Error *error);

#endif
