/* What the files of the resolver share. Names are the forest's, so tables compare their addresses. */
#ifndef CSPT_SYNTAX_RESOLVER_H
#define CSPT_SYNTAX_RESOLVER_H
#include "cspt/syntax/resolve.h"

/* The top level, a module or an instance. */
struct scope {
    struct scope *parent;         /* where its text stands */
    const char *prefix;           /* of its symbols' names */
    GHashTable *values, *modules; /* of struct entry */
    const struct node *module;    /* its text */
    struct scope *creator;        /* where it was declared or instantiated */
    bool unused;                  /* it exists only to be checked */
};

struct entry {
    bool exported;
    struct span span;
    struct symbol *symbol; /* a value; the other members describe a module or an instance */
    struct node *declaration;
    struct scope *home;
    struct scope *scope; /* NULL for a module with parameters, and for an instance until it is expanded */
    bool expanding, expanded, instantiated;
};

struct resolver {
    struct forest *forest;
    bool timed;
    struct symbol *builtins[BUILTIN_COUNT];
    bool warned_of[BUILTIN_COUNT];
    GHashTable *builtin_names, *markers, *components; /* of struct symbol */
    GHashTable *set_markers;
    GPtrArray *read_markers; /* each mention in the current text */
    GPtrArray *scopes;
    struct scope *top, *scope;
    GArray *journal;    /* what resolver_undo removes */
    GHashTable *locals; /* of struct symbol */
    GArray *shadowed;   /* what leaving each local restores */
    bool in_subsystem;
    /* While a script is being resolved: */
    const struct scope *owner; /* what the declaration in hand belongs to, or is an argument of */
    GArray *placed;            /* each declaration, with its scope */
    GPtrArray *entries;        /* of every module and instance */
};

/* scope.c */
struct scope *scope_new(struct resolver *resolver, struct scope *parent, const char *prefix);
/* Adds to the current scope. NULL, after an error, if the name is taken. */
struct entry *scope_add(struct resolver *resolver, GHashTable *table, const char *name, struct span span,
                        bool exported);
void scope_add_component(struct resolver *resolver, struct node *declaration);
void report_duplicate(struct resolver *resolver, const char *name, struct span span, struct span earlier);
/* Locals last until locals_leave is given a mark from before they entered. */
guint locals_mark(const struct resolver *resolver);
void locals_enter(struct resolver *resolver, const char *name, struct symbol *symbol);
void locals_leave(struct resolver *resolver, guint mark);
/* What `name` means in the current scope, or NULL. */
struct symbol *lookup_quietly(struct resolver *resolver, const char *name, enum time_kind time);
/* The same, with an error if there is nothing. */
struct symbol *lookup_value(struct resolver *resolver, const char *name, enum time_kind time,
                            struct span span);
/* NULL after an error; a `span` of NO_SPAN reports none. */
struct entry *lookup_module(struct resolver *resolver, const char *path, struct span span);
/* The builtin that a NODE_SPECIAL brings into scope; NULL after an error. */
struct symbol *lookup_special(struct resolver *resolver, const struct node *special);

/* resolve_declaration.c: gives an instance its scope, unless that fails. */
void expand_instance(struct resolver *resolver, struct entry *instance);

/* resolve_pattern.c. `declare` makes the symbol of each variable. */
typedef struct symbol *variable_declarer(struct resolver *resolver, const struct node *name, void *context);
void resolve_pattern(struct resolver *resolver, struct node *pattern, variable_declarer *declare,
                     void *context);
/* The left of a NODE_BINDING, where a lone name is a variable even if a channel outside has that name. */
void resolve_bound_pattern(struct resolver *resolver, struct node *binding, variable_declarer *declare,
                           void *context);

/* resolve_expression.c */
void resolve_expression(struct resolver *resolver, struct node *node);
void resolve_statements(struct resolver *resolver, struct nodes statements);
void resolve_function(struct resolver *resolver, struct node *function);
/* Gives `symbol`, which may be NULL, the type that `annotation` states for `name`. */
void annotate_symbol(struct resolver *resolver, struct symbol *symbol, const struct node *name,
                     struct node *annotation);
void resolve_type(struct resolver *resolver, struct node *type);
void require_tock(struct resolver *resolver, struct span span, const char *what);
/* Makes `True` or `False` a literal, unless the script has given the name a meaning of its own. */
bool resolve_truth_value(struct resolver *resolver, struct node *name);
#endif
