/* What the parts of the UMC parser share. It compiles in one pass, and looks up the names of objects at the
 * end. After an error the text seems to have ended, so the functions go on to harmless results and only the
 * scanner shows the failure. */
#ifndef LANGUAGES_UMC_PARSER_H
#define LANGUAGES_UMC_PARSER_H
#include "languages/umc/system.h"

/* The places of a send, and of the instruction that yields its target. */
struct umc_send_site {
    uint32_t send, target;
};

struct umc_parser {
    struct scanner *scanner;
    struct umc_system *system;
    GHashTable *event_numbers; /* by "name/arity" */
    GArray *sends;             /* of struct umc_send_site */

    /* Of the class in hand. */
    struct umc_class *class;
    GHashTable *unplaced;  /* the states that a `State` line describes, but none lists yet */
    GHashTable *warned_of; /* the events that are sent without a target */
    /* Of the transition in hand. `locals` is NULL outside one, where only objects can be named. */
    GPtrArray *locals;   /* their names, or NULL for those that cannot be named */
    GHashTable *aliases; /* the slots of parameters that the trigger calls by other names */
    GArray *exits;       /* of uint32_t: the jumps out of the innermost loop, or NULL */
    bool on_operation;
    unsigned caller_uses;   /* how often `_caller` has been named */
    bool answers_by_itself; /* it has a `return`, or hands `_caller` on */
};

/* parser.c */

/* "" after an error. */
const char *umc_parse_name(struct umc_parser *parser, const char *what);
const char *umc_intern(struct umc_parser *parser, const char *name);
uint32_t umc_event_number(struct umc_parser *parser, const char *name, uint32_t arity);
/* `word` has a capital first letter, which the text may have in either case. To accept also takes a colon. */
bool umc_sees_keyword(const struct scanner *scanner, const char *word);
bool umc_accept_keyword(struct scanner *scanner, const char *word);

/* A colon that is not the start of `:=`. */
bool umc_accept_colon(struct scanner *scanner);
bool umc_accept_assignment(struct scanner *scanner);
/* Takes a type, and returns its default value. */
umc_value umc_parse_type(struct umc_parser *parser);
/* "there is no `what` 'name'", with the nearest of `known` (names, as keys) or else `hint`. */
void umc_fail_unknown(struct scanner *scanner, struct span span, const char *what, const char *name,
                      GHashTable *known, const char *hint);
void umc_warn(struct umc_parser *parser, struct span span, const char *hint, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* These return the place of the new instruction. Its span ends with what was taken last. */
uint32_t umc_emit(struct umc_parser *parser, enum umc_opcode opcode, uint32_t operand, uint32_t count);
uint32_t umc_emit_constant(struct umc_parser *parser, umc_value constant);
/* Makes the jump at `place` lead to the next instruction. */
void umc_land(struct umc_parser *parser, uint32_t place);

/* parse_expression.c */

/* Takes an integer, a boolean or null, if one comes next. */
bool umc_accept_literal(struct scanner *scanner, umc_value *value);
/* Emits code that leaves the value on the stack. It stops before `.name`, which would be a send. */
void umc_parse_expression(struct umc_parser *parser);
/* Appends the place of each conjunct. */
void umc_parse_guard(struct umc_parser *parser, GArray *conjuncts);
/* The place of code that yields the value. */
uint32_t umc_parse_initial_value(struct umc_parser *parser);
/* Finds a local variable or an attribute, as the instruction that would push it. */
bool umc_find_variable(const struct umc_parser *parser, const char *name, struct umc_instruction *load);

/* parse_action.c: up to a closing bracket, which it leaves. */
void umc_parse_actions(struct umc_parser *parser);

/* parse_class.c: from after the name. */
void umc_parse_class(struct umc_parser *parser, struct umc_class *class);
/* Whether a class, objects, abstractions or an include begin here with their keyword. */
bool umc_sees_file_keyword(const struct scanner *scanner);
/* Takes `name` or `name(a, b: int)`, appends the names of the parameters, and returns the event. */
uint32_t umc_parse_event(struct umc_parser *parser, GPtrArray *parameters);

/* parse_transition.c */
bool umc_sees_transition(const struct scanner *scanner);
void umc_parse_transition(struct umc_parser *parser);
/* Warns if the class does not declare an event that it waits for. */
void umc_expect_declared(struct umc_parser *parser, uint32_t event, struct span span);

/* parse_state.c */

/* From after the keyword. */
void umc_parse_state_line(struct umc_parser *parser);
/* Takes a dotted name, and returns its parts. */
GPtrArray *umc_parse_path(struct umc_parser *parser, struct span *span);
/* The state that the first `length` parts of the path name, or NULL; that is an error if they name several.
 */
struct umc_state *umc_find_state(struct umc_parser *parser, const struct umc_class *class,
                                 const GPtrArray *path, size_t length, struct span span);
/* The same in the class in hand, where the state is made if it is new. Never NULL. */
struct umc_state *umc_use_state(struct umc_parser *parser, const GPtrArray *path, size_t length,
                                struct span span);
/* The state that `initial` means in `initial -> target`. */
struct umc_state *umc_use_initial(struct umc_parser *parser, struct umc_state *target, struct span span);

/* chart.c: numbers the states, and finds their defaults, their regions and the transitions' owners. */
void umc_finish_chart(struct umc_parser *parser);
#endif
