/* The syntax tree of action code: C++ statements and expressions, with no meaning attached yet.
 * Fields that a kind does not mention are zero. Lists are never NULL, and may be empty. */
#ifndef UMLRT_IMPORT_ACTION_TREE_H
#define UMLRT_IMPORT_ACTION_TREE_H
#include <glib.h>

#include "cspt/source/source.h"

/* A `struct` that has nothing but variables in it. */
struct action_record {
    const char *name;
    GPtrArray *members; /* of struct action_variable */
};

/* A type as written, or what it stands for if it is a known `typedef` or enumeration. */
struct action_type {
    /* Without qualifiers or pointers, words joined by one blank: "unsigned int", "auto", "std::vector<int>".
     */
    const char *name;
    const struct action_record *record; /* or NULL */
    unsigned pointers;
    bool is_reference, is_const, is_constexpr, is_static;
    bool is_fixed;   /* the variable itself is const, and not only what it points to */
    bool is_foreign; /* its value is given elsewhere: it is `extern`, or what a handler has caught */
};

enum action_expression_kind {
    ACTION_INTEGER,     /* value; character literals too, and 0 for NULL and nullptr; `name` is any suffix of
                           std::chrono ("ms"), else NULL; `type` has a name unless it is int */
    ACTION_REAL,        /* real; `name` as for integers */
    ACTION_BOOLEAN,     /* value */
    ACTION_STRING,      /* name: the content, with escapes undone and adjacent literals joined */
    ACTION_NAME,        /* name: "x", "this", "std::cout", "Colour::RED", "::x", "std::make_shared<T>" */
    ACTION_MEMBER,      /* left.name or left->name (`operator` tells which) */
    ACTION_INDEX,       /* left[right] */
    ACTION_CALL,        /* left(arguments); also `Type(arguments)` and `Type{arguments}` of a named type,
                           which is in `type` if the parser knows it */
    ACTION_UNARY,       /* operator left */
    ACTION_BINARY,      /* left operator right */
    ACTION_ASSIGN,      /* left = right if `operator` is ACTION_NO_OPERATOR, else left operator= right */
    ACTION_CONDITIONAL, /* condition ? left : right */
    ACTION_CAST,        /* (type) left, static_cast<type>(left) and its kin, int(left) */
    ACTION_LIST,        /* {arguments} */
    ACTION_NEW,         /* new type(arguments), or new type[left] */
    ACTION_DELETE,      /* delete left */
    ACTION_THROW,       /* throw left, which may be NULL */
    ACTION_SIZEOF,      /* sizeof(type) or sizeof left, which is not evaluated; neither for its kin, such as
                           alignof */
    ACTION_LAMBDA,      /* body; arguments: the names in the initialisers of its captures */
    ACTION_BUILD_FLAG,  /* name: the condition of an #if that the model does not decide */
};

enum action_operator {
    ACTION_NO_OPERATOR,
    /* Members. */
    ACTION_DOT,
    ACTION_ARROW,
    /* Unary. */
    ACTION_NEGATE,
    ACTION_PLUS,
    ACTION_NOT,
    ACTION_COMPLEMENT,
    ACTION_DEREFERENCE,
    ACTION_ADDRESS,
    ACTION_PRE_INCREMENT,
    ACTION_PRE_DECREMENT,
    ACTION_POST_INCREMENT,
    ACTION_POST_DECREMENT,
    /* Binary. */
    ACTION_MULTIPLY,
    ACTION_DIVIDE,
    ACTION_REMAINDER,
    ACTION_ADD,
    ACTION_SUBTRACT,
    ACTION_SHIFT_LEFT,
    ACTION_SHIFT_RIGHT,
    ACTION_LESS,
    ACTION_LESS_EQUAL,
    ACTION_GREATER,
    ACTION_GREATER_EQUAL,
    ACTION_EQUAL,
    ACTION_NOT_EQUAL,
    ACTION_BIT_AND,
    ACTION_BIT_XOR,
    ACTION_BIT_OR,
    ACTION_AND,
    ACTION_OR,
    ACTION_COMMA,
    /* Not in any syntax tree: `left` as a narrower type would hold it. `right` is that type's least value, or
     * its greatest if it is unsigned. */
    ACTION_WRAP,
};

struct action_statement;

struct action_expression {
    enum action_expression_kind kind;
    enum action_operator operator;
    struct span span;
    const char *name;
    int64_t value;
    double real;
    struct action_type type;
    struct action_expression *condition, *left, *right;
    GPtrArray *arguments; /* of struct action_expression */
    struct action_statement *body;
};

/* One name of a declaration. `T x(a, b)` and `T x{a, b}` have the initialiser `T(a, b)`, a call; with one
 * argument and a built-in type they have that argument. */
struct action_variable {
    const char *name;
    struct span span;
    struct action_type type;
    GPtrArray *dimensions;                 /* of struct action_expression; NULL stands for `[]` */
    struct action_expression *initialiser; /* or NULL */
};

enum action_statement_kind {
    ACTION_BLOCK,       /* statements; an empty statement is an empty block */
    ACTION_EXPRESSION,  /* expression */
    ACTION_DECLARATION, /* variables; the enumerators of a local `enum` are constants of type int */
    ACTION_IF,          /* expression, body, otherwise (or NULL). A declaration in the condition moves into a
                           block around the `if`. */
    ACTION_WHILE,       /* expression, body */
    ACTION_DO,          /* body, expression */
    ACTION_FOR,         /* start, expression, step (each may be NULL), body */
    ACTION_FOR_EACH,    /* for (variables[0] : expression) body */
    ACTION_SWITCH,      /* expression, body: a block, among whose statements the labels stand */
    ACTION_CASE,        /* the label alone; expression, or NULL for `default` */
    ACTION_BREAK,
    ACTION_CONTINUE,
    ACTION_RETURN, /* expression, or NULL */
    ACTION_TRY,    /* body; statements: a block for each handler, which starts by declaring what it caught */
};

struct action_statement {
    enum action_statement_kind kind;
    struct span span;
    struct action_expression *expression, *step;
    struct action_statement *start, *body, *otherwise;
    GPtrArray *statements;     /* of struct action_statement */
    GPtrArray *variables;      /* of struct action_variable */
    bool catches_all;          /* a `try` with `catch (...)` */
    struct action_type caught; /* of a handler; it has no name in `catch (...)` */
};

/* A function that is declared outside any class. */
struct action_function {
    const char *name;
    struct action_type result;
    GPtrArray *parameters;         /* of struct action_variable */
    struct action_statement *body; /* or NULL */
};

/* Calls `visit` on every expression in the statement, outer ones first, in the order written. */
typedef void action_visitor(const struct action_expression *expression, void *data);
void action_visit(const struct action_statement *statement, action_visitor *visit, void *data);
void action_visit_expression(const struct action_expression *expression, action_visitor *visit, void *data);

/* As C++, with only the brackets that are needed. Free with g_free. */
char *action_expression_text(const struct action_expression *expression);
/* "+", "<<", "!" */
const char *action_operator_text(enum action_operator operator);
#endif
