/* The monitor of monitor.c as CSP+T. Its state is a tuple: `ok`, a truth value for each fluent, and for each
 * duty the set of tocks that its clocks have left. So the text follows the formula's size, and not its
 * bounds. */
#include "cctl2cspt/translate.h"

#include "cctl2cspt/formula/text.h"
#include "cctl2cspt/monitor/duties.h"
#include "cctl2cspt/monitor/spelling.h"

/* One member of the tuple. */
struct field {
    const char *name;
    const char *start;  /* its value before the first position */
    const char *looked; /* after `look` */
    const char *ticked; /* after a tock, before `look` */
    const char *moved;  /* after another event, before `look` */
};

/* Conditions are kept as lists of alternatives. */
struct duty_names {
    const char *open, *fired, *on;
    GPtrArray *causes;
    bool permanent; /* begun at the start and never ended: it needs no field */
};

struct writer {
    struct spelling spelling;
    const struct duties *duties;
    GString *out;
    const char *prefix, *event, *state, *allowed, *clock, *other_clock, *first, *ok;
    const char *watched; /* the test for an event that can matter; NULL if all can */
    GArray *fields;
    GPtrArray *fluent_names, *failures, *debts;
    struct duty_names *names;
    GString *legend, *locals;
};

#define CALL(name) writer->spelling.calls[CALL_##name]
#define TEXT(...) spelling_format(&writer->spelling, __VA_ARGS__)

static const char *local_name(struct writer *writer, const char *wanted)
{
    return spelling_fresh(&writer->spelling, wanted);
}

static const char *condition_text(struct writer *writer, const struct formula *formula, bool enclosed)
{
    static const char *const connectives[] = {
        [FORMULA_AND] = "and", [FORMULA_OR] = "or", [FORMULA_IFF] = "=="};
    const struct formula *left = formula->left, *right = formula->right;
    bool comparison = formula->kind == FORMULA_IFF;
    switch (formula->kind) {
    case FORMULA_TRUE:
        return "true";
    case FORMULA_FALSE:
        return "false";
    case FORMULA_EVENTS:
        return spelling_membership(&writer->spelling, writer->event, formula->events, enclosed);
    case FORMULA_FLUENT:
        return writer->fluent_names->pdata[fluents_index(&writer->duties->fluents, formula)];
    case FORMULA_NOT:
        return TEXT(enclosed ? "(not %s)" : "not %s", condition_text(writer, right, true));
    case FORMULA_IMPLIES:
        return TEXT("(not %s or %s)", condition_text(writer, left, true),
                    condition_text(writer, right, true));
    default:
        return TEXT(formula->kind == FORMULA_AND && !enclosed ? "%s %s %s" : "(%s %s %s)",
                    condition_text(writer, left, comparison), connectives[formula->kind],
                    condition_text(writer, right, comparison));
    }
}

static const char *any_of(struct writer *writer, const GPtrArray *alternatives)
{
    return spelling_any(&writer->spelling, (const char *const *)alternatives->pdata, alternatives->len, " ");
}

/* `when` is NULL for always. */
static void add_causes(struct writer *writer, const char *when, const GArray *clauses)
{
    for (guint i = 0; i < clauses->len; i++) {
        struct clause clause = g_array_index(clauses, struct clause, i);
        const char *cause = condition_text(writer, clause.condition, false);
        if (when != NULL)
            cause = clause.condition->kind == FORMULA_TRUE ? when : TEXT("%s and %s", when, cause);
        g_ptr_array_add(clause.duty == DUTY_BROKEN ? writer->failures : writer->names[clause.duty].causes,
                        (void *)cause);
    }
}

static void add_field(struct writer *writer, struct field field, const char *meaning)
{
    g_array_append_val(writer->fields, field);
    if (meaning != NULL)
        spelling_comment(writer->legend, "  ", TEXT("  %s: %s", field.name, meaning));
}

static void add_fluents(struct writer *writer)
{
    const GPtrArray *fluents = writer->duties->fluents.distinct;
    for (guint i = 0; i < fluents->len; i++) {
        const struct formula *fluent = fluents->pdata[i];
        const char *name = local_name(writer, TEXT("is_%s", fluent->name));
        const char *moved =
            TEXT("%s or (%s and not %s)",
                 spelling_membership(&writer->spelling, writer->event, fluent->events, false), name,
                 spelling_membership(&writer->spelling, writer->event, fluent->until, true));
        g_ptr_array_add(writer->fluent_names, (void *)name);
        add_field(writer, (struct field){name, fluent->initially ? "true" : "false", name, name, moved},
                  TEXT("whether %s holds", fluent->name));
    }
}

static void add_modality(struct writer *writer, const struct duty *duty, struct duty_names *names,
                         const char *text)
{
    const char *open = names->open, *fired = names->fired;
    const char *fires = spelling_membership(&writer->spelling, writer->event, duty->events, true);
    add_field(writer,
              (struct field){open, "false", TEXT("%s or %s", open, any_of(writer, names->causes)), "false",
                             "false"},
              TEXT("%s waits for the next event", text));
    add_field(writer,
              (struct field){fired, "false", TEXT("%s and %s != tock", fired, writer->event),
                             event_set_has(duty->events, EVENT_TOCK) ? open : "false",
                             TEXT("%s and %s", open, fires)},
              "that event has just happened");
    add_causes(writer, TEXT("%s and %s == tock", fired, writer->event), duty->afterwards);
}

static const char *unless_ended(struct writer *writer, const struct duty *duty, const char *ended,
                                const char *value)
{
    if (duty->ends->kind == FORMULA_FALSE)
        return value;
    return TEXT("if %s then %s else %s", condition_text(writer, duty->ends, false), ended, value);
}

static void add_unbounded_stage(struct writer *writer, const struct duty *duty, struct duty_names *names,
                                const char *text)
{
    const char *open = names->open;
    g_string_append_printf(writer->locals, "      %s = %s or %s\n", names->on, open,
                           any_of(writer, names->causes));
    add_field(writer,
              (struct field){open, "false", unless_ended(writer, duty, "false", names->on), open, open},
              TEXT("%s is in force", text));
    add_causes(writer, names->on, duty->during);
}

static void add_bounded_stage(struct writer *writer, const struct duty *duty, struct duty_names *names,
                              const char *text)
{
    static const char *const merges[] = {[STRONGER_EARLIER] = "soonest", [STRONGER_LATER] = "latest"};
    const char *open = names->open, *on = names->on;
    g_string_append_printf(writer->locals,
                           "      %s = %s(%s(%s, {0}), if %s then {%" G_GUINT64_FORMAT "} else {})\n", on,
                           CALL(UNION), CALL(DIFF), open, any_of(writer, names->causes), duty->length);
    const char *merged = duty->stronger == STRONGER_NEITHER
                             ? on
                             : TEXT("%s_%s(%s)", writer->prefix, merges[duty->stronger], on);
    const char *ticked = TEXT("{%s - 1 | %s <- %s}", writer->clock, writer->clock, open);
    add_field(writer, (struct field){open, "{}", unless_ended(writer, duty, "{}", merged), ticked, open},
              TEXT(duty->opening ? "tocks until the window of %s opens" : "tocks until %s runs out", text));
    add_causes(writer, TEXT("%s != {}", on), duty->during);
    add_causes(writer, TEXT("%s(0, %s)", CALL(MEMBER), open), duty->afterwards);
    if (duty->owed)
        g_ptr_array_add(writer->debts, (void *)TEXT("%s != {}", open));
}

static void add_duties(struct writer *writer)
{
    const struct duties *duties = writer->duties;
    g_autoptr(GArray) start = g_array_new(false, false, sizeof(struct clause));
    for (guint i = 0; i < duties->start->len; i++) {
        struct clause clause = g_array_index(duties->start, struct clause, i);
        const struct duty *duty = clause.duty == DUTY_BROKEN ? NULL : duty_at(duties, clause.duty);
        if (duty != NULL && clause.condition->kind == FORMULA_TRUE && duty->length == FORMULA_UNBOUNDED &&
            duty->ends->kind == FORMULA_FALSE)
            writer->names[clause.duty].permanent = true;
        else
            g_array_append_val(start, clause);
    }
    if (start->len > 0)
        add_field(writer, (struct field){writer->first, "true", "false", "false", "false"},
                  "this is the first position");
    add_causes(writer, writer->first, start);

    unsigned number = 0;
    for (uint32_t index = duties->items->len; index-- > 0;) {
        const struct duty *duty = duty_at(duties, index);
        struct duty_names *names = &writer->names[index];
        if (names->permanent) {
            add_causes(writer, NULL, duty->during);
            continue;
        }
        bool timed = duty->events == NULL && duty->length != FORMULA_UNBOUNDED;
        names->open = local_name(writer, TEXT("%s%u",
                                              duty->opening ? "opens"
                                              : timed       ? "due"
                                                            : "open",
                                              ++number));
        names->on = local_name(writer, TEXT("now%u", number));
        names->fired = local_name(writer, TEXT("fired%u", number));
        g_autofree char *text = formula_excerpt(duty->formula);
        (duty->events != NULL ? add_modality
         : timed              ? add_bounded_stage
                              : add_unbounded_stage)(writer, duty, names, text);
    }
}

/* The tuple of the member at `offset` in each field. */
static const char *tuple(struct writer *writer, size_t offset, const char *separator)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < writer->fields->len; i++)
        g_string_append_printf(
            text, "%s%s", i == 0 ? "" : separator,
            G_STRUCT_MEMBER(const char *, &g_array_index(writer->fields, struct field, i), offset));
    return TEXT("(%s)", text->str);
}

/* Appends `lines`, in which $ stands for the prefix, and %a, %e, %s, %t and %u for the local names. */
static void emit(struct writer *writer, const char *lines)
{
    for (const char *at = lines; *at != '\0'; at++) {
        if (*at == '$')
            g_string_append(writer->out, writer->prefix);
        else if (*at != '%')
            g_string_append_c(writer->out, *at);
        else if (*++at == 'e')
            g_string_append(writer->out, writer->event);
        else if (*at == 'a')
            g_string_append(writer->out, writer->allowed);
        else if (*at == 's')
            g_string_append(writer->out, writer->state);
        else
            g_string_append(writer->out, *at == 't' ? writer->clock : writer->other_clock);
    }
}

static void write_merges(struct writer *writer)
{
    bool used[STRONGER_LATER + 1] = {false};
    for (uint32_t i = 0; i < writer->duties->items->len; i++)
        if (duty_at(writer->duties, i)->length != FORMULA_UNBOUNDED)
            used[duty_at(writer->duties, i)->stronger] = true;
    if (used[STRONGER_EARLIER] || used[STRONGER_LATER])
        emit(writer, "\n  -- Of overlapping obligations, keep the one that implies the others.\n");
    if (used[STRONGER_EARLIER])
        emit(writer, "  $_soonest(%s) = {%t | %t <- %s, {%u | %u <- %s, %u < %t} == {}}\n");
    if (used[STRONGER_LATER])
        emit(writer, "  $_latest(%s) = {%t | %t <- %s, {%u | %u <- %s, %u > %t} == {}}\n");
}

static void write_functions(struct writer *writer)
{
    GString *out = writer->out;
    const char *prefix = writer->prefix, *names = tuple(writer, offsetof(struct field, name), ", ");
    g_string_append_printf(out, "\n  -- The state is %s.\n%s", names, writer->legend->str);
    g_string_append_printf(out, "  %s_start = %s_look(tock, %s)\n", prefix, prefix,
                           tuple(writer, offsetof(struct field, start), ", "));
    g_string_append_printf(out, "  %s_ok(%s) = %s\n", prefix, names, writer->ok);
    g_string_append_printf(out, "  %s_owes(%s) = %s\n", prefix, names, any_of(writer, writer->debts));

    emit(writer, "\n  -- Look at one position: that of the event %e, or a state position if %e is tock.\n");
    g_string_append_printf(out, "  %s_look(%s, %s) =\n", prefix, writer->event, names);
    g_string_append_printf(out, "    let\n%s    within\n", writer->locals->str);
    g_string_append_printf(out, "      %s\n", tuple(writer, offsetof(struct field, looked), ",\n       "));

    emit(writer,
         "\n  -- A tock leads straight to a state position; any other event has a position before that.\n");
    g_string_append_printf(out, "  %s_after(%s, %s) =\n    if %s == tock\n", prefix, writer->event, names,
                           writer->event);
    g_string_append_printf(out, "    then %s_look(tock, %s)\n", prefix,
                           tuple(writer, offsetof(struct field, ticked), ", "));
    if (writer->watched != NULL)
        g_string_append_printf(out, "    else if not %s\n    then %s\n", writer->watched, names);
    g_string_append_printf(out, "    else %s_look(tock, %s_look(%s, %s))\n", prefix, prefix, writer->event,
                           tuple(writer, offsetof(struct field, moved), ", "));
}

static void write_processes(struct writer *writer)
{
    emit(writer,
         "  $_allowed(%s) = {%e | %e <- $_events, $_ok($_after(%e, %s))}\n"
         "\n  -- The specification: anything that is allowed, and no refusing everything while in debt.\n"
         "  $ = if $_ok($_start) then $_from($_start) else STOP\n"
         "  $_from(%s) =\n"
         "    let %a = $_allowed(%s) within\n"
         "      if $_owes(%s) and %a != {}\n"
         "      then (|~| %e : %a @ %e -> $_from($_after(%e, %s)))\n"
         "      else (STOP |~| ([] %e : %a @ %e -> $_from($_after(%e, %s))))\n"
         "\n  -- The same traces without nondeterminism, for use as an assumption.\n"
         "  $_monitor = if $_ok($_start) then $_monitor_from($_start) else STOP\n"
         "  $_monitor_from(%s) = [] %e : $_allowed(%s) @ %e -> $_monitor_from($_after(%e, %s))\n"
         "\n  -- The same, but stopping only after the event that breaks the formula.\n"
         "  $_lenient = $_lenient_from($_start)\n"
         "  $_lenient_from(%s) =\n"
         "    if $_ok(%s) then ([] %e : $_events @ %e -> $_lenient_on(%e, %s)) else STOP\n"
         "  $_lenient_on(%e, %s) = $_lenient_from($_after(%e, %s))\n"
         "}\n");
}

static const char *choose_prefix(struct writer *writer, const char *title)
{
    static const char *const suffixes[] = {
        "",           "_events",  "_soonest",      "_latest",  "_start",
        "_ok",        "_owes",    "_look",         "_after",   "_allowed",
        "_from",      "_monitor", "_monitor_from", "_lenient", "_lenient_from",
        "_lenient_on"};
    for (;;) {
        const char *prefix = local_name(writer, TEXT("T_%s", title));
        size_t i = 0;
        while (i < G_N_ELEMENTS(suffixes) &&
               !script_declares(writer->spelling.script, TEXT("%s%s", prefix, suffixes[i])))
            i++;
        if (i == G_N_ELEMENTS(suffixes))
            return prefix;
    }
}

static void write_block(struct writer *writer, const struct formula *formula, const char *title)
{
    writer->prefix = choose_prefix(writer, title);
    spelling_choose_calls(&writer->spelling, writer->prefix);
    writer->allowed = local_name(writer, "allowed");
    writer->event = local_name(writer, "e");
    writer->state = local_name(writer, "s");
    writer->clock = local_name(writer, "t");
    writer->other_clock = local_name(writer, "u");
    writer->first = local_name(writer, "first");
    writer->ok = local_name(writer, "ok");
    add_field(writer, (struct field){writer->ok, "true", NULL, writer->ok, writer->ok},
              "nothing has been wrong or late");
    g_autofree struct event_set *mentioned = formula_events(formula);
    if (!formula_sees_other_events(formula) && !event_set_is_subset(writer->spelling.alphabet, mentioned))
        writer->watched = spelling_membership(&writer->spelling, writer->event, mentioned, true);
    add_fluents(writer);
    add_duties(writer);
    const char *wrong = local_name(writer, "wrong");
    g_string_append_printf(writer->locals, "      %s =\n        %s\n", wrong,
                           spelling_any(&writer->spelling, (const char *const *)writer->failures->pdata,
                                        writer->failures->len, "\n        "));
    g_array_index(writer->fields, struct field, 0).looked = TEXT("%s and not %s", writer->ok, wrong);

    g_autofree char *text = formula_excerpt(formula);
    spelling_comment(writer->out, "", TEXT("%s: %s", title, text));
    if (writer->duties->reason != NULL)
        spelling_comment(writer->out, "",
                         TEXT("This demands more than the formula: %s.", writer->duties->reason));
    g_string_append_printf(writer->out, "Untimed {\n%s  %s_events = %s({tock}, %s)\n",
                           writer->spelling.stand_ins->str, writer->prefix, CALL(UNION),
                           spelling_set(&writer->spelling, writer->spelling.alphabet));
    write_merges(writer);
    write_functions(writer);
    write_processes(writer);
}

static bool is_broken_at_start(const struct formula *formula)
{
    struct budget *budget = budget_new(0, 0);
    struct monitor *monitor = monitor_new(formula, budget);
    bool broken = monitor_start(monitor) == MONITOR_BROKEN;
    monitor_free(monitor);
    budget_free(budget);
    return broken;
}

static struct translation *translate_duties(struct script *script, const struct duties *duties,
                                            const struct formula *formula, const struct event_set *alphabet,
                                            const char *title)
{
    g_autoptr(GArray) fields = g_array_new(false, false, sizeof(struct field));
    g_autoptr(GPtrArray) fluent_names = g_ptr_array_new(), failures = g_ptr_array_new(),
                         debts = g_ptr_array_new();
    g_autoptr(GString) legend = g_string_new(NULL), locals = g_string_new(NULL);
    g_autofree struct duty_names *names = g_new0(struct duty_names, duties->items->len);
    struct writer writer = {.duties = duties,
                            .out = g_string_new(NULL),
                            .fields = fields,
                            .fluent_names = fluent_names,
                            .failures = failures,
                            .debts = debts,
                            .names = names,
                            .legend = legend,
                            .locals = locals};
    spelling_init(&writer.spelling, script, alphabet);
    for (guint i = 0; i < duties->items->len; i++)
        names[i].causes = g_ptr_array_new();
    write_block(&writer, formula, title);
    struct translation translation = {g_string_free(writer.out, false), g_strdup(writer.prefix),
                                      g_strconcat(writer.prefix, "_monitor", NULL),
                                      g_strconcat(writer.prefix, "_lenient", NULL),
                                      is_broken_at_start(formula)};
    for (guint i = 0; i < duties->items->len; i++)
        g_ptr_array_unref(names[i].causes);
    spelling_clear(&writer.spelling);
    return g_memdup2(&translation, sizeof translation);
}

struct translation *translate_formula(struct script *script, const struct formula *formula,
                                      const struct event_set *alphabet, const char *title)
{
    struct duties *duties = duties_new(formula);
    struct translation *translation =
        duties->fragment == FRAGMENT_NONE ? NULL : translate_duties(script, duties, formula, alphabet, title);
    duties_free(duties);
    return translation;
}

void translation_free(struct translation *translation)
{
    if (translation == NULL)
        return;
    g_free(translation->text);
    g_free(translation->specification);
    g_free(translation->monitor);
    g_free(translation->lenient);
    g_free(translation);
}
