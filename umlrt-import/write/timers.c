/* The timers of one capsule, which are part of its component; and the watch on Papyrus-RT's slots for timers,
 * which all capsules share. */
#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/write/write.h"

/* Features: k Papyrus-RT, c RTist; u if durations are rounded to the tick, and o if not. */
static const char *const TIMERS[] = {
    "-- `starts` holds (event, timer), where a timer is",
    "-- (port, priority, least delay, most, periodic, ordered, id, timeout). Priority -1 is unknown.",
    "-- `cancels` holds (event, id, answers, whether it only asks). Running timers are",
    "-- (time left, timer, aliases), in the order in which they fall due. A timeout is taken within",
    "-- `latency`. A periodic timer is set again when its timeout is taken.",
    "k:-- An id is `spent` once its timer is over. It is then an alias of the timers that start later.",
    "Timers(starts, cancels, slots, full, latency, pauses, resumes, ends) =",
    "  let",
    "    port((p, _, _, _, _, _, _, _)) = p",
    "    rank((_, priority, _, _, _, _, _, _)) = priority",
    "    least((_, _, delay, _, _, _, _, _)) = delay",
    "    most((_, _, _, delay, _, _, _, _)) = delay",
    "    periodic((_, _, _, _, again, _, _, _)) = again",
    "    ordered((_, _, _, _, _, o, _, _)) = o",
    "    id((_, _, _, _, _, _, i, _)) = i",
    "    expiry((_, _, _, _, _, _, _, e)) = e",
    "    unnamed((p, r, l, m, again, o, _, e)) = (p, r, l, m, again, o, 0, e)",
    "    left((l, _, _)) = l",
    "    insert(entry, timers) =",
    "      <e | e <- timers, (left(e) <= left(entry))> ^ <entry>",
    "        ^ <e | e <- timers, (left(e) > left(entry))>",
    "    without(entry, <first> ^ rest) = if first == entry then rest else <first> ^ without(entry, rest)",
    "o:    -- Of two that fall due together either is first, unless they were set with the same delay.",
    "o:    precedes((l, t, _), (m, u, _)) =",
    "o:      0 <= rank(t) and rank(t) <= rank(u)",
    "o:        and (l < m or ordered(t) and ordered(u) and least(t) == least(u))",
    "u:    -- Rounding to the tick has lost the order of timers.",
    "u:    precedes(_, _) = false",
    "    due(<>, _) = {}",
    "    due(<entry> ^ rest, ahead) =",
    "      if left(entry) > 0 then {}",
    "      else union(if null(<e | e <- ahead, precedes(e, entry)>) then {entry} else {},",
    "                 due(rest, <entry> ^ ahead))",
    "    -- Of timers that are overdue only the order matters, so the gaps between them are closed.",
    "    packed(<>) = <>",
    "    packed(<(l, t, a)> ^ rest) =",
    "      let",
    "        later = packed(rest)",
    "        place = if null(rest) then -latency",
    "                else if left(head(rest)) == l then left(head(later))",
    "                else if left(head(later)) > -latency then -latency else left(head(later)) - 1",
    "      within if periodic(t) or l >= -latency then <(l, t, a)> ^ rest else <(place, t, a)> ^ later",
    "    older(timers) = packed(<(l - 1, t, a) | (l, t, a) <- timers>)",
    "    behind(timers) =",
    "      not null(<t | (l, t, _) <- timers, periodic(t), (l + latency + slots * most(t) < 0)>)",
    "    forget(i, timers) =",
    "      <(l, if id(t) == i then unnamed(t) else t, diff(a, {i})) | (l, t, a) <- timers>",
    "    owners(i, timers) = {(l, t, a) | (l, t, a) <- set(timers), i != 0, id(t) == i}",
    "c:    known = {}",
    "c:    -- A late timer may skip the periods that it has missed.",
    "c:    phases(l, t) = {l + k * most(t) | k <- {0..slots + latency}, l + k * most(t) <= 0}",
    "c:    outcomes(i, asks, timers, spent) =",
    "c:      {(not empty(owners(i, timers)),",
    "c:        <e | e <- timers, asks or not member(e, owners(i, timers))>, spent)}",
    "k:    known = {i | (_, i, _, _) <- cancels, i != 0}",
    "k:    phases(l, _) = {l}",
    "k:    -- Timeouts that are queued already survive a cancellation, and any that are due may be.",
    "k:    backlogs(l, (p, r, delay, m, again, o, i, e), timers, count) =",
    "k:      union({timers},",
    "k:            if l > 0 or not again or count == 0 then {}",
    "k:            else backlogs(l + delay, (p, r, delay, m, again, o, i, e),",
    "k:                   insert((l, (p, r, 0, 0, false, false, 0, e), {}), timers), count - 1))",
    "k:    outcomes(i, _, timers, spent) =",
    "k:      let hit = union(owners(i, timers), {(l, t, a) | (l, t, a) <- set(timers), member(i, a)})",
    "k:      within union(",
    "k:        {(true, rest, union(spent, inter({id(t)}, known)))",
    "k:          | (l, t, a) <- hit,",
    "k:            rest <- backlogs(l, t, without((l, t, a), timers), slots + latency + 1)},",
    "k:        {(false, timers, spent)",
    "k:          | empty({t | (l, t, _) <- owners(i, timers), periodic(t) or l > 0})})",
    "    freed(timers, spent) =",
    "      union(spent, inter(known, {id(t) | (l, t, _) <- set(timers), l <= 0, not periodic(t)}))",
    "    Set(from, timer, aliases, timers, spent, busy) =",
    "      let After(delay) = Running(insert((delay, timer, aliases), timers), spent, busy)",
    "          delays = {l + d | l <- from, d <- {least(timer), most(timer)}}",
    "      within if card(delays) == 1 then After(head(seq(delays))) else (|~| d : delays @ After(d))",
    "    Running(timers, spent, busy) =",
    "         ([] (event, timer) : starts @ event ->",
    "            if #<t | (_, t, _) <- timers, port(t) == port(timer)> >= slots then Fault(full)",
    "            else Set({0}, timer, diff(freed(timers, spent), {id(timer)}), forget(id(timer), timers),",
    "                     diff(spent, {id(timer)}), busy))",
    "      [] ([] (event, i, answers, asks) : cancels @",
    "            [] (found, rest, ids) : outcomes(i, asks, timers, spent) @",
    "              member(found, answers) & event -> Running(rest, ids, busy))",
    "      [] ([] (l, t, a) : due(timers, <>) @ expiry(t) ->",
    "            if periodic(t) then Set(phases(l, t), t, a, without((l, t, a), timers), spent, busy)",
    "            else Running(without((l, t, a), timers), union(spent, inter({id(t)}, known)), busy))",
    "      [] (busy or null(<e | e <- timers, (left(e) <= -latency)>)) &",
    "           tock -> (if behind(older(timers)) then Fault(full)",
    "                    else Running(older(timers), spent, busy))",
    "      [] ([] event : pauses @ event -> Running(timers, spent, true))",
    "      [] ([] event : resumes @ event -> Running(timers, spent, false))",
    "      [] ([] event : ends @ event -> Running(<>, {}, busy))",
    "  within Running(<>, {}, false)",
    NULL};

static const char *const SLOTS[] = {
    "-- A timer's id is the address of its slot, which any capsule's next timer may get once it is over.",
    "-- `starts` holds (event, capsule, id, delay, the other capsules that may be on its thread), and",
    "-- `cancels` holds (event, capsule, id, fault). An id is watched as (capsule, id, time left), which",
    "-- is 0 once its slot may be free, -1 once another capsule may have it, and -2 for a periodic timer.",
    "Slots(starts, cancels) =",
    "  let",
    "    known = {(c, i) | (_, c, i, _) <- cancels, i != 0}",
    "    Watching(ids) =",
    "         ([] (event, capsule, id, delay, others) : starts @ event ->",
    "            Watching(union({(capsule, id, delay) | member((capsule, id), known)},",
    "                           {(c, i, if l == 0 and member(c, others) then -1 else l)",
    "                             | (c, i, l) <- ids, (c, i) != (capsule, id)})))",
    "      [] ([] (event, capsule, id, fault) : cancels @ event ->",
    "            if member((capsule, id, -1), ids) then Fault(fault)",
    "            else Watching({(c, i, if (c, i) == (capsule, id) then 0 else l) | (c, i, l) <- ids}))",
    "      [] tock -> Watching({(c, i, if l > 0 then l - 1 else l) | (c, i, l) <- ids})",
    "  within Watching({})",
    NULL};

static const char STALE[] =
    "it cancels a timer that is over, and Papyrus-RT may have given that id to another capsule's timer";

static bool are_rivals(const struct actor *starter, const struct actor *canceller)
{
    return starter != canceller && behaviour_uses(starter->behaviour, ROLE_SET) &&
           behaviour_uses(canceller->behaviour, ROLE_CANCEL) && actors_may_share_thread(starter, canceller);
}

void timers_plan(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        if (behaviour_uses(behaviour, ROLE_SET) || behaviour_uses(behaviour, ROLE_CANCEL)) {
            writer->has_timers = true;
            plan_channel(behaviour, ROLE_OVERFLOW, "timers");
        }
    UML_EACH (const struct actor, canceller, translation->actors)
        if (translation->model->runtime == UML_RUNTIME_PAPYRUS_RT && !writer->has_slots &&
            behaviour_uses(canceller->behaviour, ROLE_CANCEL))
            UML_EACH (const struct actor, starter, translation->actors)
                writer->has_slots |= are_rivals(starter, canceller);
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        if (writer->has_slots && behaviour_uses(behaviour, ROLE_CANCEL))
            plan_channel(behaviour, ROLE_HAZARD, STALE);
}

static const char *delay_text(struct writer *writer, const struct channel *start, bool upwards)
{
    struct variable *delay = start->fields->pdata[0];
    struct term *count = delay->is_relevant ? term_variable(writer->pool, delay)
                                            : term_integer(writer->pool, values_low(&delay->values));
    return term_text(writer, start->behaviour,
                     duration_tocks(writer->translation, count, start->scale, upwards),
                     field_names(writer, start), false);
}

static const char *id_text(const struct channel *start)
{
    return ((const struct variable *)start->fields->pdata[1])->is_relevant ? "x1" : "0";
}

static char *start_text(struct writer *writer, const struct endpoint *start)
{
    struct channel *channel = start->channel;
    struct endpoint timeout = {start->actor, channel->targets->pdata[0], 0};
    bool is_ordered = writer->translation->model->runtime == UML_RUNTIME_PAPYRUS_RT &&
                      !channel->is_periodic && !channel->is_absolute;
    const char *least = delay_text(writer, channel, false), *most = delay_text(writer, channel, true);
    return pool_format(writer->pool, "{(%s, (%u, %d, %s, %s, %s, %s, %s, %s))%s}",
                       pattern_text(writer, start, field_names(writer, channel)), channel->port->index,
                       channel->priority, least, most, channel->is_periodic ? "true" : "false",
                       is_ordered ? "true" : "false", id_text(channel),
                       pattern_text(writer, &timeout, delivered_names(writer, channel, timeout.channel)),
                       generators_text(writer, channel, NULL));
}

/* The set of tuples for each event of the channel; `more` follows the event. */
static char *tuples_text(struct writer *writer, const struct endpoint *endpoint, const char *more)
{
    return pool_format(writer->pool, "{(%s, %s)%s}",
                       pattern_text(writer, endpoint, field_names(writer, endpoint->channel)), more,
                       generators_text(writer, endpoint->channel, NULL));
}

static char *cancel_text(struct writer *writer, const struct endpoint *cancel)
{
    const struct variable *found = cancel->channel->fields->pdata[1];
    return tuples_text(writer, cancel,
                       pool_format(writer->pool, "x0, %s, %s", found->is_relevant ? "{x1}" : "Bool",
                                   *cancel->channel->subject != '\0' ? "true" : "false"));
}

/* What tells the timers that the capsule's thread is busy, or no longer: the scheduler, or else the capsule.
 */
static const char *notice_text(struct writer *writer, const struct actor *actor, enum role from_scheduler,
                               enum role from_capsule, GPtrArray *shared)
{
    const char *event = own_prefix(writer, actor, from_scheduler, "timers");
    if (event == NULL && (event = own_prefix(writer, actor, from_capsule, "")) != NULL)
        g_ptr_array_add(shared, (char *)event);
    return pool_format(writer->pool, "{%s}", event != NULL ? event : "");
}

const char *write_timers(struct writer *writer, const struct actor *actor, GPtrArray *shared)
{
    const char *full = own_prefix(writer, actor, ROLE_OVERFLOW, "timers");
    if (full == NULL)
        return NULL;
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autoptr(GPtrArray) cancels = g_ptr_array_new();
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    UML_EACH (struct channel, channel, actor->behaviour->channels) {
        const struct endpoint endpoint = {(struct actor *)actor, channel, 0};
        if (!channel->is_used)
            continue;
        if (channel->role == ROLE_SET)
            g_ptr_array_add(starts, start_text(writer, &endpoint));
        else if (channel->role == ROLE_CANCEL)
            g_ptr_array_add(cancels, cancel_text(writer, &endpoint));
        else if (channel->role == ROLE_CRASH || channel->role == ROLE_HALT)
            g_ptr_array_add(ends, (char *)prefix_text(writer, actor, channel, -1));
        else if (channel->role != ROLE_TIMEOUT || channel->port == NULL)
            continue;
        g_ptr_array_add(shared, (char *)prefix_text(writer, actor, channel, -1));
    }
    const char *start_set = define_set(writer, actor->component, "timers", starts);
    const char *cancel_set = define_set(writer, actor->component, "cancels", cancels);
    const char *pauses = notice_text(writer, actor, ROLE_HOLD, ROLE_BUSY, shared);
    const char *resumes = notice_text(writer, actor, ROLE_FREE, ROLE_READY, shared);
    return pool_format(writer->pool, "Timers(%s, %s, %u, %s, %" PRId64 ", %s, %s, %s)", start_set, cancel_set,
                       writer->translation->settings.timers, full, actor->latency.high, pauses, resumes,
                       closure_text(writer, ends));
}

static const char *rivals_text(struct writer *writer, const struct actor *starter)
{
    GString *text = g_string_new("{");
    UML_EACH (const struct actor, other, writer->translation->actors)
        if (are_rivals(starter, other))
            g_string_append_printf(text, "%s%u", text->len > 1 ? ", " : "", other->instance->index);
    g_string_append_c(text, '}');
    return pool_finish(writer->pool, text);
}

void write_slots(struct writer *writer)
{
    struct uml_pool *pool = writer->pool;
    struct alphabet alphabet = alphabet_new(writer);
    GPtrArray *starts = uml_pool_list(pool), *cancels = uml_pool_list(pool);
    UML_EACH (struct actor, actor, writer->translation->actors) {
        const char *rivals = rivals_text(writer, actor),
                   *fault = own_prefix(writer, actor, ROLE_HAZARD, STALE);
        unsigned number = actor->instance->index;
        UML_EACH (struct channel, channel, actor->behaviour->channels) {
            const struct endpoint endpoint = {actor, channel, 0};
            if (channel->is_used && channel->role == ROLE_SET)
                g_ptr_array_add(
                    starts,
                    tuples_text(writer, &endpoint,
                                pool_format(pool, "%u, %s, %s, %s", number, id_text(channel),
                                            channel->is_periodic ? "-2" : delay_text(writer, channel, false),
                                            rivals)));
            else if (channel->is_used && channel->role == ROLE_CANCEL)
                g_ptr_array_add(
                    cancels, tuples_text(writer, &endpoint, pool_format(pool, "%u, x0, %s", number, fault)));
        }
        add_prefixes(writer, alphabet.inputs, actor, ROLE_SET);
        add_prefixes(writer, alphabet.inputs, actor, ROLE_CANCEL);
        if (fault != NULL)
            g_ptr_array_add(alphabet.labels, (char *)fault);
    }
    g_string_append_c(writer->out, '\n');
    const char *start_set = define_set(writer, "all", "starts", starts);
    write_service(
        writer, "timer slots",
        pool_format(pool, "Slots(%s, %s)", start_set, define_set(writer, "all", "cancels", cancels)),
        &alphabet);
}

void write_timer_library(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    const char features[] = {translation->model->runtime == UML_RUNTIME_PAPYRUS_RT ? 'k' : 'c',
                             translation->rounds ? 'u' : 'o', '\0'};
    if (writer->has_timers)
        write_lines(writer, TIMERS, features);
    if (writer->has_slots)
        write_lines(writer, SLOTS, "");
}
