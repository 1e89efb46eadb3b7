/* An unknown variable still keeps to its declared type. So nothing can stand for code of plain UML that may
 * give a boolean or a whole number a value outside that type, as JavaScript's `n = 0.5` does. */
#ifndef UMLRT_IMPORT_LOWER_STRAY_H
#define UMLRT_IMPORT_LOWER_STRAY_H
#include "umlrt-import/lower/code.h"

/* Refuses the code of the builder's frame if it may assign, pass or return such a value. */
void stray_refuse(struct builder *builder);
/* The same for an attribute's initial value. */
void stray_refuse_initial(struct builder *builder, const struct uml_class *class,
                          const struct action_code *code);
#endif
