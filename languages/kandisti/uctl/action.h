/* Action formulas, which say what steps a modality is about. */
#ifndef LANGUAGES_KANDISTI_UCTL_ACTION_H
#define LANGUAGES_KANDISTI_UCTL_ACTION_H
#include "languages/kandisti/pattern.h"

enum uctl_action_kind { UCTL_ANY_STEP, UCTL_SILENT, UCTL_FITS, UCTL_NOT, UCTL_BOTH, UCTL_EITHER };

struct uctl_action {
    enum uctl_action_kind kind;
    const struct uctl_action *left, *right; /* UCTL_NOT has only `left` */
    uint64_t uses, binds;                   /* a bit for each `%x` and each `$x` */
    /* UCTL_FITS: the pattern of the label's head, and then those of its arguments if it has a list. */
    bool has_list;
    uint32_t count;
    struct pattern patterns[];
};

/* The labels of a step or a state. A label with the head `marker` tells that a step is optional. It leaves a
 * step silent. Without arguments it fits its own name, and with one it fits nothing. */
struct uctl_labels {
    const struct datum *set, *marker;
};

/* Calls `found` with each extension of `bindings` under which the action fits, until it returns false. */
void uctl_action_match(const struct uctl_action *action, struct uctl_labels labels,
                       const struct bindings *bindings,
                       bool (*found)(void *context, const struct bindings *bindings), void *context);
/* For an action that binds nothing. */
bool uctl_action_fits(const struct uctl_action *action, struct uctl_labels labels,
                      const struct bindings *bindings);
#endif
