/* An SLMC file as it was read: definitions of processes and properties, and checks. A spelling is the number
 * of a word in the file's table. */
#ifndef LANGUAGES_SLMC_SYNTAX_SYNTAX_H
#define LANGUAGES_SLMC_SYNTAX_SYNTAX_H
#include "cspt/source/diagnostics.h"
#include "languages/pool.h"

enum {
    SLMC_MAXIMUM_BYTES = 4 << 20, /* of a file and all that it loads */
    SLMC_MAXIMUM_LOADS = 256,
    SLMC_MAXIMUM_LIST = 1024,    /* names or arguments in one list */
    SLMC_MAXIMUM_GLOBALS = 4096, /* that one process uses */
    SLMC_MAXIMUM_THREADS = 4096, /* of a state */
    SLMC_MAXIMUM_CALLS = 500,    /* nested, with no prefix between them */
};

/* Each binder has a variable of its own, and each global name has one for the whole file. */
struct pi_variable {
    uint32_t number, spelling;
    bool is_global;
    bool is_used; /* passing it to a parameter that is not used is no use */
};

struct pi_variables {
    uint32_t count;
    struct pi_variable **items;
};

/* `new private in (part | ... | part)`. Binders are distinct, so every `new` can stand at the front. */
struct pi_process {
    struct pi_variables private;
    uint32_t count;
    struct pi_part **parts;
};

enum pi_prefix { PI_OUTPUT, PI_INPUT, PI_TAU, PI_EQUAL, PI_UNEQUAL };

struct pi_branch {
    enum pi_prefix prefix;
    struct pi_variable *channel; /* of an output or an input */
    struct pi_variables names;   /* sent, bound or compared */
    struct pi_process next;
    uint64_t outline; /* a hash that ignores names and the order of branches and parts */
};

/* A call, or else a thread: a choice of at least one branch. */
struct pi_part {
    struct span span;
    uint32_t number;
    uint64_t outline;
    const struct pi_definition *owner;

    bool is_call;
    uint32_t callee_spelling;
    struct pi_definition *callee;
    struct pi_variables arguments;

    uint32_t branch_count;
    struct pi_branch *branches;
};

struct pi_definition {
    struct span span; /* of its name */
    uint32_t spelling, number;
    struct pi_variables parameters;
    struct pi_process body;
    struct pi_variables globals; /* that it uses, also through calls, in the order of their numbers */
    uint32_t threads;            /* that it starts, or SLMC_MAXIMUM_THREADS + 1 for more */
    uint32_t calls;              /* how deep calls nest before a prefix */
};

struct spellings {
    uint32_t count;
    const uint32_t *items;
};
/* The `_` of an output label. */
#define SPELLING_ANY UINT32_MAX

/* Which steps a modality looks at. */
struct step_label {
    bool internal, outputs, inputs;
    bool has_channel, has_list; /* the phrase's names are the channel, and then the list */
};

enum phrase_kind {
    PHRASE_TRUE,
    PHRASE_FALSE,
    PHRASE_EXACTLY,
    PHRASE_FEWER,
    PHRASE_MORE,
    PHRASE_EQUAL,
    PHRASE_UNEQUAL,
    PHRASE_FREE,
    PHRASE_NOT,
    PHRASE_AND,
    PHRASE_OR,
    PHRASE_IMPLIES,
    PHRASE_IFF,
    PHRASE_SOME_SPLIT,
    PHRASE_EVERY_SPLIT,
    PHRASE_INSIDE,
    PHRASE_ALWAYS,
    PHRASE_EVENTUALLY,
    PHRASE_INEVITABLY,
    PHRASE_EXISTS,
    PHRASE_FORALL,
    PHRASE_FRESH,
    PHRASE_HIDDEN,
    PHRASE_REVEAL,
    PHRASE_REVEAL_ALL,
    PHRASE_SOME_STEP,
    PHRASE_EVERY_STEP,
    PHRASE_LEAST,
    PHRASE_GREATEST,
    PHRASE_VARIABLE, /* of a fixpoint, or a property's formula parameter */
    PHRASE_PROPERTY,
};

/* A formula as it was written. */
struct phrase {
    enum phrase_kind kind;
    struct span span;
    uint32_t number;             /* a count, or the spelling of a fixpoint's variable */
    struct spellings names;      /* used, bound by a quantifier, or given as arguments */
    struct spellings parameters; /* of a fixpoint */
    struct step_label label;
    const struct phrase *left, *right; /* one operand is `left` */
    const struct pi_property *property;
    const struct phrase **formulas; /* its formula arguments */
};

struct pi_property {
    struct spellings parameters; /* names, and then formulas */
    uint32_t name_count;
    const struct phrase *body;
};

/* A process applied to global names. */
struct pi_instance {
    const struct pi_definition *definition;
    struct spellings arguments;
};

struct pi_check {
    struct span span;
    struct pi_instance process;
    bool names_process; /* if not, `process` is the main one */
    const struct phrase *formula;
    uint32_t thread_limit; /* `max_threads` where the check stands, or 0 */
};

struct slmc_file {
    struct pool pool;
    struct diagnostics *diagnostics;
    GPtrArray *words;                   /* by spelling */
    GHashTable *spellings;              /* word to spelling + 1 */
    GHashTable *processes, *properties; /* by spelling: the latest definitions */
    GHashTable *globals;                /* by spelling */
    GArray *checks;                     /* of struct pi_check */
    GPtrArray *loaded;                  /* of struct source */
    const struct pi_definition *latest;
    uint32_t variable_count, part_count, definition_count, thread_limit;
    size_t bytes;
};

struct slmc_file *slmc_file_new(struct budget *budget, struct diagnostics *diagnostics);
void slmc_file_free(struct slmc_file *file);
/* These borrow `source`, and are false after an error or once the budget has ended. */
bool slmc_read_commands(struct slmc_file *file, const struct source *source);
/* Commands, and also `P |= A`, and `A` alone for a check of the main process. The last `;` is optional. */
bool slmc_read_questions(struct slmc_file *file, const struct source *source);
/* `P(a,b)`, or `P` for P applied to its parameters' spellings. A NULL `text` means the main process: that of
 * the first check, or else the last one defined. */
bool slmc_read_instance(struct slmc_file *file, const char *text, struct pi_instance *instance);

static inline const char *slmc_word(const struct slmc_file *file, uint32_t spelling)
{
    return file->words->pdata[spelling];
}
#endif
