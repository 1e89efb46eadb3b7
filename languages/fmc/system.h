/* A closed net as machines. They have the same states and steps, and differ in what their events tell. One
 * thread at a time may use a system. */
#ifndef LANGUAGES_FMC_SYSTEM_H
#define LANGUAGES_FMC_SYSTEM_H
#include "languages/fmc/network.h"
#include "languages/kandisti/model.h"

enum fmc_view {
    FMC_BY_LABELS,  /* the family, in which an optional step has the label `may` */
    FMC_BY_OPTIONS, /* the same with `may(n)` instead, where n is the step's option */
    FMC_BY_ACTIONS, /* an event is the number of an action, plus EVENT_FIRST_DECLARED */
    FMC_VIEWS
};
#define FMC_NONE UINT32_MAX

/* What a step does, before any abstraction. */
struct fmc_action {
    uint32_t channel;
    bool is_optional;
    uint32_t twin; /* the action that differs only in that, or FMC_NONE if none has been met */
    event_id events[FMC_VIEWS];
};

struct fmc_machine {
    struct machine base;
    struct fmc_system *system;
    enum fmc_view view;
};

struct fmc_system {
    struct kandisti_model *model;
    const struct fmc_syntax *syntax;
    const struct fmc_definition *definition;
    struct fmc_network network;
    struct fmc_machine machines[FMC_VIEWS];
    struct numbering *action_keys;
    struct fmc_action *actions;
    /* Options are numbered as the machines but the first meet them, which keeps related ones close. */
    GArray *option_channels;
    uint32_t *channel_options; /* FMC_NONE where there is none yet */
    uint64_t *initial;
    GArray *key;
    bool has_reported;
};

/* Borrows everything. NULL after an error, or once the budget has ended. */
struct fmc_system *fmc_system_new(struct kandisti_model *model, const struct fmc_syntax *syntax,
                                  const struct fmc_definition *definition, struct budget *budget);
void fmc_system_free(struct fmc_system *system);
/* The action of the step, and what is seen of it. Free with g_free. */
char *fmc_system_step_text(struct fmc_system *system, const uint64_t *source, event_id event,
                           const uint64_t *target);

/* The event that an offer of the whole net has in a view. FMC_NONE if that fails as the network's functions
 * do. */
event_id fmc_event_of(struct fmc_system *system, const struct fmc_offer *offer, enum fmc_view view);
/* `!c(1,2)`. */
const struct datum *fmc_label_of(const struct fmc_system *system, const struct fmc_offer *offer);
#endif
