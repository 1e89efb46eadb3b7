#include "languages/slmc/process/steps.h"

struct stepping {
    struct pi_space *space;
    const struct pi_state *state;
    const struct pi_step_filter *filter;
    pi_step_visitor *visit;
    void *context;
    struct pi_names receivable; /* made when it is first needed */
};

/* One branch of one thread. */
struct offer {
    uint32_t thread;
    pi_name channel;
    const struct pi_branch *branch;
};

static bool repeats_previous(const struct pi_state *state, uint32_t thread)
{
    return thread > 0 && pi_same_thread(state->threads[thread - 1], state->threads[thread]);
}

static struct offer offer_of(const struct pi_state *state, uint32_t index, uint32_t branch)
{
    const struct pi_thread *thread = state->threads[index];
    struct offer offer = {index, PI_NO_NAME, &thread->form->part->branches[branch]};
    if (offer.branch->channel != NULL)
        offer.channel = thread->names[thread->form->channels[branch]];
    return offer;
}

/* A step by this offer, with the names that it sends or compares, and no target yet. */
static struct pi_step begin_step(struct stepping *stepping, const struct offer *offer)
{
    struct pi_space *space = stepping->space;
    struct pi_variables names = offer->branch->names;
    struct pi_step step = {.actor = stepping->state->threads[offer->thread],
                           .prefix = offer->branch->prefix,
                           .channel = offer->channel,
                           .names = {POOL_TAKE(&space->pool, pi_name, names.count), names.count},
                           .target.next_index = stepping->state->next_index};
    pi_load(space, step.actor);
    for (uint32_t i = 0; i < names.count && step.prefix != PI_INPUT; i++)
        step.names.items[i] = space->values[names.items[i]->number];
    return step;
}

/* Each thread that takes part is replaced, where it stands, by its continuation. */
static void make_target(struct stepping *stepping, struct pi_step *step, const struct offer *actor,
                        const struct offer *receiver)
{
    struct pi_space *space = stepping->space;
    const struct pi_state *state = stepping->state;
    uint32_t count = state->count - 1 + pi_threads_of(&actor->branch->next);
    if (receiver != NULL)
        count += pi_threads_of(&receiver->branch->next) - 1;
    step->is_too_large = count > SLMC_MAXIMUM_THREADS;
    if (step->is_too_large)
        return;
    struct pi_state *target = &step->target;
    target->threads = POOL_TAKE(&space->pool, const struct pi_thread *, count);
    target->count = 0;
    for (uint32_t i = 0; i < state->count; i++) {
        const struct offer *offer = receiver != NULL && i == receiver->thread ? receiver : actor;
        if (i != offer->thread) {
            target->threads[target->count++] = state->threads[i];
            continue;
        }
        pi_load(space, state->threads[i]);
        for (uint32_t k = 0; k < step->names.count && offer->branch->prefix == PI_INPUT; k++)
            space->values[offer->branch->names.items[k]->number] = step->names.items[k];
        pi_unfold(space, &offer->branch->next, target);
    }
}

static bool take(struct stepping *stepping, struct pi_step step, const struct offer *actor,
                 const struct offer *receiver)
{
    struct pool_mark mark = stepping->space->pool.top;
    make_target(stepping, &step, actor, receiver);
    bool goes_on = pi_space_goes_on(stepping->space, stepping->state->count) &&
                   stepping->visit(stepping->context, &step);
    stepping->space->pool.top = mark;
    return goes_on;
}

static bool communicate(struct stepping *stepping, const struct offer *output, const struct offer *inputs,
                        uint32_t count)
{
    const struct pi_state *state = stepping->state;
    for (const struct offer *input = inputs; input < inputs + count; input++) {
        if (input->channel != output->channel || input->thread == output->thread ||
            input->branch->names.count != output->branch->names.count)
            continue;
        if (input->thread != output->thread + 1 && repeats_previous(state, input->thread))
            continue;
        struct pi_step step = begin_step(stepping, output);
        step.receiver = state->threads[input->thread];
        if (!take(stepping, step, output, input))
            return false;
    }
    return true;
}

static bool step_alone(struct stepping *stepping, const struct offer *offer)
{
    struct pi_step step = begin_step(stepping, offer);
    if (step.prefix != PI_TAU && (step.names.items[0] == step.names.items[1]) != (step.prefix == PI_EQUAL))
        return true;
    return take(stepping, step, offer, NULL);
}

static bool internal_steps(struct stepping *stepping, const struct offer *offers, uint32_t count)
{
    struct offer *inputs = POOL_TAKE(&stepping->space->pool, struct offer, count);
    uint32_t input_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (offers[i].branch->prefix == PI_INPUT)
            inputs[input_count++] = offers[i];
    for (const struct offer *offer = offers; offer < offers + count; offer++) {
        if (offer->branch->prefix == PI_INPUT || repeats_previous(stepping->state, offer->thread))
            continue;
        if (!(offer->branch->prefix == PI_OUTPUT ? communicate(stepping, offer, inputs, input_count)
                                                 : step_alone(stepping, offer)))
            return false;
    }
    return true;
}

/* Whether the names that are sent fit the filter's list. `freed` gets what each is called afterwards. */
static bool fit_output(const struct stepping *stepping, struct pi_names sent, pi_name *freed)
{
    for (uint32_t i = 0; i < sent.count; i++)
        freed[i] = sent.items[i] & ~(pi_name)PI_PRIVATE;
    if (!stepping->filter->label.has_list)
        return true;
    const pi_name *wanted = stepping->filter->list.items;
    for (uint32_t i = 0; i < sent.count; i++) {
        if (wanted[i] == PI_NO_NAME || wanted[i] == sent.items[i])
            continue;
        if (!(sent.items[i] & PI_PRIVATE) || pi_occurs(stepping->state, wanted[i]))
            return false;
        for (uint32_t k = 0; k < sent.count; k++) {
            if (wanted[k] != PI_NO_NAME && (wanted[k] == wanted[i]) != (sent.items[k] == sent.items[i]))
                return false;
            if (sent.items[k] == sent.items[i])
                freed[k] = wanted[i];
        }
    }
    return true;
}

static bool output_step(struct stepping *stepping, const struct offer *offer)
{
    struct pi_space *space = stepping->space;
    struct pi_step step = begin_step(stepping, offer);
    pi_name *freed = POOL_TAKE(&space->pool, pi_name, step.names.count);
    if (!fit_output(stepping, step.names, freed))
        return true;
    make_target(stepping, &step, offer, NULL);
    for (uint32_t i = 0; i < step.names.count && !step.is_too_large; i++)
        if (step.names.items[i] & PI_PRIVATE)
            step.target = pi_rename(space, &step.target, step.names.items[i], freed[i]);
    step.names.items = freed;
    return pi_space_goes_on(space, stepping->state->count) && stepping->visit(stepping->context, &step);
}

/* Tries every name at the positions from `position` on: those that are known, a new one, and the new ones of
 * earlier positions, which are `made`. Where the receiver never looks at the name, one will do. */
static bool receive(struct stepping *stepping, const struct offer *offer, struct pi_step *step,
                    uint32_t position, pi_name *made)
{
    if (position == step->names.count)
        return take(stepping, *step, offer, NULL);
    const struct pi_variable *variable = offer->branch->names.items[position];
    struct pi_names known = stepping->receivable;
    uint32_t made_count = step->target.next_index - stepping->state->next_index;
    for (uint32_t i = 0; variable->is_used && i < known.count + made_count; i++) {
        step->names.items[position] = i < known.count ? known.items[i] : made[i - known.count];
        if (!receive(stepping, offer, step, position + 1, made))
            return false;
    }
    step->names.items[position] = made[made_count] =
        pi_name_of(variable->spelling, step->target.next_index++);
    bool goes_on = receive(stepping, offer, step, position + 1, made);
    step->target.next_index--;
    return goes_on;
}

static bool input_steps(struct stepping *stepping, const struct offer *offer)
{
    struct pi_space *space = stepping->space;
    struct pi_step step = begin_step(stepping, offer);
    if (stepping->filter->label.has_list) {
        step.names = stepping->filter->list;
        return take(stepping, step, offer, NULL);
    }
    if (stepping->receivable.items == NULL && step.names.count > 0)
        stepping->receivable = pi_names_of(space, stepping->state, false, stepping->filter->known);
    return receive(stepping, offer, &step, 0, POOL_TAKE(&space->pool, pi_name, step.names.count));
}

static bool visible_steps(struct stepping *stepping, const struct offer *offers, uint32_t count)
{
    const struct pi_step_filter *filter = stepping->filter;
    for (const struct offer *offer = offers; offer < offers + count; offer++) {
        if (offer->branch->channel == NULL || (offer->channel & PI_PRIVATE) ||
            (filter->label.has_channel && offer->channel != filter->channel) ||
            (filter->label.has_list && offer->branch->names.count != filter->list.count) ||
            repeats_previous(stepping->state, offer->thread))
            continue;
        if (offer->branch->prefix == PI_OUTPUT ? filter->label.outputs && !output_step(stepping, offer)
                                               : filter->label.inputs && !input_steps(stepping, offer))
            return false;
    }
    return true;
}

bool pi_each_step(struct pi_space *space, const struct pi_state *state, const struct pi_step_filter *filter,
                  pi_step_visitor *visit, void *context)
{
    struct pool_mark mark = space->pool.top;
    size_t count = 0;
    for (uint32_t i = 0; i < state->count; i++)
        count += state->threads[i]->form->part->branch_count;
    struct offer *offers = POOL_TAKE(&space->pool, struct offer, count), *next = offers;
    for (uint32_t i = 0; i < state->count; i++)
        for (uint32_t k = 0; k < state->threads[i]->form->part->branch_count; k++)
            *next++ = offer_of(state, i, k);

    struct stepping stepping = {space, state, filter, visit, context, {0}};
    bool finished =
        (!filter->label.internal || internal_steps(&stepping, offers, count)) &&
        (!(filter->label.outputs || filter->label.inputs) || visible_steps(&stepping, offers, count));
    space->pool.top = mark;
    return finished;
}
