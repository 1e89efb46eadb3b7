/* Sizes that a model gives as C++ expressions over its constants, such as `2*SIZE-1`. */
#ifndef UMLRT_IMPORT_MODEL_CONSTANT_H
#define UMLRT_IMPORT_MODEL_CONSTANT_H
#include "umlrt-import/action/parse.h"
#include "umlrt-import/model/model.h"

/* What the code of one class can see. */
struct uml_scope;
/* Borrows both. `class` may be NULL. */
struct uml_scope *uml_scope_new(const struct uml_model *model, const struct uml_class *class);
void uml_scope_free(struct uml_scope *scope);

/* It knows the macros of the class's prefaces and of the model's headers. */
struct action_parser *uml_scope_parser(struct uml_scope *scope);
/* False unless the code is an integer expression over the defaults of attributes, macros, and the constants
 * of prefaces and enumerations. */
bool uml_scope_constant(struct uml_scope *scope, const struct action_code *code, int64_t *value);

struct uml_size {
    const struct uml_class *class; /* or NULL */
    const struct action_code *code;
    unsigned *count;
};
/* Works out the model's sizes: once all constants have been read, and again when one is replaced. */
void uml_settle_sizes(struct uml_model *model);
#endif
