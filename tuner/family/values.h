// Reads the values in a descriptor: names, expressions and lists of them. A NULL node is an absent
// key, and leaves its expressions NULL.
#ifndef GFXTUNE_FAMILY_VALUES_H
#define GFXTUNE_FAMILY_VALUES_H

#include "base/yaml_tree.h"
#include "family/family.h"

typedef enum { NAME_OF_FAMILY, NAME_OF_PARAMETER, NAME_IN_C } NameForm;

bool check_name(const Node *node, const char *what, NameForm form, Error *error);

// The caller owns this one; the family owns those below.
bool parse_expression(const Family *family, const Node *node, Expr **expr, Error *error);
bool read_expression(Family *family, const Node *node, Expr **expr, Error *error);
// One expression, or a list of up to `most`, which is 2 or 3.
bool read_dimensions(Family *family, const Node *list, int most, Expr **dimensions, Error *error);
// One expression, or a list of terms that must all hold.
bool read_terms(Family *family, const Node *list, Expr **condition, Error *error);

#endif
