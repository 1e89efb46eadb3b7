/* The syntax tree of CSPM and CSP+T. One kind of node serves expressions, patterns and declarations; the
 * comment on each kind names the members it uses, and the others are zero.
 *
 * A loaded tree is immutable, lives as long as its program, and has no modules or sections left: each name
 * points at its symbol, and each node says how it treats time. Long chains (`a -> b -> ...`, `P [] Q [] ...`)
 * make it deep, so a recursive walk must ask thread_stack_is_low. */
#ifndef CSPT_SYNTAX_TREE_H
#define CSPT_SYNTAX_TREE_H
#include "cspt/property.h"
#include "cspt/source/source.h"
#include "cspt/syntax/builtin.h"

enum node_kind {
    /* Expressions. Those marked (p) are patterns too. */
    NODE_INTEGER,        /* (p) integer */
    NODE_BOOLEAN,        /* (p) integer */
    NODE_CHARACTER,      /* (p) integer: a code point */
    NODE_STRING,         /* (p) text: UTF-8, a sequence of characters */
    NODE_NAME,           /* (p) symbol; in a pattern, a channel or a constructor */
    NODE_TUPLE,          /* (p) items */
    NODE_DOT,            /* (p) items, two or more, none itself a NODE_DOT */
    NODE_SET,            /* (p) {items | statements}; as a pattern, at most one item */
    NODE_SEQUENCE,       /* (p) <items | statements> */
    NODE_CONCATENATE,    /* (p) left ^ right; as a pattern, at most one part has no fixed length */
    NODE_SET_RANGE,      /* {left..right | statements}; right is NULL if there is no end */
    NODE_SEQUENCE_RANGE, /* <left..right | statements>; likewise */
    NODE_CLOSURE,        /* {| items | statements |} */
    NODE_MAP,            /* items: a NODE_PAIR each */
    NODE_APPLY,          /* left(items) */
    NODE_LAMBDA,         /* \ items @ right */
    NODE_LET,            /* let items within right; each item is a NODE_FUNCTION or a NODE_BINDING */
    NODE_IF,             /* if condition then left else right */
    NODE_NEGATE,         /* left, as for the next two */
    NODE_LENGTH,
    NODE_NOT,
    NODE_ADD, /* left and right, as far as NODE_OR */
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_REMAINDER,
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_LESS,
    NODE_LESS_OR_EQUAL,
    NODE_GREATER,
    NODE_GREATER_OR_EQUAL,
    NODE_AND,
    NODE_OR,
    /* Only in the types of channels, constructors and nametypes. The items are sets. */
    NODE_DOT_PRODUCT,   /* all values a.b */
    NODE_TUPLE_PRODUCT, /* all values (a, b) */

    /* Only in patterns. */
    NODE_WILDCARD,
    NODE_VARIABLE, /* binds symbol */
    NODE_BOTH,     /* left @@ right */

    /* Processes. */
    NODE_PREFIX, /* timing . left items >< symbol -> right; items are fields; timing and symbol may be NULL */
    NODE_TIMEOUT,     /* timing >< symbol -> right; timing is a NODE_WINDOW; symbol may be NULL */
    NODE_INSTANTIATE, /* timing . * >< symbol -> right; timing is a NODE_INSTANT; it and symbol may be NULL */
    NODE_GUARD,       /* condition & right */
    NODE_SEQUENTIAL,  /* left ; right */
    NODE_SLIDING_CHOICE,          /* left [> right */
    NODE_INTERRUPT,               /* left /\ right */
    NODE_SYNCHRONISING_INTERRUPT, /* left /+ events +\ right */
    NODE_EXTERNAL_CHOICE,         /* left [] right */
    NODE_SYNCHRONISING_CHOICE,    /* left [+ events +] right */
    NODE_INTERNAL_CHOICE,         /* left |~| right */
    NODE_PARALLEL,                /* left [| events |] right */
    NODE_ALPHABETISED,            /* left [events || right_events] right */
    NODE_LINKED,                  /* left [items | statements] right; items: a NODE_PAIR each */
    NODE_EXCEPTION,               /* left [| events |> right */
    NODE_INTERLEAVE,              /* left ||| right */
    NODE_HIDE,                    /* left \ events */
    NODE_PROJECT,                 /* left |\ events */
    NODE_RENAME,                  /* left [[items | statements]]; items: a NODE_PAIR each */
    /* Each of these is `operator statements @ right`. */
    NODE_REPLICATED_EXTERNAL_CHOICE,
    NODE_REPLICATED_SYNCHRONISING_CHOICE, /* events, outside the scope of the statements */
    NODE_REPLICATED_INTERNAL_CHOICE,
    NODE_REPLICATED_INTERLEAVE,
    NODE_REPLICATED_PARALLEL,     /* events, outside the scope of the statements */
    NODE_REPLICATED_ALPHABETISED, /* events, inside their scope */
    NODE_REPLICATED_SEQUENTIAL,   /* the generators draw from sequences */
    NODE_REPLICATED_LINKED,       /* likewise; left is a NODE_LINKS inside their scope */

    /* Parts of the above. */
    NODE_LINKS,     /* items | statements; items: a NODE_PAIR each */
    NODE_PAIR,      /* left <- right, left <-> right or left => right */
    NODE_GENERATOR, /* the pattern left <- right. Any other statement is a condition. */
    NODE_OUTPUT,    /* !right */
    NODE_INPUT,     /* ?left:right, where left is a pattern and right may be NULL */
    NODE_CHOOSE,    /* $left:right, likewise */
    NODE_WINDOW,    /* I(left, symbol + right); the marker and the offset may be NULL */
    NODE_DEADLINE,  /* D(left, symbol + right); likewise */
    NODE_INSTANT,   /* exactly left after the origin */
    NODE_DURATION,  /* of each prefix in a Timed section: left maps its event to a time; if NULL, that is 1 */

    /* Declarations. */
    NODE_FUNCTION,    /* symbol; items: its clauses, which agree in their numbers of parameters */
    NODE_CLAUSE,      /* items = right; items: a NODE_PARAMETERS for each of f(..)(..) */
    NODE_PARAMETERS,  /* items: patterns, perhaps none */
    NODE_BINDING,     /* the pattern left = right; most often left is just a NODE_VARIABLE */
    NODE_CHANNEL,     /* symbol; items: the sets of its fields, as written between the dots */
    NODE_CONSTRUCTOR, /* likewise. In a subtype, symbol is that of the datatype's constructor. */
    NODE_DATATYPE,    /* symbol; items: a NODE_CONSTRUCTOR each */
    NODE_SUBTYPE,     /* likewise */
    NODE_NAMETYPE,    /* symbol = right */
    /* symbol(statements) = right; a NODE_GENERATOR for each parameter, whose pattern is a NODE_VARIABLE;
     * items: the inputs, outputs and labels, where one left out is an empty NODE_SET. */
    NODE_COMPONENT,
    NODE_SUBSYSTEM, /* symbol(statements) = right, a set of components and subsystems such as {c, d(1)} */
    NODE_PRINT,     /* right */
    /* assertion; right is the implementation; left is the specification or the trace, if there is one;
     * events is the set of `tau priority over`, if there is one. */
    NODE_ASSERTION,

    /* The kinds from here on are the front end's own: a loaded tree has none of them. */
    NODE_ERROR, /* has every type */
    NODE_STAR,
    NODE_ANNOTATED,       /* left :: right */
    NODE_ANNOTATION,      /* items :: right */
    NODE_SPECIAL,         /* transparent text, or external text */
    NODE_TIMED,           /* marks where a Timed section began */
    NODE_MODULE,          /* text(left) statements exports items; left is a NODE_PARAMETERS or NULL */
    NODE_INSTANCE,        /* text = left(items) */
    NODE_TYPE_SCHEME,     /* (items) => right; each item applies a class to a variable */
    NODE_TYPE_FUNCTION,   /* (items) -> right */
    NODE_TYPE_DOTABLE,    /* left => right */
    NODE_TYPE_EXTENDABLE, /* left =>* right */
};

enum time_kind {
    TIME_NONE,    /* plain CSPM, or inside Untimed { } */
    TIME_SECTION, /* inside Timed { } */
    TIME_NATIVE,  /* CSP+T */
};

enum symbol_kind {
    SYMBOL_BUILTIN,
    SYMBOL_VARIABLE,   /* bound by a parameter, an input or a generator, or given to program_expression */
    SYMBOL_DEFINITION, /* declared by a NODE_FUNCTION or a NODE_BINDING, at the top or in a `let` */
    SYMBOL_CHANNEL,
    SYMBOL_CONSTRUCTOR,
    SYMBOL_DATATYPE,
    SYMBOL_SUBTYPE,
    SYMBOL_NAMETYPE,
    SYMBOL_MARKER, /* one symbol for each spelling in the whole program, as markers are scoped dynamically */
    SYMBOL_COMPONENT, /* this and the next are named only in the body of a subsystem */
    SYMBOL_SUBSYSTEM,
};

struct symbol {
    enum symbol_kind kind;
    enum builtin builtin;
    uint32_t id; /* counts from 0 in its program; channels and constructors ascend as they are declared */
    bool global; /* its value depends on no environment */
    const char *name; /* a global of a module or an instance is qualified: "M::x" */
    struct span span;
    struct node *declaration; /* NULL for builtins, variables and markers */
    struct symbol *datatype;  /* of a constructor */
    struct node *annotation;  /* the type that the script states for it, or NULL */
};

struct assertion_syntax {
    const char *text; /* as written, without `assert` and comments, on one line */
    bool negated;
    enum property property; /* in CSP+T, `deadlock free` is PROPERTY_TIMED_DEADLOCK_FREE */
    enum semantic_model model;
    struct span formula; /* PROPERTY_FORMULA: what stands between the quotes */
};

struct nodes {
    uint32_t count;
    struct node **at;
};

struct node {
    enum node_kind kind;
    enum time_kind time; /* of the section it stands in; for the name STOP, say, that decides its meaning */
    uint32_t id;         /* counts from 0 in its program, for tables kept beside the tree */
    bool parenthesised;
    bool matches_itself; /* a NODE_NAME in a pattern */
    struct span span;
    struct symbol *symbol;
    union {
        int64_t integer;
        const char *text; /* also the spelling of a name, as written */
        struct assertion_syntax *assertion;
    };
    struct node *left, *right;
    union {
        struct node *events, *condition;
    };
    union {
        struct node *right_events, *timing;
    };
    struct nodes items, statements;
};

/* All that hangs from a node, for walks that treat every kind alike. node_child may give NULL. Every
 * NODE_VARIABLE has a symbol of its own, so the free variables of a tree are the symbols that it names, that
 * are not global, and that it does not declare. */
static inline size_t node_child_count(const struct node *node)
{
    return 4 + (size_t)node->statements.count + node->items.count;
}

static inline struct node *node_child(const struct node *node, size_t index)
{
    if (index < node->statements.count)
        return node->statements.at[index];
    index -= node->statements.count;
    if (index < 3)
        return index == 0 ? node->timing : index == 1 ? node->left : node->events;
    return index - 3 < node->items.count ? node->items.at[index - 3] : node->right;
}
#endif
