/* A `do` activity runs beside its machine at any speed, until it ends or its state is left. Its code is
 * lowered like any other, and then cut before each node that other code could notice. */
#include "umlrt-import/chart/internal.h"

static bool is_shared(const struct variable *variable)
{
    return variable != NULL && (variable->is_attribute || variable->shared_in != NULL);
}

static struct term *find_shared(struct term *term, void *data)
{
    *(bool *)data |= is_shared(term->variable);
    return NULL;
}

static bool reads_shared(struct chart *chart, struct node *node)
{
    bool is_found = false;
    node_rewrite_terms(chart->pool, node, find_shared, &is_found);
    return is_found;
}

bool node_changes_shared(const struct node *node)
{
    return (node->kind == NODE_ASSIGN && is_shared(node->variable)) ||
           (node->kind == NODE_EMIT && node->event->channel->role != ROLE_RANDOM);
}

/* An activity that waits must not hold up its machine. Any time may pass at a cut, so that stands for it. */
static bool remove_waiting(struct node *node)
{
    bool is_waiting = node->kind == NODE_DELAY || node->kind == NODE_WAIT;
    if (is_waiting || (node->kind == NODE_EMIT && node->event->channel->role == ROLE_BUSY))
        *node = (struct node){.name = node->name,
                              .origin = node->origin,
                              .span = node->span,
                              .next = node->kind == NODE_WAIT ? *node_successor(node, 0) : node->next};
    return is_waiting;
}

/* The graph does not know that a local is set before the activity is taken up where it reads it. */
static void start_at_zero(struct builder *builder, struct variable *variable)
{
    if (variable != NULL && !is_shared(variable) && !g_ptr_array_find(builder->flags, variable, NULL))
        g_ptr_array_add(builder->flags, variable);
}

static void run_activity(struct chart *chart, const void *subject)
{
    const struct uml_vertex *state = subject;
    const struct state_notes *notes = notes_of(chart, state);
    struct builder *builder = chart->builder;
    unsigned first = builder->built->len;
    lower_action(builder, &(struct piece){.code = state->activity,
                                          .origin = notes->activity,
                                          .receptions = builder->receptions});
    unsigned end = builder->built->len;
    land_and_complete(chart, state, state);
    for (unsigned i = first; i < end; i++) {
        struct node *node = builder->built->pdata[i];
        start_at_zero(builder, node->variable);
        for (unsigned field = 0; node->event != NULL && field < node->event->channel->fields->len; field++)
            start_at_zero(builder, node->event->bound[field]);
        if (!remove_waiting(node) && !node_changes_shared(node) && !reads_shared(chart, node) &&
            !(node->kind == NODE_NOTE && node->note == NOTE_CALL))
            continue;
        struct node *rest = node_push_down(chart->behaviour, node);
        builder->at = node;
        strand_yield(chart, notes->doing);
        build_jump(builder, rest);
    }
}

void activity_start(struct chart *chart, const struct uml_vertex *state)
{
    const struct state_notes *notes = notes_of(chart, state);
    strand_start(chart, notes->doing,
                 job_label(chart, run_activity, state, pool_format(chart->pool, "do %s", notes->name)));
}
