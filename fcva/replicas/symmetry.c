#include "fcva/replicas/symmetry.h"

/* How to change the identities of one event: the bit of each is looked up here, or else gets the next of
 * `spare` if it is in `collapsing`. */
struct change {
    int image[MOST_IDENTITIES];
    uint64_t collapsing, spare;
};

static struct change no_change(void)
{
    struct change change = {0};
    for (int i = 0; i < MOST_IDENTITIES; i++)
        change.image[i] = i;
    return change;
}

/* The length of a field: up to the next dot outside brackets. */
static size_t field_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] != '\0' && (text[length] != '.' || depth > 0); length++)
        depth += (strchr("({<", text[length]) != NULL) - (strchr(")}>", text[length]) != NULL);
    return length;
}

static int64_t changed_identity(const struct instance *instance, struct change *change, int64_t identity)
{
    if (identity < instance->first || identity - instance->first >= MOST_IDENTITIES)
        return identity;
    int bit = (int)(identity - instance->first);
    if (change->collapsing >> bit & 1) {
        change->image[bit] = __builtin_ctzll(change->spare);
        change->spare &= change->spare - 1;
        change->collapsing ^= UINT64_C(1) << bit;
    }
    return instance->first + change->image[bit];
}

static bool change_event(const struct instance *instance, event_id event, struct change change,
                         event_id *changed)
{
    const char *name = script_event_name(instance->model.script, event), *rest = name + field_length(name);
    g_autoptr(GString) text = g_string_new_len(name, rest - name);
    unsigned count = 0, field = 0;
    uint64_t positions = identities_positions(instance->identities, text->str, false, &count);
    *changed = event;
    if (positions == 0)
        return true;
    for (; *rest == '.' && field < count; field++) {
        size_t length = field_length(++rest);
        if (positions >> field & 1)
            g_string_append_printf(text, ".%" G_GINT64_FORMAT,
                                   changed_identity(instance, &change, g_ascii_strtoll(rest, NULL, 10)));
        else
            g_string_append_printf(text, ".%.*s", (int)length, rest);
        rest += length;
    }
    return *rest == '\0' && field == count && script_find_event(instance->model.script, text->str, changed);
}

bool symmetry_collapse(const struct instance *instance, event_id event, uint64_t others, event_id *collapsed)
{
    struct change change = no_change();
    change.collapsing = change.spare = others;
    return change_event(instance, event, change, collapsed);
}

static bool keeps_set(const struct instance *instance, const struct event_set *events,
                      const struct change *change)
{
    event_id changed = 0;
    for (size_t i = 0; events != NULL && i < events->count; i++)
        if (!change_event(instance, events->items[i], *change, &changed) || !event_set_has(events, changed))
            return false;
    return true;
}

static bool keeps_formula(const struct instance *instance, const struct formula *formula,
                          const struct change *change)
{
    return formula == NULL ||
           (keeps_set(instance, formula->events, change) && keeps_set(instance, formula->until, change) &&
            keeps_formula(instance, formula->left, change) &&
            keeps_formula(instance, formula->right, change));
}

uint64_t symmetry_anonymous(const struct instance *instance, const struct formula *formula)
{
    uint64_t best = 0;
    /* That two can be swapped is an equivalence, so each class is found from its highest member. */
    for (uint64_t left = instance->all & ~instance->named;
         __builtin_popcountll(left) > __builtin_popcountll(best);) {
        int highest = 63 - __builtin_clzll(left);
        uint64_t class = UINT64_C(1) << highest;
        for (int other = 0; other < highest; other++) {
            struct change swap = no_change();
            swap.image[other] = highest;
            swap.image[highest] = other;
            if ((left >> other & 1) && keeps_formula(instance, formula, &swap))
                class |= UINT64_C(1) << other;
        }
        if (__builtin_popcountll(class) > __builtin_popcountll(best))
            best = class;
        left &= ~class;
    }
    return best;
}
