/* A queue: the messages that wait for a capsule, or under the single scheduler for all, and those that it has
 * deferred. In plain UML it is the machine's event pool. */
#include "umlrt-import/analysis/overtaking.h"
#include "umlrt-import/write/write.h"

enum { PLACES_WITHOUT_QUEUE = 8 };
/* A clock costs a step for each message, which is more than it costs to count so short a latency. */
enum { MOST_COUNTED_TOCKS = 3 };

/* Features: p pauses, r recalls, h halts and H both, d destruction, x overtaking and n none; f or b, the
 * order of a recall to the front.
 */
static const char *const QUEUE[] = {
    "-- `links` holds (sent, priority, taken); a smaller priority goes first. The next message is taken",
    "-- from `soonest` to `latest` after it has come to the head. A queue that `is_clocked` leaves that",
    "-- to its Latency, and only tells it when a message comes to the head.",
    "r:-- `defers` holds (event, priority, taken, whether only a message of that priority is meant), and",
    "r:-- `recalls` holds (event, messages, all, to the front, purge).",
    "x:-- `remote` has the messages of each sender that may be on another thread. Those that are",
    "x:-- `local` may overtake them, and so may any if they are late: if they have waited for a busy",
    "x:-- thread, or found less urgent ones waiting. One sender's of one priority keep their order.",
    "d:-- `clears` holds (event, the messages of a capsule that is destroyed).",
    "Queue(links, first, places, full, soonest, latest, is_clocked",
    "p:    , pauses, resumes",
    "r:    , defers, recalls, varied",
    "h:    , halts",
    "d:    , clears",
    "x:    , remote, local",
    "    ) =",
    "  let",
    "    room(priority, waiting) = places - #<p | (p, _, _) <- waiting, p == priority>",
    "    behind(place, priority, message, waiting) =",
    "      <(p, m, late) | (p, m, late) <- waiting, (p <= place)>",
    "        ^ <(priority, message, lags(place, message, waiting))>",
    "        ^ <(p, m, late) | (p, m, late) <- waiting, (p > place)>",
    "    leads(place, waiting) = null(<p | (p, _, _) <- waiting, (p <= place)>)",
    "n:    next(<>, _) = {}",
    "n:    next(<(p, m, _)> ^ rest, _) = {(p, m, rest)}",
    "n:    lags(_, _, _) = false",
    "n:    delayed(waiting) = waiting",
    "x:    is_remote(m) = not null(<s | s <- remote, member(m, s)>)",
    "x:    lags(place, m, waiting) = is_remote(m) and not null(<p | (p, _, _) <- waiting, (p > place)>)",
    "x:    yields((p, m, late), q, n) =",
    "x:      not null(<s | s <- remote, member(m, s),",
    "x:                    if member(n, s) then late and p != q",
    "x:                    else late or member(n, local)>)",
    "x:    next(<>, _) = {}",
    "x:    next(<(p, m, late)> ^ rest, ahead) =",
    "x:      union(if null(<e | e <- ahead, not yields(e, p, m)>) then {(p, m, ahead ^ rest)} else {},",
    "x:            next(rest, ahead ^ <(p, m, late)>))",
    "x:    delayed(waiting) = <(p, m, is_remote(m)) | (p, m, _) <- waiting>",
    "r:    among(messages, all, <>) = (<>, <>)",
    "r:    among(messages, all, <(p, m)> ^ rest) =",
    "r:      let (found, left) = among(messages, all, rest) within",
    "r:      if not member(m, messages) then (found, <(p, m)> ^ left)",
    "r:      else if all then (<(p, m)> ^ found, left) else (<(p, m)>, rest)",
    "f:    in_turn(found) = if null(found) then <> else in_turn(tail(found)) ^ <head(found)>",
    "b:    -- Each goes to the front in its turn, which reverses them.",
    "b:    in_turn(found) = found",
    "r:    Recall(<>, _, waiting, age, busy, deferred, last) = Changed(waiting, age, busy, deferred, last)",
    "r:    Recall(<(p, m)> ^ rest, front, waiting, age, busy, deferred, last) =",
    "r:      let place = if front then p - 1 else p within",
    "r:      if room(p, waiting) <= 0 then Fault(full)",
    "r:      else Recall(rest, front, behind(place, p, m, waiting),",
    "r:                  if leads(place, waiting) then -1 else age, busy, deferred, last)",
    "h:    Halted = tock -> Halted [] ([] (sent, _, _) : links @ sent -> Halted)",
    "H:      [] ([] event : union(pauses, resumes) @ event -> Halted)",
    "    -- An age of -1 says that the head is new.",
    "    Changed(waiting, age, busy, deferred, last) =",
    "      let Next = Holding(if busy > 0 then delayed(waiting) else waiting, if age < 0 then 0 else age,",
    "                         busy, deferred, last)",
    "      within if is_clocked and age < 0 and not null(waiting) then head_clock -> Next else Next",
    "    -- With many messages, a silent step spares working out the contents that nobody brings about.",
    "    Later(waiting, age, busy, deferred, last) =",
    "      if card(links) > 32 then SKIP ; Changed(waiting, age, busy, deferred, last)",
    "      else Changed(waiting, age, busy, deferred, last)",
    "    Holding(waiting, age, busy, deferred, last) =",
    "         ([] (sent, priority, taken) : links @ sent ->",
    "            if room(priority, waiting) <= 0 then Fault(full)",
    "            else Later(behind(priority, priority, taken, waiting),",
    "                       if leads(priority, waiting) then -1 else age, busy, deferred, last))",
    "      [] ([] (priority, taken, rest) : next(waiting, <>) @ (age >= soonest) & taken ->",
    "h:            if member(taken, halts) then Halted else",
    "r:            if member(taken, varied) then Changed(rest, -1, busy, deferred, priority) else",
    "            Changed(rest, -1, busy, deferred, 0))",
    "      [] (null(waiting) or age < latest or is_clocked or busy > 0) &",
    "           tock -> Holding(waiting, if null(waiting) or age == latest then age else age + 1,",
    "                           busy, deferred, last)",
    "p:      [] ([] event : pauses @ (busy < card(pauses)) &",
    "p:            event -> Changed(waiting, age, busy + 1, deferred, last))",
    "p:      [] ([] event : resumes @ (busy > 0) &",
    "p:            event -> Holding(waiting, age, busy - 1, deferred, last))",
    "r:      [] ([] (event, priority, taken, exact) : defers @ (not exact or priority == last) & event ->",
    "r:            if #deferred >= places then Fault(full)",
    "r:            else Holding(waiting, age, busy, deferred ^ <(priority, taken)>, last))",
    "r:      [] ([] (event, messages, all, front, purge) : recalls @ event ->",
    "r:            let (found, left) = among(messages, all, deferred) within",
    "r:            if purge then Holding(waiting, age, busy, left, last)",
    "r:            else Recall(if front then in_turn(found) else found, front, waiting, age, busy, left,",
    "r:                        last))",
    "d:      [] ([] (event, gone) : clears @ event ->",
    "d:            let kept = <(p, m, late) | (p, m, late) <- waiting, not member(m, gone)> within",
    "d:            Changed(kept, if not null(kept) and head(kept) == head(waiting) then age else -1, busy,",
    "d:                    <(p, m) | (p, m) <- deferred, not member(m, gone)>, last))",
    "  within Changed(first, -1, 0, <>, 0)",
    NULL};

static const char *const LATENCY[] = {
    "-- The queue's next message is taken from `soonest` to `latest` after it has come to the head, or later",
    "-- if its thread is busy.",
    "Latency(Messages, takes, soonest, latest, pauses, resumes) =",
    "  let",
    "    Head(busy) = head_clock >< headed -> (if soonest > 0 then Early(busy) else Ready(busy))",
    "    changes(busy) = union({(event, busy + 1) | event <- pauses, busy < card(pauses)},",
    "                          {(event, busy - 1) | event <- resumes, busy > 0})",
    "    Empty(busy) = Head(busy) [] ([] (event, now) : changes(busy) @ event -> Empty(now))",
    "    Early(busy) =",
    "         Head(busy)",
    "      [] I(soonest, headed) -> Ready(busy)",
    "      [] ([] (event, now) : changes(busy) @ event -> Early(now))",
    "    Ready(busy) =",
    "         Head(busy)",
    "      [] ([] event : takes @ event -> Empty(busy))",
    "      [] ([] (event, now) : changes(busy) @ event -> Ready(now))",
    "      -- This arm only stops time. Once it is overdue it offers nothing, and the others still do.",
    "      [] (busy == 0) & D(latest, headed).head_clock >< headed ->",
    "           (if soonest > 0 then Early(0) else Ready(0))",
    "  within (Messages [| Union({{head_clock}, takes, pauses, resumes}) |] Empty(0)) \\ {head_clock}",
    NULL};

struct queue {
    struct alphabet alphabet;
    GPtrArray *links, *first, *defers, *recalls, *remote, *clears; /* of sets, but for `first` */
    GPtrArray *pauses, *resumes, *varied, *halts, *local;          /* of prefixes */
    unsigned priorities;                                           /* a bit for each that its links have */
};

/* A controller looks at what other threads have sent only between steps, and Papyrus-RT's only between
 * batches of steps. What its own thread sends meanwhile gets ahead. */
static bool is_remote(const struct link *link)
{
    enum uml_runtime runtime = link->to.actor->behaviour->translation->model->runtime;
    return link->kind == LINK_QUEUED && runtime != UML_RUNTIME_PLAIN &&
           (link->from.channel->role != ROLE_INCARNATE || runtime == UML_RUNTIME_PAPYRUS_RT) &&
           actors_may_run_apart(link->from.actor, link->to.actor);
}

static bool is_local(const struct writer *writer, const struct link *link)
{
    return link->kind == LINK_QUEUED && actors_may_share_thread(link->from.actor, link->to.actor) &&
           (!actors_may_run_apart(link->from.actor, link->to.actor) ||
            g_hash_table_contains(writer->overtaken, link->to.actor));
}

void queues_plan(struct writer *writer)
{
    struct translation *translation = writer->translation;
    bool is_single = translation->settings.single_scheduler;
    writer->plain_queues = uml_pool_list(writer->pool);
    writer->loose_queues = uml_pool_list(writer->pool);
    writer->overtaken = receivers_that_show_overtaking(translation);
    UML_EACH (struct actor, actor, translation->actors) {
        bool has_queue = is_single, has_local = false, has_remote = false;
        unsigned priorities = 0;
        g_autoptr(GHashTable) senders = g_hash_table_new(NULL, NULL);
        UML_EACH (const struct link, link, actor->inward) {
            if (link->kind == LINK_QUEUED)
                g_hash_table_add(senders, (void *)link->from.actor);
            has_queue |= link->kind == LINK_QUEUED || link->kind == LINK_INITIAL;
            has_local |= is_local(writer, link);
            priorities |= link->kind == LINK_QUEUED ? 1U << link->from.channel->priority : 0;
            has_remote |= is_remote(link);
        }
        if (!translation->settings.has_queue)
            translation->settings.queue = MAX(translation->settings.queue, g_hash_table_size(senders));
        /* No sender overtakes itself. */
        has_local &= g_hash_table_size(senders) > 1;
        actor->queue = has_queue ? "queue" : NULL;
        writer->has_queues |= has_queue;
        writer->has_overtaking |=
            has_remote && (has_local || writer->has_pauses || (priorities & (priorities - 1)) != 0);
        writer->has_recalls |=
            behaviour_uses(actor->behaviour, ROLE_RECALL) || behaviour_uses(actor->behaviour, ROLE_DEFER);
        if (has_queue && (!is_single || actor == translation->actors->pdata[0]))
            plan_channel(actor->behaviour, ROLE_OVERFLOW, "queue");
    }
}

/* RTist keeps what reaches a capsule before its start until after it. In Papyrus-RT it can overtake. */
static int priority_of_link(const struct link *link)
{
    const struct channel *from = link->from.channel;
    return from->role == ROLE_INCARNATE && from->behaviour->translation->model->runtime == UML_RUNTIME_RTIST
               ? 0
               : from->priority;
}

/* The set of tuples for each event of the link; `more` follows the event that is taken. */
static char *link_text(struct writer *writer, const struct link *link, int priority, const char *more)
{
    const struct channel *from = link->from.channel;
    return pool_format(writer->pool, "{(%s, %d, %s%s)%s}",
                       pattern_text(writer, &link->from, field_names(writer, from)), priority,
                       pattern_text(writer, &link->to, delivered_names(writer, from, link->to.channel)), more,
                       generators_text(writer, from, NULL));
}

/* A message is recalled with the priority that it came with. If it can come with several, the queue notes
 * which; only of a timeout, which it has not seen, does it allow any. */
static void add_deferral(struct writer *writer, struct queue *queue, const struct link *deferral)
{
    const struct channel *channel = deferral->from.channel;
    const struct actor *actor = deferral->from.actor;
    const struct channel *taken = behaviour_find_channel(actor->behaviour, ROLE_TAKE, channel->subject);
    unsigned priorities = 0;
    bool is_seen = taken != NULL;
    UML_EACH (const struct link, link, actor->inward)
        if (taken != NULL && link->to.channel == taken && link->to.index == deferral->to.index) {
            priorities |=
                1U << (link->from.channel != NULL ? link->from.channel : link->to.channel)->priority;
            is_seen &= link->kind == LINK_QUEUED || link->kind == LINK_INITIAL;
        }
    UML_EACH (const struct channel, start, actor->behaviour->channels)
        if (start->is_used && start->role == ROLE_SET && start->port == channel->port)
            priorities |= start->priority != PRIORITY_UNKNOWN ? 1U << start->priority : ~0U;
    priorities = priorities != 0 ? priorities : 1U << PRIORITY_NORMAL;
    bool is_exact = is_seen && (priorities & (priorities - 1)) != 0;
    if (is_exact) {
        g_ptr_array_add(queue->varied, (char *)prefix_text(writer, actor, taken, (int)deferral->to.index));
        g_ptr_array_add(queue->varied, (char *)endpoint_text(writer, &deferral->to));
    }
    for (int priority = 0; priority <= PRIORITY_LOWEST; priority++)
        if ((priorities >> priority & 1) != 0)
            g_ptr_array_add(queue->defers,
                            link_text(writer, deferral, priority, is_exact ? ", true" : ", false"));
}

static void add_link(struct writer *writer, struct queue *queue, const struct link *link)
{
    char *taken = (char *)endpoint_text(writer, &link->to);
    g_ptr_array_add(queue->alphabet.outputs, taken);
    if (link->kind == LINK_INITIAL) {
        g_ptr_array_add(queue->first,
                        pool_format(writer->pool, "(%d, %s, false)", link->to.channel->priority, taken));
        return;
    }
    g_ptr_array_add(queue->alphabet.inputs, (char *)endpoint_text(writer, &link->from));
    queue->priorities |= 1U << priority_of_link(link);
    if (is_local(writer, link))
        g_ptr_array_add(queue->local, taken);
    if (link->from.channel->role == ROLE_DEFER)
        add_deferral(writer, queue, link);
    else
        g_ptr_array_add(queue->links, link_text(writer, link, priority_of_link(link), ""));
}

static void add_recall(struct writer *writer, struct queue *queue, const struct actor *actor,
                       const struct channel *recall)
{
    g_autoptr(GPtrArray) messages = g_ptr_array_new();
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        if (channel->is_used && channel->role == ROLE_RETAKE && channel->port == recall->port &&
            (recall->message == NULL || recall->message == channel->message))
            g_ptr_array_add(messages,
                            (char *)prefix_text(writer, actor, channel,
                                                recall->has_one_index ? (int)recall->bound_index : -1));
    const char *event = prefix_text(writer, actor, recall, -1);
    g_ptr_array_add(queue->alphabet.inputs, (char *)event);
    g_ptr_array_add(queue->recalls,
                    pool_format(writer->pool, "{(%s, %s, %s, %s, %s)}", event, closure_text(writer, messages),
                                recall->takes_all ? "true" : "false", recall->goes_first ? "true" : "false",
                                recall->purges ? "true" : "false"));
}

/* An rtBound may come from either end, and an order to halt from anyone. Its event does not say from whom. */
static bool is_anonymous(const struct link *link)
{
    if (link->from.channel->role != ROLE_BIND && link->from.channel->role != ROLE_ORDER)
        return false;
    UML_EACH (const struct link, other, link->to.actor->inward)
        if (other->from.actor != link->from.actor && other->to.channel == link->to.channel &&
            other->to.index == link->to.index)
            return true;
    return false;
}

static void add_remote_senders(struct writer *writer, struct queue *queue, const struct actor *actor)
{
    g_autoptr(GHashTable) by_sender = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    UML_EACH (const struct link, link, actor->inward) {
        if (!is_remote(link))
            continue;
        void *sender = is_anonymous(link) ? (void *)link : link->from.actor;
        GPtrArray *list = g_hash_table_lookup(by_sender, sender);
        if (list == NULL) {
            g_hash_table_insert(by_sender, sender, list = uml_pool_list(writer->pool));
            g_ptr_array_add(lists, list);
        }
        g_ptr_array_add(list, (char *)endpoint_text(writer, &link->to));
    }
    UML_EACH (const GPtrArray, list, lists)
        g_ptr_array_add(queue->remote, (char *)closure_text(writer, list));
}

/* An order to halt is for the thread, and outlives the capsule. */
static void add_clear(struct writer *writer, struct queue *queue, const struct actor *actor)
{
    const char *event = own_prefix(writer, actor, ROLE_CLEAR, "");
    if (event == NULL)
        return;
    g_autoptr(GPtrArray) messages = g_ptr_array_new();
    add_prefixes(writer, messages, actor, ROLE_TAKE);
    add_prefixes(writer, messages, actor, ROLE_RETAKE);
    add_prefixes(writer, messages, actor, ROLE_START);
    g_ptr_array_add(queue->alphabet.inputs, (char *)event);
    g_ptr_array_add(queue->clears,
                    pool_format(writer->pool, "{(%s, %s)}", event, closure_text(writer, messages)));
}

static void add_actor(struct writer *writer, struct queue *queue, const struct actor *actor)
{
    UML_EACH (const struct link, link, actor->inward)
        if (link->kind == LINK_QUEUED || link->kind == LINK_INITIAL)
            add_link(writer, queue, link);
    UML_EACH (const struct channel, channel, actor->behaviour->channels)
        if (channel->is_used && channel->role == ROLE_RECALL)
            add_recall(writer, queue, actor, channel);
    add_remote_senders(writer, queue, actor);
    add_clear(writer, queue, actor);
    add_prefixes(writer, queue->halts, actor, ROLE_HALT);
    if (writer->has_threads) {
        g_ptr_array_add(queue->pauses, (char *)own_prefix(writer, actor, ROLE_HOLD, "queue"));
        g_ptr_array_add(queue->resumes, (char *)own_prefix(writer, actor, ROLE_FREE, "queue"));
    } else {
        add_prefixes(writer, queue->pauses, actor, ROLE_BUSY);
        add_prefixes(writer, queue->resumes, actor, ROLE_READY);
    }
}

static bool may_overtake(const struct queue *queue)
{
    return queue->remote->len > 0 && queue->local->len > 0;
}

static bool is_plain(const struct writer *writer, const struct queue *queue, const struct actor *reader)
{
    const struct settings *settings = &writer->translation->settings;
    guint features = queue->first->len + queue->defers->len + queue->recalls->len + queue->pauses->len +
                     queue->halts->len + queue->clears->len;
    UML_EACH (const struct link, link, reader->inward)
        features += may_overtake(queue) && is_remote(link) && is_anonymous(link);
    return features == 0 && (queue->priorities & (queue->priorities - 1)) == 0 && reader->latency.high == 0 &&
           settings->queue > 0 && !settings->single_scheduler && !writer->has_quit;
}

void write_queue(struct writer *writer, const char *name, const GPtrArray *actors)
{
    struct uml_pool *pool = writer->pool;
    const struct settings *settings = &writer->translation->settings;
    const struct actor *first = actors->pdata[0];
    struct queue queue = {.alphabet = alphabet_new(writer)};
    GPtrArray **lists[] = {&queue.links,  &queue.first,  &queue.defers,  &queue.recalls,
                           &queue.remote, &queue.pauses, &queue.resumes, &queue.varied,
                           &queue.halts,  &queue.local,  &queue.clears};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = uml_pool_list(pool);
    UML_EACH (const struct actor, actor, actors)
        add_actor(writer, &queue, actor);
    if (is_plain(writer, &queue, first))
        g_ptr_array_add(may_overtake(&queue) ? writer->loose_queues : writer->plain_queues, (char *)name);
    g_ptr_array_extend(queue.alphabet.inputs, queue.pauses, NULL, NULL);
    g_ptr_array_extend(queue.alphabet.inputs, queue.resumes, NULL, NULL);
    char *full = (char *)own_prefix(writer, first, ROLE_OVERFLOW, "queue");
    g_ptr_array_add(queue.alphabet.labels, full);
    g_ptr_array_add(writer->bounds, full);
    g_string_append_c(writer->out, '\n');
    GString *process = g_string_new(NULL);
    /* A Latency would go on waiting for a message that has been cleared away. */
    bool is_clocked = first->latency.high > MOST_COUNTED_TOCKS && queue.clears->len == 0;
    writer->has_latency_clocks |= is_clocked;
    g_string_printf(process, "%sQueue(%s, %s, %u, %s, %" PRId64 ", %" PRId64 ", %s",
                    is_clocked ? "Latency(" : "", define_set(writer, name, "links", queue.links),
                    sequence_text(writer, queue.first),
                    (settings->queue > 0 ? settings->queue : PLACES_WITHOUT_QUEUE) * actors->len, full,
                    is_clocked ? 0 : first->latency.low, is_clocked ? 0 : first->latency.high,
                    is_clocked ? "true" : "false");
    if (writer->has_pauses)
        g_string_append_printf(process, ", %s, %s", closure_text(writer, queue.pauses),
                               closure_text(writer, queue.resumes));
    if (writer->has_recalls) {
        g_string_append_printf(process, ", %s", define_set(writer, name, "defers", queue.defers));
        g_string_append_printf(process, ", %s, %s", define_set(writer, name, "recalls", queue.recalls),
                               closure_text(writer, queue.varied));
    }
    if (writer->has_halts)
        g_string_append_printf(process, ", %s", closure_text(writer, queue.halts));
    if (writer->has_clears)
        g_string_append_printf(process, ", %s", union_text(writer, queue.clears));
    if (writer->has_overtaking)
        g_string_append_printf(process, ", %s, %s", sequence_text(writer, queue.remote),
                               closure_text(writer, queue.local));
    g_string_append_c(process, ')');
    if (is_clocked)
        g_string_append_printf(process, ",\n    %s, %" PRId64 ", %" PRId64 ", %s, %s)",
                               closure_text(writer, queue.alphabet.outputs), first->latency.low,
                               first->latency.high, closure_text(writer, queue.pauses),
                               closure_text(writer, queue.resumes));
    const char *text = pool_finish(pool, process);
    if (settings->single_scheduler)
        text = add_turns(writer, text, &queue.alphabet);
    write_component(writer, name, text, own_prefix(writer, first, ROLE_STOP, "queue"), &queue.alphabet);
}

void write_queue_clock(struct writer *writer)
{
    if (writer->has_queues)
        g_string_append(writer->out, "\nchannel head_clock\n");
    if (writer->has_latency_clocks)
        write_timed_lines(writer, LATENCY);
}

void write_queue_library(struct writer *writer)
{
    bool reverses = writer->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT;
    g_autofree char *features =
        g_strconcat(writer->has_pauses ? "p" : "", writer->has_recalls ? (reverses ? "rb" : "rf") : "",
                    writer->has_halts ? (writer->has_pauses ? "hH" : "h") : "", writer->has_clears ? "d" : "",
                    writer->has_overtaking ? "x" : "n", NULL);
    if (writer->has_queues)
        write_lines(writer, QUEUE, features);
}
