/* Writes a translation as CSP+T. The writer outlives that, to spell events for requirements and reports. */
#ifndef UMLRT_IMPORT_WRITE_WRITE_H
#define UMLRT_IMPORT_WRITE_WRITE_H
#include "umlrt-import/flow/translation.h"

/* The functions of C++'s arithmetic that the script may need. */
enum helper { HELPER_QUOTIENT = 1, HELPER_BITS = 2, HELPER_SHIFT = 4 };

struct vocabulary;
struct writer;
/* Makes the way from the modeller's names to the writer's events, which the `may rest` lines need. */
typedef const struct vocabulary *vocabulary_maker(struct writer *writer);

struct writer {
    struct translation *translation;
    vocabulary_maker *make_vocabulary;
    struct uml_pool *pool;
    GString *out;
    GHashTable *taken;       /* every identifier */
    GHashTable *locals;      /* the names of variables, which would hide a later identifier */
    GHashTable *identifiers; /* by the key of what they name */
    GHashTable *channels;    /* by identifier */
    GString *definitions;    /* of the constants and tables that terms have used */
    unsigned helpers;
    bool is_finished; /* terms may no longer add definitions */
    /* What the system needs of the run-time's processes. */
    bool has_queues, has_timers, has_pauses, has_recalls, has_quit, has_halts, has_clears;
    bool has_latency_clocks;
    bool has_overtaking;   /* a message from another thread can be passed in some queue */
    GHashTable *overtaken; /* see receivers_that_show_overtaking */
    bool has_threads;      /* a busy capsule may hold up others, and the scheduler is not single */
    bool has_registry;     /* some capsule asks whether its peer is there */
    bool has_slots;        /* a stale timer id may name the timer of another capsule */
    bool has_rest;         /* the model block says where the system may rest */
    GPtrArray *bounds;     /* of char: the prefixes of the events that report a broken bound */
    GPtrArray *stops;      /* of char: the event that ends each component */
    /* Of char: the queues that are first in, first out, with one priority and no latency, and do nothing
     * else. The verifier relies on that: see `plain_places` in cspt/system.h. */
    GPtrArray *plain_queues;
    GPtrArray *loose_queues; /* the same, but that one sender may overtake another */
    /* The most that one capsule has: slots for timers, and events that start one. */
    unsigned most_slots;
    uint64_t most_starts;
    const char *text;
};

/* NULL after an error. */
struct writer *write_script(struct translation *translation, vocabulary_maker *make_vocabulary);

/* Identifiers (identifier.c). */
void identifiers_assign(struct writer *writer);
/* A new one, as like the text as can be. */
const char *identifier_new(struct writer *writer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same one each time for a key. `is_new` may be NULL. */
const char *identifier_for(struct writer *writer, const char *key, const char *text, bool *is_new);
/* One that is not in `scope`, to which it is added, and hides nothing. */
const char *identifier_local(struct writer *writer, GHashTable *scope, const char *text);
/* Safe on one line of a comment. */
const char *comment_text(struct writer *writer, const char *text);

/* Terms and sets (term_text.c). */
/* `names` spells each variable, by position. An `operand` is fit to stand beside any operator. */
const char *term_text(struct writer *writer, const struct behaviour *behaviour, const struct term *term,
                      const char *const *names, bool is_operand);
const char *domain_text(struct writer *writer, const struct variable *field);
/* The channel with the instance, and then the index if it has one and `index` is not negative. */
const char *prefix_text(struct writer *writer, const struct actor *actor, const struct channel *channel,
                        int index);
const char *endpoint_text(struct writer *writer, const struct endpoint *endpoint);
/* `{| a, b |}`, of a list of prefixes; and the union of a list of sets. */
const char *closure_text(struct writer *writer, const GPtrArray *prefixes);
const char *union_text(struct writer *writer, const GPtrArray *sets);
const char *sequence_text(struct writer *writer, const GPtrArray *items);
/* Fields by position: x0, x1 and so on. */
const char **field_names(struct writer *writer, const struct channel *channel);
/* The endpoint's events with those names for its fields; and the generators that give them their values. */
const char *pattern_text(struct writer *writer, const struct endpoint *endpoint, const char *const *names);
const char *generators_text(struct writer *writer, const struct channel *channel, const char *condition);
/* For each field of `to`, the name of the field of `from` that fills it. */
const char **delivered_names(struct writer *writer, const struct channel *from, const struct channel *to);

void write_processes(struct writer *writer, struct behaviour *behaviour);

/* Components (components.c). */
/* Lists of prefixes. */
struct alphabet {
    GPtrArray *inputs, *outputs, *labels;
};
struct alphabet alphabet_new(struct writer *writer);
/* Adds the channels of the run-time's own components, before identifiers are assigned. */
void components_plan(struct writer *writer);
void write_components(struct writer *writer);
/* `stop` ends it when the program quits; or NULL. */
void write_component(struct writer *writer, const char *name, const char *process, const char *stop,
                     const struct alphabet *alphabet);
/* One that the whole system has once. */
void write_service(struct writer *writer, const char *name, const char *process,
                   const struct alphabet *alphabet);
/* Defines a name for the union of the sets, and yields it. */
const char *define_set(struct writer *writer, const char *owner, const char *what, const GPtrArray *sets);
/* Adds the prefix of each used channel of that role. */
void add_prefixes(struct writer *writer, GPtrArray *prefixes, const struct actor *actor, enum role role);
/* The prefix of one channel, or NULL if it is not used. */
const char *own_prefix(struct writer *writer, const struct actor *actor, enum role role, const char *subject);
/* Makes a channel that no node has, and uses it. */
void plan_channel(struct behaviour *behaviour, enum role role, const char *subject);

/* The library (runtime.c). */
void write_runtime(struct writer *writer);
/* NULL-ended. A line that starts with a letter and a colon is written only if `features` has the letter. */
void write_lines(struct writer *writer, const char *const *lines, const char *features);
/* The same outside the `Untimed` block, with no features. */
void write_timed_lines(struct writer *writer, const char *const *lines);

/* Each service plans its channels, sets up its process for this system, and has its part of the library. */

/* Queues (queue.c). */
void queues_plan(struct writer *writer);
/* The component that queues for these actors: one, or all under the single scheduler. */
void write_queue(struct writer *writer, const char *name, const GPtrArray *actors);
void write_queue_clock(struct writer *writer);
void write_queue_library(struct writer *writer);

/* Timers (timers.c). */
void timers_plan(struct writer *writer);
/* The process of an instance's timers and the events that it shares with it; NULL if it has none. */
const char *write_timers(struct writer *writer, const struct actor *actor, GPtrArray *shared);
void write_slots(struct writer *writer);
/* Their library (timer_library.c): the part that counts time, and the rest. */
void write_timer_clocks(struct writer *writer);
void write_timer_library(struct writer *writer);

/* Threads (threads.c). Their plan comes after those of queues and timers. */
void threads_plan(struct writer *writer);
/* The single scheduler, in parallel with the queue `process`, whose alphabet it adds to. */
const char *add_turns(struct writer *writer, const char *process, const struct alphabet *alphabet);
void write_threads(struct writer *writer);
void write_thread_library(struct writer *writer);

/* What has been incarnated and registered (registry.c). */
void registry_plan(struct writer *writer);
void write_registry(struct writer *writer);
void write_registry_library(struct writer *writer);

/* Where the system may rest (rest.c). */
void rest_plan(struct writer *writer);
/* Whether that component takes part in the events of a capsule's channel. */
bool rest_watches(const struct writer *writer, const struct channel *channel);
void write_rest(struct writer *writer);
void write_rest_library(struct writer *writer);
#endif
