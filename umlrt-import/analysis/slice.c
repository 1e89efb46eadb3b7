/* Slicing with respect to events (Weiser 1984), by one backward analysis of all capsules together.
 * An event is always needed. An assignment is needed if its variable is live after it, a field if a receiver
 * has its variable live, and a test if its branches lead first to different needed nodes: the weak control
 * closure of Danicic and others (2011). A loop that does nothing needed goes only if it is sure to end.
 * A check goes with the values that it guards, but once it has been found to matter it stays: later passes
 * fold the tests after it on the strength of it. */
#include <string.h>

#include "umlrt-import/analysis/analysis.h"

struct slicer {
    struct behaviour *behaviour;
    size_t words;
    bool *is_needed;
    struct node **first_needed; /* on every path from each node; NULL while none is known */
    uint64_t *live;             /* being worked out for one node */
    bool has_changed;
};

bool field_is_essential(const struct channel *channel, unsigned field)
{
    const struct variable *variable = channel->fields->pdata[field];
    if (channel->role == ROLE_SET && field == 1)
        return behaviour_uses(channel->behaviour, ROLE_CANCEL);
    if (channel->role == ROLE_CANCEL)
        return field == 0;
    return field < channel->payload_start || variable->is_observed || channel->role == ROLE_GUESS;
}

static void add_reads(uint64_t *live, const struct term *term)
{
    if (term == NULL)
        return;
    if (term->variable != NULL)
        bits_put(live, term->variable->position, true);
    add_reads(live, term->condition);
    add_reads(live, term->left);
    add_reads(live, term->right);
}

static bool reads_only_live(const uint64_t *live, const struct term *term)
{
    return term == NULL || ((term->variable == NULL || bits_has(live, term->variable->position)) &&
                            reads_only_live(live, term->condition) && reads_only_live(live, term->left) &&
                            reads_only_live(live, term->right));
}

static void make_relevant(struct slicer *slicer, struct variable *field)
{
    slicer->has_changed |= !field->is_relevant && !field->is_unknown;
    field->is_relevant = !field->is_unknown;
}

static void pass_event(struct slicer *slicer, uint64_t *live, const struct event *event)
{
    const GPtrArray *fields = event->channel->fields;
    for (unsigned i = 0; i < fields->len; i++)
        if (event->bound[i] != NULL && bits_has(live, event->bound[i]->position)) {
            make_relevant(slicer, fields->pdata[i]);
            bits_put(live, event->bound[i]->position, false);
        }
    for (unsigned i = 0; i < fields->len; i++)
        if (((const struct variable *)fields->pdata[i])->is_relevant)
            add_reads(live, event->given[i]);
}

static void gather_live(struct slicer *slicer, struct node *node)
{
    uint64_t *along = slicer->live + slicer->words;
    struct node **next;
    memset(slicer->live, 0, slicer->words * sizeof *slicer->live);
    for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++) {
        const struct arm *arm = node->arms != NULL && i < node->arms->len ? node->arms->pdata[i] : NULL;
        memcpy(along, (*next)->live, slicer->words * sizeof *along);
        if (arm != NULL && arm->event != NULL)
            pass_event(slicer, along, arm->event);
        if (arm != NULL) {
            add_reads(along, arm->condition);
            add_reads(along, arm->duration);
        }
        bits_join(slicer->live, along, slicer->words);
    }
}

static bool seems_to_decide(const struct slicer *slicer, const struct node *branch)
{
    const struct node *yes = slicer->first_needed[branch->next->number],
                      *no = slicer->first_needed[branch->other->number];
    return yes != NULL && no != NULL && yes != no;
}

/* The needed node that every path from `start` meets first; NULL if there are several, or none. */
static struct node *sole_destination(const struct slicer *slicer, struct node *start)
{
    struct node *found = NULL, **next;
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(reached, start);
    UML_EACH (struct node, node, reached) {
        if (slicer->is_needed[node->number] && found != NULL)
            return NULL;
        if (slicer->is_needed[node->number])
            found = node;
        for (unsigned i = 0; node != found && (next = node_successor(node, i)) != NULL; i++)
            if (g_hash_table_add(seen, *next))
                g_ptr_array_add(reached, *next);
    }
    return found;
}

static bool is_needed_now(const struct slicer *slicer, const struct node *node)
{
    switch (node->kind) {
    case NODE_SKIP:
        return false;
    case NODE_ASSIGN:
        /* A `range` line asks for a check of what is computed, whether or not anything reads it. */
        return bits_has(slicer->live, node->variable->position) ||
               (node->variable->is_ranged && node->term->left != NULL && !node->term->has_unknown &&
                !slicer->behaviour->translation->has_checked_ranges);
    case NODE_CHECK:
        return node->is_kept || reads_only_live(slicer->live, node->term);
    case NODE_BRANCH:
        return seems_to_decide(slicer, node);
    default:
        if (node->kind == NODE_EMIT &&
            (node->event->channel->role == ROLE_RANDOM || node->event->channel->role == ROLE_GUESS))
            return bits_has(slicer->live, node->event->bound[0]->position);
        return true;
    }
}

static void visit(struct slicer *slicer, struct node *node)
{
    gather_live(slicer, node);
    struct node *first = node, *sole = NULL;
    /* The body of a loop may still point to what was needed first in an earlier sweep. */
    if (node->kind == NODE_BRANCH && !slicer->is_needed[node->number] && seems_to_decide(slicer, node))
        sole = sole_destination(slicer, node);
    if (sole != NULL) {
        first = sole;
    } else if ((slicer->is_needed[node->number] |= is_needed_now(slicer, node))) {
        if (node->kind == NODE_ASSIGN)
            bits_put(slicer->live, node->variable->position, false);
        if (node->event != NULL)
            pass_event(slicer, slicer->live, node->event);
        add_reads(slicer->live, node->term);
    } else {
        first = node->next != NULL ? slicer->first_needed[node->next->number] : NULL;
        if (first == NULL && node->other != NULL)
            first = slicer->first_needed[node->other->number];
    }
    slicer->has_changed |=
        bits_join(node->live, slicer->live, slicer->words) || first != slicer->first_needed[node->number];
    slicer->first_needed[node->number] = first;
}

static void follow_links(struct slicer *slicer)
{
    UML_EACH (const struct channel, channel, slicer->behaviour->channels)
        UML_EACH (const struct channel, target, channel->targets)
            for (unsigned i = 0; i < target->fields->len; i++) {
                struct variable *source = channel_source_field(channel, target, i);
                if (source != NULL && ((const struct variable *)target->fields->pdata[i])->is_relevant)
                    make_relevant(slicer, source);
            }
}

static struct slicer begin(struct behaviour *behaviour)
{
    size_t words = bits_words(behaviour->variables->len), count = behaviour->nodes->len;
    uint64_t *sets = pool_array(behaviour->translation->pool, uint64_t, words * count);
    UML_EACH (struct node, node, behaviour->nodes)
        node->live = sets + words * node->number;
    UML_EACH (const struct channel, channel, behaviour->channels)
        for (unsigned i = 0; i < channel->fields->len; i++) {
            struct variable *field = channel->fields->pdata[i];
            field->is_relevant = channel->is_used && !field->is_unknown && field_is_essential(channel, i);
        }
    return (struct slicer){.behaviour = behaviour,
                           .words = words,
                           .is_needed = g_new0(bool, count),
                           .first_needed = g_new0(struct node *, count),
                           .live = g_new0(uint64_t, 2 * words)};
}

static void trim_event(struct event *event, const uint64_t *live_after)
{
    for (unsigned i = 0; event != NULL && i < event->channel->fields->len; i++) {
        if (!((const struct variable *)event->channel->fields->pdata[i])->is_relevant)
            event->given[i] = NULL;
        if (event->bound[i] != NULL && !bits_has(live_after, event->bound[i]->position))
            event->bound[i] = NULL;
    }
}

/* Whether control can come back to `head` without passing anything needed or the test of a counted loop. */
static bool may_spin(const struct slicer *slicer, struct node *head)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(reached, head);
    UML_EACH (struct node, node, reached) {
        struct node **next;
        if (slicer->is_needed[node->number] || node->is_counted)
            continue;
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++)
            if (g_hash_table_add(seen, *next))
                g_ptr_array_add(reached, *next);
    }
    return g_hash_table_contains(seen, head);
}

/* A loop that may never end is needed for that alone. Tells whether one was found. */
static bool keep_loops(struct slicer *slicer)
{
    bool is_found = false;
    UML_EACH (struct node, node, slicer->behaviour->nodes) {
        struct node **next;
        for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++)
            if ((*next)->number <= node->number && slicer->first_needed[node->number] != NULL &&
                may_spin(slicer, *next))
                is_found = slicer->is_needed[(*next)->number] = true;
    }
    return is_found;
}

static void cut(struct slicer *slicer)
{
    struct behaviour *behaviour = slicer->behaviour;
    UML_EACH (struct node, node, behaviour->nodes) {

        if (!slicer->is_needed[node->number])
            report_dropped_check(behaviour, node);
        node->is_kept = slicer->is_needed[node->number];
        if (node->kind == NODE_EMIT && slicer->is_needed[node->number])
            trim_event(node->event, node->next->live);
        for (unsigned i = 0; node->arms != NULL && i < node->arms->len; i++) {
            const struct arm *arm = node->arms->pdata[i];
            trim_event(arm->event, arm->target->live);
        }
    }
    UML_EACH (struct node, node, behaviour->nodes) {
        struct node *first = slicer->first_needed[node->number];
        if (first == NULL)
            translation_refuse(behaviour->translation, node->origin, node->span, "a loop never ends");
        else if (first != node)
            *node = (struct node){.name = node->name,
                                  .origin = node->origin,
                                  .span = node->span,
                                  .next = first,
                                  .live = node->live};
    }
    graph_tidy(behaviour);
    /* Tidying finds the loops whose tests have been decided since the notes were reported. */
    UML_EACH (const struct node, node, behaviour->nodes)
        if (node->kind == NODE_REFUSE)
            translation_refuse(behaviour->translation, node->origin, node->span, node->text);
    g_free(slicer->is_needed);
    g_free(slicer->first_needed);
    g_free(slicer->live);
}

void slice(struct translation *translation)
{
    unsigned count = translation->behaviours->len;
    g_autofree struct slicer *slicers = g_new0(struct slicer, count + 1);
    for (unsigned i = 0; i < count; i++)
        slicers[i] = begin(translation->behaviours->pdata[i]);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (struct slicer *slicer = slicers; slicer < slicers + count; slicer++) {
            const GPtrArray *nodes = slicer->behaviour->nodes;
            slicer->has_changed = false;
            for (unsigned i = nodes->len; i-- > 0;)
                visit(slicer, nodes->pdata[i]);
            follow_links(slicer);
            has_changed |= slicer->has_changed;
        }
        for (struct slicer *slicer = slicers; !has_changed && slicer < slicers + count; slicer++)
            has_changed = keep_loops(slicer);
    }
    for (unsigned i = 0; i < count; i++)
        cut(&slicers[i]);
}

void zero_unset(struct behaviour *behaviour)
{
    const uint64_t *live = behaviour->start->live;
    UML_EACH (struct variable, variable, behaviour->variables)
        if (bits_has(live, variable->position)) {
            struct node *node = graph_add_node(behaviour, NODE_ASSIGN, behaviour->start);
            node->variable = variable;
            node->term = term_constant(behaviour->translation->pool, variable->sort, 0);
            node->next = behaviour->start;
            behaviour->start = node;
        }
    graph_order(behaviour);
}
