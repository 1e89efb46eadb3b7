#include "languages/kandisti/uctl/action.h"

static bool label_fits(const struct uctl_action *action, const struct datum *label,
                       const struct datum *marker, struct bindings *bindings)
{
    if (label->items[0] == marker && (label->count > 1 || action->patterns[0].kind != PATTERN_LITERAL))
        return false;
    if (action->has_list && action->count != label->count)
        return false;
    for (uint32_t i = 0; i < action->count; i++)
        if (!pattern_match(&action->patterns[i], label->items[i], bindings))
            return false;
    return true;
}

bool uctl_action_fits(const struct uctl_action *action, struct uctl_labels labels,
                      const struct bindings *bindings)
{
    switch (action->kind) {
    case UCTL_ANY_STEP:
        return true;
    case UCTL_SILENT:
        return labels.set->count == 0 ||
               (labels.set->count == 1 && labels.set->items[0]->items[0] == labels.marker);
    case UCTL_NOT:
        return !uctl_action_fits(action->left, labels, bindings);
    case UCTL_BOTH:
        return uctl_action_fits(action->left, labels, bindings) &&
               uctl_action_fits(action->right, labels, bindings);
    case UCTL_EITHER:
        return uctl_action_fits(action->left, labels, bindings) ||
               uctl_action_fits(action->right, labels, bindings);
    default:
        break;
    }
    struct bindings copy = *bindings;
    for (uint32_t i = 0; i < labels.set->count; i++)
        if (label_fits(action, labels.set->items[i], labels.marker, &copy))
            return true;
    return false;
}

/* The conjuncts that must still fit. */
struct conjuncts {
    const struct uctl_action *first;
    const struct conjuncts *rest;
};

struct matcher {
    struct uctl_labels labels;
    bool (*found)(void *context, const struct bindings *bindings);
    void *context;
};

/* Only a conjunct can bind. Returns false once `found` has. */
static bool match(const struct matcher *matcher, const struct conjuncts *conjuncts,
                  const struct bindings *bindings)
{
    if (conjuncts == NULL)
        return matcher->found(matcher->context, bindings);
    const struct uctl_action *action = conjuncts->first;
    if (action->binds == 0)
        return !uctl_action_fits(action, matcher->labels, bindings) ||
               match(matcher, conjuncts->rest, bindings);
    if (action->kind == UCTL_BOTH) {
        struct conjuncts right = {action->right, conjuncts->rest}, left = {action->left, &right};
        return match(matcher, &left, bindings);
    }
    for (uint32_t i = 0; i < matcher->labels.set->count; i++) {
        struct bindings extended = *bindings;
        if (label_fits(action, matcher->labels.set->items[i], matcher->labels.marker, &extended) &&
            !match(matcher, conjuncts->rest, &extended))
            return false;
    }
    return true;
}

void uctl_action_match(const struct uctl_action *action, struct uctl_labels labels,
                       const struct bindings *bindings,
                       bool (*found)(void *context, const struct bindings *bindings), void *context)
{
    match(&(struct matcher){labels, found, context}, &(struct conjuncts){action, NULL}, bindings);
}
