/* The processes that stand for the run-time library. They count tocks themselves, since what they hold is a
 * list. A line that starts with a letter and a colon is written only if the system has that feature. */
#include <string.h>

#include "umlrt-import/write/write.h"

static const char *const QUEUE[] = {
    "-- `links` holds (sent, priority, taken); a smaller priority goes first. The next message is taken",
    "-- from `soonest` to `latest` after it has come to the head.",
    "r:-- A link with -1 - priority defers. `recalls` holds (event, messages, all, to the front, purge).",
    "Queue(links, first, places, full, soonest, latest",
    "p:    , pauses, resumes",
    "r:    , recalls",
    "    ) =",
    "  let",
    "    room(priority, waiting) = places - #<p | (p, _) <- waiting, p == priority>",
    "    behind(priority, messages, waiting) =",
    "      <(p, m) | (p, m) <- waiting, (p <= priority)> ^ messages",
    "        ^ <(p, m) | (p, m) <- waiting, (p > priority)>",
    "    leads(priority, waiting) = null(<p | (p, _) <- waiting, (p <= priority)>)",
    "    next(<(_, message)> ^ _) = message",
    "r:    among(messages, all, <>) = (<>, <>)",
    "r:    among(messages, all, <(p, m)> ^ rest) =",
    "r:      let (found, left) = among(messages, all, rest) within",
    "r:      if not member(m, messages) then (found, <(p, m)> ^ left)",
    "r:      else if all then (<(p, m)> ^ found, left) else (<(p, m)>, rest)",
    "r:    reversed(list) = if null(list) then <> else reversed(tail(list)) ^ <head(list)>",
    "r:    Recall(<>, _, waiting, age, busy, deferred) = Holding(waiting, age, busy, deferred)",
    "r:    Recall(<(p, m)> ^ rest, front, waiting, age, busy, deferred) =",
    "r:      let place = if front then p - 1 else p within",
    "r:      if room(p, waiting) <= 0 then Fault(full)",
    "r:      else Recall(rest, front, behind(place, <(p, m)>, waiting),",
    "r:                  if leads(place, waiting) then 0 else age, busy, deferred)",
    "    -- With many messages, a silent step spares working out the contents that nobody brings about.",
    "    Later(waiting, age, busy, deferred) =",
    "      if card(links) > 32 then SKIP ; Holding(waiting, age, busy, deferred)",
    "      else Holding(waiting, age, busy, deferred)",
    "    Holding(waiting, age, busy, deferred) =",
    "         ([] (sent, priority, taken) : links @ sent ->",
    "r:            if priority < 0 then",
    "r:              (if #deferred >= places then Fault(full)",
    "r:               else Holding(waiting, age, busy, deferred ^ <(-1 - priority, taken)>))",
    "r:            else",
    "            if room(priority, waiting) <= 0 then Fault(full)",
    "            else Later(behind(priority, <(priority, taken)>, waiting),",
    "                       if leads(priority, waiting) then 0 else age, busy, deferred))",
    "      [] (not null(waiting) and age >= soonest) &",
    "        next(waiting) -> Holding(tail(waiting), 0, busy, deferred)",
    "      [] (null(waiting) or age < latest or busy > 0) &",
    "           tock -> Holding(waiting, if null(waiting) or age == latest then age else age + 1,",
    "             busy, deferred)",
    "p:      [] ([] event : pauses @ (busy < card(pauses)) &",
    "p:        event -> Holding(waiting, age, busy + 1, deferred))",
    "p:      [] ([] event : resumes @ (busy > 0) & event -> Holding(waiting, age, busy - 1, deferred))",
    "r:      [] ([] (event, messages, all, front, purge) : recalls @ event ->",
    "r:            let (found, left) = among(messages, all, deferred) within",
    "r:            if purge then Holding(waiting, age, busy, left)",
    "r:            else Recall(if front then reversed(found) else found, front, waiting, age, busy, left))",
    "  within Holding(first, 0, 0, <>)",
    NULL};

static const char *const TIMERS[] = {
    "-- `starts` holds (event, timer),",
    "-- where a timer is (port, priority, least delay, most, periodic, id, timeout).",
    "-- `cancels` holds (event, id, answers). Running timers are (time left, timer),",
    "-- in the order in which they fall due, and a timeout is taken within `latency`.",
    "Timers(starts, cancels, slots, full, latency, pauses, resumes, crashes) =",
    "  let",
    "    port((p, _, _, _, _, _, _)) = p",
    "    rank((_, priority, _, _, _, _, _)) = priority",
    "    period((_, _, _, most, periodic, _, _)) = if periodic then most else -1",
    "    id((_, _, _, _, _, i, _)) = i",
    "    expiry((_, _, _, _, _, _, e)) = e",
    "    unnamed((p, r, least, most, periodic, _, e)) = (p, r, least, most, periodic, 0, e)",
    "    last((p, r, _, _, _, _, e)) = (p, r, 0, 0, false, 0, e)",
    "    is(i, timer) = i != 0 and id(timer) == i",
    "    insert(left, timer, timers) =",
    "      <(l, t) | (l, t) <- timers, (l <= left)> ^ <(left, timer)>",
    "        ^ <(l, t) | (l, t) <- timers, (l > left)>",
    "    without(entry, <first> ^ rest) = if first == entry then rest else <first> ^ without(entry, rest)",
    "o:    due(<>, _) = {}",
    "o:    due(<(left, timer)> ^ rest, ranks) =",
    "o:      if left > 0 then {} else if member(rank(timer), ranks) then due(rest, ranks)",
    "o:      else union({(left, timer)}, due(rest, union(ranks, {rank(timer)})))",
    "u:    -- Rounding to the tick has lost the order of timers that fall due in one tock.",
    "u:    due(timers, _) = {(left, timer) | (left, timer) <- set(timers), left <= 0}",
    "    older(timers) =",
    "      <(if (left > -latency) or period(t) >= 0 then left - 1 else left, t) | (left, t) <- timers>",
    "    behind(timers) =",
    "      not null(<t | (left, t) <- timers, period(t) >= 0, (left + latency + slots * period(t) < 0)>)",
    "    removed(i, timers) = <(left, t) | (left, t) <- timers, not is(i, t)>",
    "k:    -- A timeout that is already due is still delivered.",
    "k:    cancelled(i, timers) =",
    "k:      <(left, if is(i, t) then last(t) else t) | (left, t) <- timers, (left <= 0) or not is(i, t)>",
    "c:    cancelled(i, timers) = removed(i, timers)",
    "    Start(late, (p, r, least, most, periodic, i, e), timers, busy) =",
    "      let Set(delay) = Running(insert(late + delay, (p, r, least, most, periodic, i, e), timers), busy)",
    "      within if least == most then Set(least) else Set(least) |~| Set(most)",
    "    Running(timers, busy) =",
    "         ([] (event, timer) : starts @ event ->",
    "            if #<t | (_, t) <- timers, port(t) == port(timer)> >= slots then Fault(full)",
    "            else Start(0, timer,",
    "              <(left, if is(id(timer), t) then unnamed(t) else t) | (left, t) <- timers>, busy))",
    "      [] ([] (event, i, answers) : cancels @",
    "            member(#cancelled(i, timers) < #timers, answers) &",
    "              event -> Running(cancelled(i, timers), busy))",
    "v:      [] ([] (event, i, answers) : cancels @",
    "v:            member(#removed(i, timers) < #timers, answers) &",
    "v:              event -> Running(removed(i, timers), busy))",
    "      [] ([] (left, timer) : due(timers, {}) @ expiry(timer) ->",
    "            if period(timer) >= 0 then Start(left, timer, without((left, timer), timers), busy)",
    "            else Running(without((left, timer), timers), busy))",
    "      [] (busy or null(<t | (left, t) <- timers, (left <= -latency)>)) &",
    "           tock -> (if behind(older(timers)) then Fault(full) else Running(older(timers), busy))",
    "      [] ([] event : pauses @ event -> Running(timers, true))",
    "      [] ([] event : resumes @ event -> Running(timers, false))",
    "      [] ([] event : crashes @ event -> Running(<>, busy))",
    "  within Running(<>, false)",
    NULL};

static const char *const TURNS[] = {
    "-- One step at a time: first the initial transitions in `order`, then whatever `begins` a step.",
    "Turns(order, begins, ends, pauses, resumes, holds, frees) =",
    "  let",
    "    Free(<>) = ([] event : begins @ event -> Running(<>)) [] tock -> Free(<>)",
    "    Free(<first> ^ rest) = first -> Running(rest)",
    "    Running(rest) =",
    "         ([] event : ends @ event -> Free(rest))",
    "      [] ([] event : pauses @ event -> Tell(holds, rest))",
    "      [] ([] event : resumes @ event -> Tell(frees, rest))",
    "      [] tock -> Running(rest)",
    "    Tell(events, rest) =",
    "      if null(events) then Running(rest) else head(events) -> Tell(tail(events), rest)",
    "  within Free(order)",
    NULL};

static void write_lines(struct writer *writer, const char *const *lines, const char *features)
{
    g_string_append_c(writer->out, '\n');
    for (; *lines != NULL; lines++) {
        bool is_optional = (*lines)[1] == ':';
        const char *text = *lines + (is_optional ? 2 : 0);
        if (is_optional && strchr(features, **lines) == NULL)
            continue;
        /* The rest of a list of parameters joins its line. */
        bool joins = g_str_has_prefix(text, "    ,") || g_str_has_prefix(text, "    )");
        if (joins)
            g_string_truncate(writer->out, writer->out->len - 1);
        g_string_append_printf(writer->out, "%s%s\n", joins ? "" : "  ", text + (joins ? 4 : 0));
    }
}

static void write_helpers(struct writer *writer)
{
    if ((writer->helpers & HELPER_QUOTIENT) != 0)
        g_string_append(writer->out, "\n-- C++ rounds a quotient towards zero.\n"
                                     "quot(a, b) = if (a < 0) == (b < 0) then a / b else -((-a) / b)\n"
                                     "rem(a, b) = a - b * quot(a, b)\n");
    if ((writer->helpers & HELPER_BITS) != 0)
        g_string_append(writer->out, "\nbit_and(a, b) =\n"
                                     "  if a == 0 or b == -1 then a else if b == 0 or a == -1 then b\n"
                                     "  else 2 * bit_and(a / 2, b / 2) + (a % 2) * (b % 2)\n"
                                     "bit_or(a, b) = a - bit_and(a, b) + b\n"
                                     "bit_xor(a, b) = bit_or(a, b) - bit_and(a, b)\n");
    if ((writer->helpers & HELPER_SHIFT) != 0)
        g_string_append(writer->out, "\npower(n) = if n <= 0 then 1 else 2 * power(n - 1)\n");
}

void write_runtime(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    bool keeps_due = translation->model->runtime == UML_RUNTIME_PAPYRUS_RT;
    const char features[] = {writer->has_pauses ? 'p' : '-',
                             writer->has_recalls ? 'r' : '-',
                             translation->rounds ? 'u' : 'o',
                             keeps_due ? 'k' : 'c',
                             keeps_due && translation->rounds ? 'v' : '-',
                             '\0'};
    g_string_append(writer->out, "\n-- The run-time library\n");
    write_helpers(writer);
    g_string_append(writer->out,
                    "\nUntimed {\n"
                    "  -- Once a bound is broken, the model says nothing about what follows: time stops.\n"
                    "  Fault(event) = event -> Fault(event)\n");
    if (writer->has_queues)
        write_lines(writer, QUEUE, features);
    if (writer->has_timers)
        write_lines(writer, TIMERS, features);
    if (translation->settings.single_scheduler)
        write_lines(writer, TURNS, features);
    g_string_append(writer->out, "}\n");
}
