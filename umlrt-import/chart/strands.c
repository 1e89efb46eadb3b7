/* Within a host, regions are entered, left and stepped side by side, as in PSSM. Each region has a strand: a
 * variable that says where its work goes on, or 0. So have each activity, each effect of a fork or a join,
 * and the host itself (its trunk). The host's scheduler takes up, in this order:
 *
 *   1. work whose order nobody can see, in a fixed order;
 *   2. any strand that has yielded, or any transition that is due;
 *   3. any completion.
 *
 * An activity may go on beside 2 and 3, and between steps, but never has to. */
#include "umlrt-import/chart/internal.h"

struct strand {
    struct scheduler *scheduler;
    struct variable *place;
    unsigned place_count;
    const char *text;                /* of the event that says that it goes on */
    const struct uml_vertex *within; /* the state that must not be left while it is busy */
    bool is_inner;                   /* if not, `within` means nothing */
    const struct uml_vertex *doer;   /* whose activity it runs, or NULL */
    struct node *between_steps;      /* where that goes on while the host rests */
};

struct resumption {
    struct strand *strand;
    unsigned place;
    struct term *condition; /* NULL after a yield */
    struct node *label;
};

/* A way on from the scheduler. */
struct option {
    struct term *condition;
    struct variable *cleared; /* or NULL */
    const char *text;         /* NULL if the code at the label starts with an event of its own */
    struct node *label;
};

struct scheduler {
    const struct uml_vertex *host;
    struct node *label, *rest;
    struct strand *trunk;
    bool is_forked_into;          /* effects can be under way while the host itself is entered */
    GPtrArray *strands;           /* of struct strand */
    GPtrArray *resumptions;       /* of struct resumption */
    GPtrArray *due, *completions; /* of struct option */
};

static struct scheduler *scheduler_of(const struct chart *chart, const struct uml_vertex *vertex)
{
    const struct uml_vertex *host;
    return find_host(chart, vertex, &host) ? notes_of(chart, host)->scheduler : NULL;
}

static struct strand *new_strand(struct chart *chart, const struct uml_vertex *vertex, const char *name)
{
    struct strand *strand = UML_NEW(chart->pool, struct strand);
    *strand = (struct strand){
        .scheduler = scheduler_of(chart, vertex),
        .place = builder_flag(chart->builder, pool_format(chart->pool, "at %s", name), SORT_INTEGER),
        .text = pool_format(chart->pool, "goes on with %s", name),
        .within = vertex};
    g_ptr_array_add(strand->scheduler->strands, strand);
    return strand;
}

static void add_option(struct chart *chart, GPtrArray *options, struct option option)
{
    struct option *copy = UML_NEW(chart->pool, struct option);
    *copy = option;
    g_ptr_array_add(options, copy);
}

static void start_due(struct chart *chart, const void *subject)
{
    take_transition(chart, subject, NULL);
}

static void start_completion(struct chart *chart, const void *subject)
{
    choose_completion(chart, subject, subject);
    land(chart, subject);
}

static void declare_state(struct chart *chart, const struct uml_vertex *state)
{
    struct state_notes *notes = notes_of(chart, state);
    const struct uml_vertex *host;
    if (!find_host(chart, state, &host))
        return;
    if (host == state) {
        notes->scheduler = UML_NEW(chart->pool, struct scheduler);
        *notes->scheduler = (struct scheduler){
            .host = host,
            .label = build_label(chart->builder, pool_format(chart->pool, "%s goes on", notes->name)),
            .rest = rest_label(chart, host),
            .strands = uml_pool_list(chart->pool),
            .resumptions = uml_pool_list(chart->pool),
            .due = uml_pool_list(chart->pool),
            .completions = uml_pool_list(chart->pool)};
        notes->scheduler->trunk = new_strand(chart, host, notes->name);
    }
    const GPtrArray *regions = regions_of(chart, state);
    for (unsigned i = 0; notes->is_concurrent && i < regions->len; i++) {
        const struct uml_region *region = regions->pdata[i];
        struct strand *strand = chart->regions[region->index].strand =
            new_strand(chart, state, pool_format(chart->pool, "region %u of %s", i + 1, notes->name));
        strand->is_inner = true;
    }
    if (state != NULL && state->activity != NULL) {
        notes->doing = new_strand(chart, state, pool_format(chart->pool, "the activity of %s", notes->name));
        notes->doing->doer = state;
        notes->doing->between_steps = build_label(chart->builder, notes->doing->text);
    }
    if (notes->is_complete != NULL)
        add_option(chart, scheduler_of(chart, state)->completions,
                   (struct option){builder_read(chart->builder, notes->is_complete), notes->is_complete,
                                   pool_format(chart->pool, "completes %s", notes->name),
                                   job_label(chart, start_completion, state,
                                             pool_format(chart->pool, "%s completes", notes->name))});
}

static void declare_transition(struct chart *chart, const struct uml_transition *transition)
{
    struct transition_notes *notes = &chart->transitions[transition->index];
    const struct uml_vertex *source = transition->source, *target = transition->target;
    if (notes->is_pending != NULL && (notes->is_label || !is_completion(chart, transition)))
        add_option(chart, scheduler_of(chart, anchor_of(transition))->due,
                   (struct option){.condition = builder_read(chart->builder, notes->is_pending),
                                   .label = job_label(chart, start_due, transition, notes->name)});
    if (source->kind == UML_ENTRY_POINT && notes_of(chart, source->parent)->is_concurrent &&
        anchor_of(transition) == NULL && (transition->effect != NULL || target->kind == UML_EXIT_POINT)) {
        notes->task = new_strand(chart, source->parent, notes->name);
        notes->task->is_inner = true;
    } else if (transition->effect != NULL && is_joining(chart, transition)) {
        notes->task = new_strand(chart, source, notes->name);
    } else if (transition->effect != NULL && source->kind == UML_FORK && is_fork(chart, source)) {
        notes->task = new_strand(chart, target, notes->name);
        notes->task->scheduler->is_forked_into = true;
    }
}

void strands_declare(struct chart *chart)
{
    declare_state(chart, NULL);
    UML_EACH (const struct uml_vertex, state, chart->machine->vertices)
        if (state->kind == UML_STATE)
            declare_state(chart, state);
    UML_EACH (const struct uml_transition, transition, chart->machine->transitions)
        declare_transition(chart, transition);
}

struct node *settle_label(struct chart *chart, const struct uml_vertex *host)
{
    return notes_of(chart, host)->scheduler->label;
}

struct strand *strand_of(const struct chart *chart, const struct uml_vertex *vertex)
{
    for (const struct uml_vertex *outer = vertex; outer != NULL; outer = outer->parent)
        if (outer->region != NULL && chart->regions[outer->region->index].strand != NULL)
            return chart->regions[outer->region->index].strand;
    const struct scheduler *scheduler = scheduler_of(chart, vertex);
    return scheduler != NULL ? scheduler->trunk : NULL;
}

struct strand *strand_within(const struct chart *chart, const struct uml_vertex *scope,
                             const struct uml_vertex *inner)
{
    const struct uml_region *region = region_within(scope, inner);
    struct strand *own = region != NULL ? chart->regions[region->index].strand : NULL;
    return own != NULL ? own : strand_of(chart, scope);
}

static void resume_at(struct chart *chart, struct strand *strand, struct term *condition, struct node *label)
{
    struct resumption *resumption = UML_NEW(chart->pool, struct resumption);
    *resumption = (struct resumption){strand, ++strand->place_count, condition, label};
    g_ptr_array_add(strand->scheduler->resumptions, resumption);
    build_set(chart->builder, strand->place, resumption->place);
}

void strand_start(struct chart *chart, struct strand *strand, struct node *label)
{
    resume_at(chart, strand, term_boolean(chart->pool, true), label);
}

void strand_stop(struct chart *chart, struct strand *strand)
{
    build_set(chart->builder, strand->place, 0);
}

struct term *strand_is_idle(struct chart *chart, const struct strand *strand)
{
    return builder_equals(chart->builder, strand->place, 0);
}

void strand_end(struct chart *chart, const struct strand *strand)
{
    build_jump(chart->builder, strand->scheduler->label);
}

void strand_await(struct chart *chart, struct strand *strand, struct term *condition)
{
    struct node *label = build_label(chart->builder, NULL);
    resume_at(chart, strand, condition, label);
    strand_end(chart, strand);
    chart->builder->at = label;
}

void strand_yield(struct chart *chart, struct strand *strand)
{
    if (strand == NULL)
        return;
    const struct scheduler *scheduler = strand->scheduler;
    if (strand != scheduler->trunk || scheduler->is_forked_into ||
        notes_of(chart, scheduler->host)->doing != NULL)
        strand_await(chart, strand, NULL);
}

/* If two regions leave the state at once, each by a choice, the later takes the other's place on the strand.
 */
void strand_await_inside(struct chart *chart, const struct uml_vertex *state)
{
    struct strand *own = strand_of(chart, state);
    struct term *all = term_boolean(chart->pool, true);
    UML_EACH (const struct strand, strand, own->scheduler->strands)
        if (strand->is_inner && lies_in(state, strand->within))
            all = both(chart, all, strand_is_idle(chart, strand));
    if (!term_is(all, true))
        strand_await(chart, own, all);
}

void strands_clear(struct chart *chart, const struct uml_vertex *host)
{
    const struct scheduler *scheduler = notes_of(chart, host)->scheduler;
    UML_EACH (struct strand, strand, scheduler->strands)
        if (!scheduler->is_forked_into)
            strand_stop(chart, strand);
}

static struct option option_of(struct chart *chart, const struct resumption *resumption)
{
    const struct strand *strand = resumption->strand;
    return (struct option){builder_equals(chart->builder, strand->place, resumption->place), strand->place,
                           strand->text, resumption->label};
}

void strands_add_arms(struct chart *chart, const struct uml_vertex *host, struct node *wait)
{
    struct builder *builder = chart->builder;
    const struct scheduler *scheduler = notes_of(chart, host)->scheduler;
    UML_EACH (const struct strand, strand, scheduler->strands) {
        if (strand->doer == NULL)
            continue;
        struct channel *channel = behaviour_channel(chart->behaviour, ROLE_TIMEOUT, strand->text, NULL);
        channel->element = strand->doer->id;
        channel->text = strand->text;
        builder->like.name = strand->text;
        add_step(chart, wait, event_new(channel), NULL)->condition =
            term_not(chart->pool, strand_is_idle(chart, strand));
        build_jump(builder, strand->between_steps);
    }
}

/* Takes any of the options whose condition holds, or of the `optional` ones beside them. Goes on only if none
 * of the former holds. */
static void build_options(struct chart *chart, const GPtrArray *options, const GPtrArray *optional)
{
    struct builder *builder = chart->builder;
    struct uml_pool *pool = chart->pool;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, (GPtrArray *)options, NULL, NULL);
    g_ptr_array_extend(all, (GPtrArray *)optional, NULL, NULL);
    struct variable *count = builder_temporary(builder, "ready", SORT_INTEGER);
    struct term *sum = term_integer(pool, 0);
    struct node *none = build_label(builder, NULL);
    for (unsigned i = 0; i < all->len && options->len > 0; i++) {
        const struct option *option = all->pdata[i];
        sum = term_operation(pool, ACTION_ADD, sum, term_convert(pool, option->condition, SORT_INTEGER));
        if (i + 1 == options->len)
            build_unless(builder, term_with(pool, sum, ACTION_GREATER, 0), none);
    }
    if (options->len > 0) {
        build_assign(builder, count, sum);
        struct node *pick = build_node(builder, NODE_PICK);
        pick->other = none;
        UML_EACH (const struct option, option, all) {
            node_add_arm(chart->behaviour, pick, builder->at)->condition = option->condition;
            if (option->text != NULL && all->len > 1) {
                struct node *alone =
                    build_if(builder, term_with(pool, builder_read(builder, count), ACTION_GREATER, 1));
                build_pick(chart, option->text);
                build_at(builder, alone);
            }
            if (option->cleared != NULL)
                build_set(builder, option->cleared, 0);
            build_jump(builder, option->label);
        }
    }
    build_at(builder, none);
}

static void resume_if(struct chart *chart, const struct resumption *resumption, struct term *condition)
{
    struct node *next =
        build_if(chart->builder, both(chart, option_of(chart, resumption).condition, condition));
    strand_stop(chart, resumption->strand);
    build_jump(chart->builder, resumption->label);
    chart->builder->at = next;
}

static void build_scheduler(struct chart *chart, const struct scheduler *scheduler)
{
    struct builder *builder = chart->builder;
    GPtrArray *activities = uml_pool_list(chart->pool);
    builder->at = scheduler->label;
    builder->like.name = scheduler->label->name;
    UML_EACH (const struct resumption, resumption, scheduler->resumptions)
        if (resumption->condition != NULL)
            resume_if(chart, resumption, resumption->condition);
        else
            add_option(chart, resumption->strand->doer != NULL ? activities : scheduler->due,
                       option_of(chart, resumption));
    build_options(chart, scheduler->due, activities);
    /* What the guards said would otherwise seem to outlast the step. */
    UML_EACH (const struct uml_transition, transition, chart->machine->transitions)
        build_set(builder, chart->transitions[transition->index].is_open, false);
    build_options(chart, scheduler->completions, activities);
    build_jump(builder, scheduler->rest);
    UML_EACH (const struct strand, strand, scheduler->strands) {
        if (strand->doer == NULL)
            continue;
        builder->at = strand->between_steps;
        UML_EACH (const struct resumption, resumption, scheduler->resumptions)
            if (resumption->strand == strand && resumption->condition == NULL)
                resume_if(chart, resumption, term_boolean(chart->pool, true));
        strand_end(chart, strand);
    }
}

void strands_finish(struct chart *chart)
{
    for (unsigned i = 0; i <= chart->machine->vertices->len; i++)
        if (chart->states[i].scheduler != NULL)
            build_scheduler(chart, chart->states[i].scheduler);
}
