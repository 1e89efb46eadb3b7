/* Pieces of CSPM text that fit into a given script. They live as long as the spelling. */
#ifndef CCTL2CSPT_MONITOR_SPELLING_H
#define CCTL2CSPT_MONITOR_SPELLING_H
#include "cspt/script.h"

enum builtin_name { CALL_UNION, CALL_UNION_OF_ALL, CALL_DIFF, CALL_MEMBER, CALLS };

struct spelling {
    struct script *script;
    struct event_set *alphabet; /* without tock */
    GPtrArray *texts;
    GHashTable *taken;
    /* What to call these functions. Where the script has taken a name, `stand_ins` defines another. */
    const char *calls[CALLS];
    GString *stand_ins;
};

void spelling_init(struct spelling *spelling, struct script *script, const struct event_set *alphabet);
void spelling_clear(struct spelling *spelling);

const char *spelling_format(struct spelling *spelling, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* An identifier like `wanted`, which may be any text, that neither the script nor an earlier call has used.
 */
const char *spelling_fresh(struct spelling *spelling, const char *wanted);
/* Chooses `calls`. Any new names begin with `prefix`. */
void spelling_choose_calls(struct spelling *spelling, const char *prefix);
const char *spelling_set(struct spelling *spelling, const struct event_set *events);
/* The test that `variable` is one of `events` and of the alphabet. If `enclosed`, it can follow `not`. */
const char *spelling_membership(struct spelling *spelling, const char *variable,
                                const struct event_set *events, bool enclosed);
/* The disjunction, with `gap` after each `or`, bracketed so that it is not deep however long it is. */
const char *spelling_any(struct spelling *spelling, const char *const *alternatives, size_t count,
                         const char *gap);
/* Appends a line comment that no text can escape from. */
void spelling_comment(GString *out, const char *indent, const char *text);
#endif
