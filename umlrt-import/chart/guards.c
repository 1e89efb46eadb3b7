/* Whether a transition is enabled: its own guards, and those further on that count before a state is left. */
#include <string.h>

#include "umlrt-import/chart/internal.h"

/* A conjunction whose later parts are evaluated only while it still holds. */
struct conjunction {
    struct term *value;
    struct variable *holder;
    struct node *end;
};

static void begin_conjunct(struct chart *chart, struct conjunction *conjunction)
{
    if (term_is(conjunction->value, true))
        return;
    if (conjunction->holder == NULL) {
        conjunction->holder = builder_temporary(chart->builder, "enabled", SORT_BOOLEAN);
        conjunction->end = build_label(chart->builder, NULL);
    }
    build_assign(chart->builder, conjunction->holder, conjunction->value);
    build_unless(chart->builder, builder_read(chart->builder, conjunction->holder), conjunction->end);
}

static struct term *end_conjunction(struct chart *chart, const struct conjunction *conjunction)
{
    if (conjunction->holder == NULL)
        return conjunction->value;
    build_assign(chart->builder, conjunction->holder, conjunction->value);
    build_at(chart->builder, conjunction->end);
    return builder_read(chart->builder, conjunction->holder);
}

/* Adds conjuncts that count only if a condition holds. They go into `inner`, up to end_conditional. */
struct conditional {
    struct conjunction inner;
    struct variable *result;
    struct node *end;
};

static struct conditional begin_conditional(struct chart *chart, struct conjunction *conjunction,
                                            struct term *condition)
{
    struct variable *result = builder_temporary(chart->builder, "enabled", SORT_BOOLEAN);
    begin_conjunct(chart, conjunction);
    build_set(chart->builder, result, true);
    conjunction->value = builder_read(chart->builder, result);
    return (struct conditional){
        {.value = term_boolean(chart->pool, true)}, result, build_if(chart->builder, condition)};
}

static void end_conditional(struct chart *chart, const struct conditional *conditional)
{
    build_assign(chart->builder, conditional->result, end_conjunction(chart, &conditional->inner));
    build_at(chart->builder, conditional->end);
}

static struct term *guard_value(struct chart *chart, const struct uml_transition *transition,
                                const struct action_code *code)
{
    const struct transition_notes *notes = &chart->transitions[transition->index];
    struct origin *origin = code == transition->guard
                                ? notes->guard
                                : builder_origin(chart->builder, code->owner, NULL, code->span, NULL);
    return lower_guard(chart->builder, &(struct piece){code, origin, notes->receptions, true});
}

/* What outside code may do to an attribute does not count: it leaves any value, in whatever order. */
static bool is_effect(const struct node *node)
{
    if (node->kind != NODE_EMIT)
        return node_changes_shared(node) && !node->term->has_unknown;
    enum role role = node->event->channel->role;
    return role < ROLE_TAKE || role == ROLE_SET || role == ROLE_CANCEL;
}

/* Lowers the guard apart, once, to see what it does. */
static bool guard_acts(struct chart *chart, const struct uml_transition *transition,
                       const struct action_code *code)
{
    struct builder *builder = chart->builder;
    void *known = NULL;
    if (code == NULL || g_hash_table_lookup_extended(chart->acting, code, NULL, &known))
        return known != NULL;
    struct node *at = builder->at;
    unsigned first = builder->built->len;
    bool acts = false;
    builder->at = build_label(builder, NULL);
    guard_value(chart, transition, code);
    builder->at = at;
    for (unsigned i = first; i < builder->built->len; i++)
        acts |= is_effect(builder->built->pdata[i]);
    g_hash_table_insert(chart->acting, (void *)code, acts ? chart : NULL);
    return acts;
}

bool guards_act(struct chart *chart, const struct candidate *candidate)
{
    GPtrArray *ahead = only_way(chart, candidate->transition);
    if (candidate->trigger != NULL && guard_acts(chart, candidate->transition, candidate->trigger->guard))
        return true;
    UML_EACH (const struct uml_transition, transition, ahead) {
        if (guard_acts(chart, transition, transition->guard))
            return true;
        UML_EACH (struct uml_transition, way, transition->target->outgoing)
            if (is_decided_beforehand(chart, transition->target) && !g_ptr_array_find(ahead, way, NULL))
                g_ptr_array_add(ahead, way);
    }
    return false;
}

static void add_guard(struct chart *chart, struct conjunction *conjunction,
                      const struct uml_transition *transition, const struct action_code *code)
{
    if (code == NULL)
        return;
    begin_conjunct(chart, conjunction);
    /* UML does not say when, or whether, a guard is evaluated. */
    if (chart->runtime == UML_RUNTIME_PLAIN && guard_acts(chart, transition, code)) {
        struct origin *origin = chart->builder->like.origin;
        if (code == transition->guard)
            chart->builder->like.origin = chart->transitions[transition->index].guard;
        chart->builder->like.span = code->span;
        build_refusal(chart->builder,
                      "a guard changes an attribute or sends a signal, which UML forbids; a comparison is "
                      "written `==`");
        chart->builder->like.origin = origin;
    }
    conjunction->value = guard_value(chart, transition, code);
}

/* In UML 2.5 the transitions into a join are one step, for which all their states must be active. */
static void add_joined(struct chart *chart, struct conjunction *conjunction, const struct uml_vertex *join,
                       const struct uml_transition *transition)
{
    struct term *at_once = term_not(chart->pool, joins_stepwise(chart, join));
    if (term_is(at_once, false))
        return;
    struct conditional joined = begin_conditional(chart, conjunction, at_once);
    const struct uml_vertex *host = anchor_of(transition);
    find_host(chart, host, &host);
    UML_EACH (const struct uml_transition, segment, join->incoming) {
        if (segment == transition || segment->source->kind > UML_FINAL)
            continue;
        begin_conjunct(chart, &joined.inner);
        joined.inner.value = both(chart, is_active_at(chart, segment->source, host),
                                  is_completion(chart, segment) ? is_finished(chart, segment->source)
                                                                : term_boolean(chart->pool, true));
        if (segment->triggers->len > 0 && transition->triggers->len == 0)
            joined.inner.value = term_boolean(chart->pool, false);
        add_guard(chart, &joined.inner, segment, segment->guard);
    }
    end_conditional(chart, &joined);
}

static bool may_go_deeper(struct chart *chart, const struct uml_vertex *vertex)
{
    if (notes_of(chart, vertex)->is_on_path || chart->depth > UML_MAXIMUM_NESTING * 4) {
        chart->builder->like.span = vertex->span;
        build_refusal(chart->builder, "%s lies on a cycle of junctions, or too long a chain of them",
                      (char *)pool_keep(chart->pool, uml_vertex_describe(vertex)));
        return false;
    }
    return builder_has_room(chart->builder);
}

/* Whether a way leads on from the vertex, or from a fork every way. */
static struct term *leads_on(struct chart *chart, const struct uml_vertex *vertex, const GPtrArray *ways)
{
    struct conjunction all = {.value = term_boolean(chart->pool, true)};
    if (!may_go_deeper(chart, vertex))
        return all.value;
    notes_of(chart, vertex)->is_on_path = true;
    chart->depth++;
    if (ways->len == 1 || is_fork(chart, vertex)) {
        UML_EACH (const struct uml_transition, way, ways) {
            begin_conjunct(chart, &all);
            all.value = is_enabled(chart, &(struct candidate){way, NULL}, NULL);
        }
    } else {
        g_autoptr(GArray) candidates = candidates_of(ways);
        all.value = mark_enabled(chart, candidates, false);
    }
    chart->depth--;
    notes_of(chart, vertex)->is_on_path = false;
    return end_conjunction(chart, &all);
}

static const struct uml_transition *default_way(const struct uml_region *region)
{
    return region->initial != NULL && region->initial->outgoing->len == 1
               ? region->initial->outgoing->pdata[0]
               : NULL;
}

/* Whether entering the region by default comes to a junction before any choice. */
static bool hides_junction(const struct uml_region *region)
{
    const struct uml_transition *way = default_way(region);
    if (way == NULL || way->target->region != region)
        return false;
    UML_EACH (const struct uml_region, inner, way->target->regions)
        if (hides_junction(inner))
            return true;
    return way->target->kind == UML_JUNCTION;
}

struct variable *default_is_decided(struct chart *chart, const struct uml_vertex *initial)
{
    if (chart->runtime != UML_RUNTIME_PLAIN || initial->parent == NULL || !hides_junction(initial->region))
        return NULL;
    return builder_named_flag(chart->builder, pool_format(chart->pool, "decided %u", initial->index),
                              SORT_BOOLEAN);
}

void forget_defaults(struct chart *chart)
{
    UML_EACH (const struct uml_region, region, chart->machine->all_regions) {
        struct variable *flag = region->initial != NULL ? default_is_decided(chart, region->initial) : NULL;
        if (flag != NULL)
            build_set(chart->builder, flag, false);
    }
}

/* PSSM also looks beforehand at the junctions after the initial points of the regions that are entered. */
static void add_defaults(struct chart *chart, struct conjunction *conjunction,
                         const struct uml_transition *transition)
{
    const struct uml_vertex *target = transition->target, *scope = scope_of(chart, transition);
    if (target->kind == UML_ENTRY_POINT && target->outgoing->len == 0)
        target = target->parent;
    if (target == NULL || is_point(target) || transition->source->kind == UML_FORK ||
        uml_vertex_contains(target, transition->source))
        return;
    for (const struct uml_vertex *state = target; state != NULL && state != scope; state = state->parent)
        UML_EACH (const struct uml_region, region, state->regions) {
            if (region == region_within(state, target) || !hides_junction(region) ||
                notes_of(chart, region->initial)->is_on_path)
                continue;
            struct conditional ahead = begin_conditional(chart, conjunction, follows_reference(chart));
            ahead.inner.value = leads_on(chart, region->initial, region->initial->outgoing);
            build_assign(chart->builder, default_is_decided(chart, region->initial), ahead.inner.value);
            end_conditional(chart, &ahead);
        }
}

struct term *is_enabled(struct chart *chart, const struct candidate *candidate, struct variable *held)
{
    const struct uml_transition *transition = candidate->transition;
    const struct uml_vertex *target = transition->target;
    struct conjunction conjunction = {.value = term_boolean(chart->pool, true)};
    if (anchor_of(transition) != NULL &&
        (is_joining(chart, transition) || transition->source->kind == UML_JOIN))
        add_joined(chart, &conjunction, is_joining(chart, transition) ? target : transition->source,
                   transition);
    if (candidate->trigger != NULL)
        add_guard(chart, &conjunction, transition, candidate->trigger->guard);
    add_guard(chart, &conjunction, transition, transition->guard);
    if (held != NULL) {
        begin_conjunct(chart, &conjunction);
        build_set(chart->builder, held, true);
    }
    if (transition->kind == UML_INTERNAL)
        return end_conjunction(chart, &conjunction);
    if (chart->runtime == UML_RUNTIME_PLAIN)
        add_defaults(chart, &conjunction, transition);
    const GPtrArray *ways = is_decided_beforehand(chart, target) ? continuations_of(chart, target) : NULL;
    if (ways != NULL && ways->len > 0) {
        begin_conjunct(chart, &conjunction);
        conjunction.value = either(chart, leads_on(chart, target, ways), goes_alone(chart, transition));
    }
    return end_conjunction(chart, &conjunction);
}

/* A guard as a subject and a test of it, such as "n" and "< 3"; the test of a bare condition is "". */
struct test {
    char *subject, *relation, *bound;
};

static const char TEST[] =
    "^\\s*(?:return\\b)?\\s*(?<open>\\()?\\s*(?<not>!|not\\s)?\\s*(?<subject>(?&operand))\\s*"
    "(?:(?<relation>[<>=!]=|[<>])\\s*(?<bound>-?(?&operand)))?\\s*(?(<open>)\\))\\s*;?\\s*(?://.*\\s*)*$"
    "(?(DEFINE)(?<operand>\\*?(?:\\.(?:isValid|empty|size)\\(\\)|[\\w.]|::|->|\\[\\w+\\])++))";

/* False unless the guard is so simple that evaluating it twice in an instant gives the same. */
static bool read_test(struct chart *chart, const GRegex *pattern, const struct action_code *guard,
                      struct test *test)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (guard == NULL || !g_regex_match(pattern, guard->text, 0, &match))
        return false;
    char *parts[4];
    const char *const names[] = {"subject", "relation", "bound", "not"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        parts[i] = pool_keep(chart->pool, g_match_info_fetch_named(match, names[i]));
        parts[i] = parts[i] != NULL ? parts[i] : "";
    }
    bool is_negated = *parts[3] != '\0';
    *test = (struct test){parts[0], is_negated ? "!" : parts[1], parts[2]};
    if (chart->runtime == UML_RUNTIME_PLAIN && g_ascii_strcasecmp(test->subject, "no") == 0)
        *test = (struct test){"yes", "!", ""};
    else if (chart->runtime == UML_RUNTIME_PLAIN && g_ascii_strcasecmp(test->subject, "yes") == 0)
        test->subject = "yes";
    return !is_negated || *parts[1] == '\0';
}

static bool are_opposite(const struct test *one, const struct test *other)
{
    static const char *const pairs[][2] = {{"", "!"}, {"==", "!="}, {"<", ">="}, {">", "<="}};
    if (strcmp(one->subject, other->subject) != 0 || strcmp(one->bound, other->bound) != 0)
        return false;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(pairs); i++)
        if (strcmp(one->relation, pairs[i / 2][i % 2]) == 0 &&
            strcmp(other->relation, pairs[i / 2][1 - i % 2]) == 0)
            return true;
    return false;
}

static const struct uml_transition *find_complement(struct chart *chart, const GPtrArray *ways)
{
    /* With a third guard between them, that one could change what they test. */
    if (ways->len != 2)
        return NULL;
    g_autoptr(GRegex) pattern = g_regex_new(TEST, 0, 0, NULL);
    const struct uml_transition *first = ways->pdata[0], *second = ways->pdata[1];
    struct test one, other;
    return read_test(chart, pattern, first->guard, &one) &&
                   read_test(chart, pattern, second->guard, &other) && are_opposite(&one, &other)
               ? second
               : NULL;
}

static bool orders_reals(const struct term *term)
{
    return term != NULL && (term_orders_reals(term) || orders_reals(term->left) || orders_reals(term->right));
}

void take_complement(struct chart *chart, const GPtrArray *ways)
{
    struct builder *builder = chart->builder;
    const struct uml_transition *way = find_complement(chart, ways);
    if (way == NULL || is_decided_beforehand(chart, way->target))
        return;
    struct node *at = builder->at;
    unsigned first = builder->built->len;
    builder->at = build_label(builder, NULL);
    guard_value(chart, way, way->guard);
    builder->at = at;
    bool is_real = false;
    for (unsigned i = first; i < builder->built->len; i++)
        is_real |= orders_reals(((const struct node *)builder->built->pdata[i])->term);
    struct node *neither = build_if(builder, is_real ? term_unknown(chart->pool, SORT_BOOLEAN, IS_A_NUMBER)
                                                     : term_boolean(chart->pool, true));
    take_transition(chart, way, NULL);
    builder->at = neither;
}
