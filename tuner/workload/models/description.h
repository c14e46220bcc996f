// An architecture's description: a YAML file in architectures/, merged with those that it extends.
// architectures/README.md is the manual of the format.
#ifndef GFXTUNE_WORKLOAD_MODELS_DESCRIPTION_H
#define GFXTUNE_WORKLOAD_MODELS_DESCRIPTION_H

#include "base/yaml_tree.h"
#include "expr/expr.h"

// The names that every expression may use. The description's own are numbered after them.
enum { VAR_LAYER, VAR_TOKENS, VAR_SAMPLED, VAR_CONTEXT, VAR_IMAGES, VAR_TP, VAR_EP, BUILT_IN_VARS };

// The first three share one space of names.
typedef enum { KEYS, VALUES, TEXTS, LAYERS, LEFT_OUT, REFUSE, SECTION_COUNT } Section;

// clang-format off
typedef enum {
    // Expressions: a layer's sizes, then the others.
    ATTR_ROWS, ATTR_N, ATTR_K, ATTR_BATCH, ATTR_BIAS, ATTR_EXPERTS, ATTR_TOP_K, SIZE_COUNT,
    ATTR_WHEN = SIZE_COUNT, ATTR_REPEAT, ATTR_DEFAULT, ATTR_NULL, ATTR_LEAST, ATTR_CONTAINS,
    ATTR_LENGTH, ATTR_VALUE, ATTR_RANKS, ATTR_CHOICE, FORMULA_COUNT,
    // Texts, lists and maps.
    ATTR_FROM = FORMULA_COUNT, ATTR_WORDS, ATTR_WHAT, ATTR_TEXT,  ATTR_KIND,
    ATTR_MODULES, ATTR_FIELDS, ATTR_GROUPED, ATTRIBUTE_COUNT
} Attribute;
// clang-format on

// The values of a layer's `kind`. Only the first and the last are quantized as a matter of course.
typedef enum { LINEAR, PLAIN, VOCABULARY, SCORES, WEIGHTED_VALUES, CONVOLUTION, ROUTED } LayerKind;

typedef struct {
    Expr *expr;
    size_t *uses, use_count; // the clauses that it names
} Formula;

// One entry of a section: a key of the config, a derived value, a layer and so on.
typedef struct {
    Section section;
    const Node *name;
    const Node *nodes[ATTRIBUTE_COUNT]; // NULL where absent
    Formula formulas[FORMULA_COUNT];
    LayerKind kind;
} Clause;

typedef struct {
    YamlTree *files;
    size_t file_count;
    Clause *clauses;
    size_t count;
    const Clause *depth; // num_hidden_layers
    Strings harmless;    // patterns of size keys that concern no layer
    Scope scope;
    bool uses[BUILT_IN_VARS], routes; // the latter if it has experts
} Description;

// Starts zeroed. Free it whether or not this succeeds.
bool description_load(Description *description, const Strings *folders, const char *path,
                      Error *error);
void description_free(Description *description);
// NULL if there is none.
Clause *description_find(const Description *description, Section section, const char *name);

#endif
