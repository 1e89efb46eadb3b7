/* What capsules on one thread do to one another. The single scheduler runs one step at a time. Otherwise
 * steps interleave freely, which includes that; and while a step takes time, every capsule that may be on its
 * thread is allowed to wait. */
#include "umlrt-import/write/write.h"

static const char *const TURNS[] = {
    "-- One step at a time: first the initial transitions, then whatever `begins` a step. `order` has sets",
    "-- of initial transitions, which come set by set. Those that are `nested` may begin within a step,",
    "-- up to `depth` deep.",
    "Turns(order, begins, nested, depth, ends, pauses, resumes, holds, frees) =",
    "  let",
    "    Free(<>) = ([] event : begins @ event -> Running(<>, 1, 0)) [] tock -> Free(<>)",
    "    Free(<first> ^ rest) =",
    "      [] event : first @ event ->",
    "        Running(if first == {event} then rest else <diff(first, {event})> ^ rest, 1, 0)",
    "    Running(rest, steps, busy) =",
    "         ([] event : ends @ event ->",
    "            if steps == 1 then Free(rest) else Running(rest, steps - 1, busy))",
    "      [] ([] event : nested @ (steps <= depth) & event -> Running(rest, steps + 1, busy))",
    "      [] ([] event : pauses @ (busy < card(pauses)) & event -> Tell(holds, rest, steps, busy + 1))",
    "      [] ([] event : resumes @ (busy > 0) & event ->",
    "            Tell(if busy == 1 then frees else <>, rest, steps, busy - 1))",
    "      [] tock -> Running(rest, steps, busy)",
    "    Tell(events, rest, steps, busy) =",
    "      if null(events) then Running(rest, steps, busy)",
    "      else head(events) -> Tell(tail(events), rest, steps, busy)",
    "  within Free(order)",
    NULL};

static const char *const THREADS[] = {
    "-- `pauses` and `resumes` hold (event, capsule). `wards` lists (hold, free, capsules): a queue, or a",
    "-- capsule's timers, may wait while one of those capsules is busy. So may the `starts`, which are",
    "-- (event, capsules).",
    "Threads(pauses, resumes, wards, starts) =",
    "  let",
    "    meets(busy, capsules) = not empty(inter(busy, capsules))",
    "    Become(before, busy, unstarted) =",
    "      Tell(<if meets(busy, c) then hold else free",
    "             | (hold, free, c) <- wards, meets(busy, c) != meets(before, c)>, busy, unstarted)",
    "    Tell(events, busy, unstarted) =",
    "      if null(events) then Running(busy, unstarted)",
    "      else head(events) -> Tell(tail(events), busy, unstarted)",
    "    Running(busy, unstarted) =",
    "         ([] (event, c) : pauses @ not member(c, busy) &",
    "            event -> Become(busy, union(busy, {c}), unstarted))",
    "      [] ([] (event, c) : resumes @ member(c, busy) &",
    "            event -> Become(busy, diff(busy, {c}), unstarted))",
    "      [] ([] (event, c) : unstarted @ event -> Running(busy, diff(unstarted, {(event, c)})))",
    "      [] empty({c | (_, c) <- unstarted, not meets(busy, c)}) & tock -> Running(busy, unstarted)",
    "  within Running({}, starts)",
    NULL};

static bool holds_up(const struct actor *busy, const struct actor *other)
{
    return behaviour_uses(busy->behaviour, ROLE_BUSY) && actors_may_share_thread(busy, other);
}

static bool may_hold_up_another(const struct actor *busy)
{
    const GPtrArray *actors = busy->behaviour->translation->actors;
    if (!behaviour_uses(busy->behaviour, ROLE_BUSY))
        return false;
    UML_EACH (const struct actor, other, actors)
        if (other != busy && actors_may_share_thread(busy, other))
            return true;
    return false;
}

static bool is_busy_at_first(const struct behaviour *behaviour)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(reached, behaviour->start);
    UML_EACH (struct node, node, reached) {
        if (node->event != NULL && node->event->channel->role == ROLE_BUSY)
            return true;
        struct node **next;
        for (unsigned i = 0; !node_is_resting(node) && (next = node_successor(node, i)) != NULL; i++)
            if (g_hash_table_add(seen, *next))
                g_ptr_array_add(reached, *next);
    }
    return false;
}

/* Makes the initial transition wait for an event. The graph has been analysed, and stays as that left it. */
static void await_start(struct behaviour *behaviour)
{
    struct node *wait = graph_add_node(behaviour, NODE_WAIT, behaviour->start);
    struct channel *start = behaviour_channel(behaviour, ROLE_START, "", NULL);
    start->is_used = true;
    node_add_arm(behaviour, wait, behaviour->start)->event = event_new(start);
    wait->name = "unstarted";
    wait->live = behaviour->start->live;
    behaviour->start = wait;
    graph_order(behaviour);
}

void threads_plan(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    bool is_single = translation->settings.single_scheduler, delays_starts = false;
    UML_EACH (const struct actor, actor, translation->actors)
        if (!is_single && may_hold_up_another(actor)) {
            writer->has_threads = true;
            delays_starts = delays_starts || is_busy_at_first(actor->behaviour);
        }
    if (!writer->has_threads && !(is_single && writer->has_pauses))
        return;
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        if (delays_starts && !behaviour->is_optional)
            await_start(behaviour);
    UML_EACH (const struct actor, actor, translation->actors)
        for (enum role role = ROLE_HOLD; role <= ROLE_FREE; role++) {
            if (behaviour_used_channel(actor->behaviour, ROLE_OVERFLOW, "timers") != NULL)
                plan_channel(actor->behaviour, role, "timers");
            if (actor->queue != NULL && !is_single)
                plan_channel(actor->behaviour, role, "queue");
        }
}

/* Papyrus-RT's generator fixes the order. Nothing that we could read fixes RTist's. */
static const char *order_text(struct writer *writer, GPtrArray *outputs)
{
    const struct translation *translation = writer->translation;
    GPtrArray *starts = uml_pool_list(writer->pool), *sets = uml_pool_list(writer->pool);
    UML_EACH (const struct uml_instance, instance, translation->system->start_order) {
        const struct actor *actor = translation->actor_of[instance->index];
        if (actor != NULL && !actor->behaviour->is_optional)
            add_prefixes(writer, starts, actor, ROLE_START);
    }
    g_ptr_array_extend(outputs, starts, NULL, NULL);
    if (translation->model->runtime == UML_RUNTIME_RTIST && starts->len > 0)
        return pool_format(writer->pool, "<%s>", closure_text(writer, starts));
    UML_EACH (const char, start, starts)
        g_ptr_array_add(sets, pool_format(writer->pool, "{%s}", start));
    return sequence_text(writer, sets);
}

static unsigned optional_depth(const struct uml_instance *instance)
{
    const struct uml_instance *root = uml_born_with(instance);
    return root != NULL ? 1 + optional_depth(root->container) : 0;
}

/* The scheduler also says when a timeout, or a message from outside, may begin a step. */
const char *add_turns(struct writer *writer, const char *process, const struct alphabet *alphabet)
{
    struct uml_pool *pool = writer->pool;
    GPtrArray *ends = uml_pool_list(pool), *holds = uml_pool_list(pool), *frees = uml_pool_list(pool),
              *pauses = uml_pool_list(pool), *resumes = uml_pool_list(pool), *shared = uml_pool_list(pool),
              *begins = uml_pool_list(pool), *timeouts = uml_pool_list(pool), *nested = uml_pool_list(pool);
    unsigned depth = 0;
    g_ptr_array_extend(shared, alphabet->outputs, NULL, NULL);
    UML_EACH (const struct actor, actor, writer->translation->actors) {
        add_prefixes(writer, ends, actor, ROLE_DONE);
        add_prefixes(writer, holds, actor, ROLE_HOLD);
        add_prefixes(writer, frees, actor, ROLE_FREE);
        add_prefixes(writer, pauses, actor, ROLE_BUSY);
        add_prefixes(writer, resumes, actor, ROLE_READY);
        /* RTist may run an initial transition within the call of `incarnate`. */
        UML_EACH (const struct link, link, actor->inward)
            if (link->to.channel->role == ROLE_START &&
                writer->translation->model->runtime == UML_RUNTIME_RTIST)
                g_ptr_array_add(nested, (char *)endpoint_text(writer, &link->to));
        depth = MAX(depth, optional_depth(actor->instance));
        add_prefixes(writer, timeouts, actor, ROLE_TIMEOUT);
        UML_EACH (const struct link, link, actor->inward)
            if (link->kind == LINK_OUTSIDE)
                g_ptr_array_add(alphabet->outputs, (char *)endpoint_text(writer, &link->to));
    }
    const struct {
        GPtrArray *to, *from;
    } additions[] = {{begins, alphabet->outputs}, {begins, timeouts},          {shared, pauses},
                     {shared, resumes},           {alphabet->outputs, holds},  {alphabet->outputs, frees},
                     {alphabet->inputs, ends},    {alphabet->inputs, timeouts}};
    for (size_t i = 0; i < G_N_ELEMENTS(additions); i++)
        g_ptr_array_extend(additions[i].to, additions[i].from, NULL, NULL);
    return pool_format(
        pool, "%s\n  [| %s |]\n  Turns(%s,\n    %s,\n    %s, %u, %s, %s, %s, %s, %s)", process,
        closure_text(writer, shared), order_text(writer, alphabet->outputs), closure_text(writer, begins),
        closure_text(writer, nested), depth, closure_text(writer, ends), closure_text(writer, pauses),
        closure_text(writer, resumes), sequence_text(writer, holds), sequence_text(writer, frees));
}

/* A name for the set of the capsules that may hold this one up. */
static const char *neighbours_text(struct writer *writer, const struct actor *actor)
{
    g_autoptr(GString) set = g_string_new("{");
    UML_EACH (const struct actor, other, writer->translation->actors)
        if (holds_up(other, actor))
            g_string_append_printf(set, "%s%u", set->len > 1 ? ", " : "", other->instance->index);
    g_string_append_c(set, '}');
    bool is_new;
    const char *name = identifier_for(writer, set->str, "neighbours", &is_new);
    if (is_new)
        g_string_append_printf(writer->out, "%s = %s\n", name, set->str);
    return name;
}

void write_threads(struct writer *writer)
{
    struct uml_pool *pool = writer->pool;
    struct alphabet alphabet = alphabet_new(writer);
    GPtrArray *changes[] = {uml_pool_list(pool), uml_pool_list(pool)}, *wards = uml_pool_list(pool),
              *starts = uml_pool_list(pool);
    g_string_append_c(writer->out, '\n');
    UML_EACH (const struct actor, actor, writer->translation->actors) {
        const char *neighbours = neighbours_text(writer, actor);
        for (size_t i = 0; i < 2; i++) {
            const char *change = own_prefix(writer, actor, i == 0 ? ROLE_BUSY : ROLE_READY, "");
            if (change != NULL) {
                g_ptr_array_add(alphabet.inputs, (char *)change);
                g_ptr_array_add(changes[i], pool_format(pool, "{(%s, %u)}", change, actor->instance->index));
            }
            const char *ward = i == 0 ? "timers" : "queue",
                       *hold = own_prefix(writer, actor, ROLE_HOLD, ward),
                       *free = own_prefix(writer, actor, ROLE_FREE, ward);
            if (hold == NULL || (i == 1 && actor->queue == NULL))
                continue;
            g_ptr_array_add(alphabet.outputs, (char *)hold);
            g_ptr_array_add(alphabet.outputs, (char *)free);
            g_ptr_array_add(wards, pool_format(pool, "(%s, %s, %s)", hold, free, neighbours));
        }
        const char *start = own_prefix(writer, actor, ROLE_START, "");
        if (start != NULL && !actor->behaviour->is_optional) {
            g_ptr_array_add(alphabet.outputs, (char *)start);
            g_ptr_array_add(starts, pool_format(pool, "{(%s, %s)}", start, neighbours));
        }
    }
    write_service(writer, "threads",
                  pool_format(pool, "Threads(%s, %s,\n    %s, %s)", union_text(writer, changes[0]),
                              union_text(writer, changes[1]), sequence_text(writer, wards),
                              union_text(writer, starts)),
                  &alphabet);
}

void write_thread_library(struct writer *writer)
{
    if (writer->translation->settings.single_scheduler)
        write_lines(writer, TURNS, "");
    if (writer->has_threads)
        write_lines(writer, THREADS, "");
}
