/* Names and atoms: what the file defines comes first, then the modeller's names, then the script. */
#include <string.h>

#include "cctl2cspt/bind/binder.h"

const struct entry *binder_find(const struct binder *binder, const struct entry *names, const char *name)
{
    for (; names != NULL; names = names->outer)
        if (strcmp(names->name, name) == 0)
            return names;
    return g_hash_table_lookup(binder->top_names, name);
}

static const struct entry *entry_at(const struct binder *binder, const struct entry *names,
                                    struct phrase phrase, const struct token *token)
{
    /* Next to these symbols stands a name of the model, whatever else has the same name. */
    bool qualified = (token != phrase.first && token_is_one_of(token - 1, "@ ! ? ::")) ||
                     (token + 1 != phrase.end && token_is_one_of(token + 1, "@ ! ? ::"));
    return token->kind == TOKEN_NAME && !qualified ? binder_find(binder, names, token->text) : NULL;
}

const struct value *binder_evaluate(struct binder *binder, const struct entry *names, struct phrase phrase)
{
    if (phrase.first == phrase.end) {
        diagnostics_error(binder->diagnostics, phrase.first->span, "a value is missing here");
        return NULL;
    }
    g_autoptr(GArray) bindings = g_array_new(false, false, sizeof(struct binding));
    g_autoptr(GHashTable) bound = g_hash_table_new(NULL, NULL);
    for (const struct token *token = phrase.first; token < phrase.end; token++) {
        const struct entry *entry = entry_at(binder, names, phrase, token);
        if (token->kind == TOKEN_DURATION || (entry != NULL && entry->kind == ENTRY_DURATION)) {
            diagnostics_error(binder->diagnostics, token->span,
                              "'%s' is a duration, which can only be a bound", token->text);
            return NULL;
        }
        if (entry != NULL && entry->kind == ENTRY_VALUE && g_hash_table_add(bound, (void *)entry))
            g_array_append_val(bindings, ((struct binding){entry->name, entry->value}));
    }
    return script_evaluate(binder->script, phrase_span(phrase), (const struct binding *)bindings->data,
                           bindings->len, binder->diagnostics);
}

char *binder_spell(struct binder *binder, const struct entry *names, struct phrase phrase)
{
    GString *text = g_string_new(NULL);
    for (const struct token *token = phrase.first; token < phrase.end; token++) {
        const struct entry *entry = entry_at(binder, names, phrase, token);
        g_autofree char *value = entry != NULL && entry->kind == ENTRY_VALUE
                                     ? script_show(binder->script, entry->value, binder->diagnostics)
                                     : NULL;
        if (token->spaced && token != phrase.first)
            g_string_append_c(text, ' ');
        g_string_append(text, value != NULL ? value : token->text);
    }
    return g_string_free(text, false);
}

/* `name` or `name(arguments)`. */
static bool is_call(struct phrase phrase)
{
    const struct token *next = phrase.first + 1;
    return phrase.first->kind == TOKEN_NAME &&
           (next == phrase.end || (token_is(next, "(") && token_skip(next) == phrase.end));
}

static GArray *items_of(const struct token *opening)
{
    return opening != NULL ? phrase_items(opening) : g_array_new(false, false, sizeof(struct phrase));
}

static const struct formula *bind_fluent(struct binder *binder, struct context context,
                                         const struct definition *prop, struct formula parts)
{
    context.in_modality = false;
    g_autofree struct event_set *from = bind_events(binder, context, prop->body, "'from'", NULL);
    g_autofree struct event_set *to =
        from == NULL ? NULL : bind_events(binder, context, prop->until, "'to'", NULL);
    parts.kind = FORMULA_FLUENT;
    parts.events = from;
    parts.until = to;
    parts.initially = prop->initially;
    return to == NULL ? NULL : formula_new(binder->pool, parts);
}

static const struct formula *bind_prop(struct binder *binder, struct context context,
                                       const struct entry *entry, struct phrase call)
{
    const struct definition *prop = entry->prop;
    g_autoptr(GArray) parameters = items_of(prop->parameters);
    g_autoptr(GArray) arguments = items_of(call.first + 1 == call.end ? NULL : call.first + 1);
    if (parameters->len != arguments->len) {
        diagnostic_note(diagnostics_error(binder->diagnostics, phrase_span(call),
                                          "'%s' takes %u argument%s, not %u", entry->name, parameters->len,
                                          parameters->len == 1 ? "" : "s", arguments->len),
                        prop->name->span, "it is defined here");
        return NULL;
    }
    g_autofree struct entry *entries = g_new0(struct entry, parameters->len);
    const struct entry *caller = context.names;
    context.names = entry->prop_scope == NULL ? NULL : *entry->prop_scope;
    for (guint i = 0; i < parameters->len; i++) {
        entries[i].name = g_array_index(parameters, struct phrase, i).first->text;
        entries[i].outer = context.names;
        if (!bind_constant(binder, caller, g_array_index(arguments, struct phrase, i), &entries[i]))
            return NULL;
        context.names = &entries[i];
    }
    if (prop->kind == DEFINITION_ABBREVIATION)
        return bind_formula(binder, context, prop->body);
    g_autofree char *name = binder_spell(binder, caller, call);
    return bind_fluent(binder, context, prop, (struct formula){.name = name, .span = phrase_span(call)});
}

static const struct formula *bind_variable(struct binder *binder, struct context context,
                                           const struct entry *entry, struct span span)
{
    if ((context.negations - entry->negations) % 2 != 0 || context.equivalences != entry->equivalences) {
        diagnostic_hint(
            diagnostics_error(binder->diagnostics, span,
                              "'%s' is negated inside its own fixpoint, which then has no meaning",
                              entry->name),
            "the left of -> and of C counts as a negation, and so does either side of <->");
        return NULL;
    }
    return formula_new(binder->pool, (struct formula){.kind = FORMULA_VARIABLE,
                                                      .variable = entry->variable,
                                                      .name = entry->name,
                                                      .span = span});
}

static struct event_set *evaluate_events(struct binder *binder, const char *text, struct span span)
{
    const struct value *value = script_evaluate_text(binder->script, text, binder->diagnostics);
    return value == NULL ? NULL : script_events(binder->script, value, span, binder->diagnostics);
}

static const struct formula *bind_meaning(struct binder *binder, struct meaning meaning, struct formula parts)
{
    g_autofree struct event_set *events = evaluate_events(binder, meaning.events, parts.span);
    g_autofree struct event_set *until = NULL;
    if (events == NULL || (meaning.kind == MEANING_FLUENT &&
                           (until = evaluate_events(binder, meaning.until, parts.span)) == NULL))
        return NULL;
    parts.kind = meaning.kind == MEANING_FLUENT ? FORMULA_FLUENT : FORMULA_EVENTS;
    parts.events = events;
    parts.until = until;
    parts.initially = meaning.initially;
    return formula_new(binder->pool, parts);
}

static bool refuse_modellers_name(struct binder *binder, struct phrase phrase)
{
    for (const struct token *token = phrase.first; token < phrase.end; token = token_skip(token))
        if (token_is_one_of(token, "! ? @")) {
            diagnostic_hint(diagnostics_error(binder->diagnostics, token->span,
                                              "'%s' is for the names of an imported model", token->text),
                            "write an event as channel.value, and a phase as 'prop p = from A to B'");
            return true;
        }
    return false;
}

/* Events, or a condition on constants such as `i != j`. */
static const struct formula *bind_expression(struct binder *binder, struct context context,
                                             struct phrase phrase, struct formula parts)
{
    const struct value *value =
        refuse_modellers_name(binder, phrase) ? NULL : binder_evaluate(binder, context.names, phrase);
    if (value == NULL)
        return NULL;
    struct diagnostics *problems = diagnostics_new();
    g_autofree struct event_set *events = script_events(binder->script, value, parts.span, problems);
    struct diagnostics *ignored = diagnostics_new();
    g_autofree char *shown = events == NULL ? script_show(binder->script, value, ignored) : NULL;
    bool truth = g_strcmp0(shown, "true") == 0,
         known = events != NULL || truth || g_strcmp0(shown, "false") == 0;
    if (!known)
        diagnostics_move(binder->diagnostics, problems);
    diagnostics_free(problems);
    diagnostics_free(ignored);
    if (events != NULL && events->count == 1 && events->items[0] == EVENT_TOCK && !context.in_modality) {
        diagnostic_hint(
            diagnostics_error(binder->diagnostics, parts.span, "'tock' has no position, so it never holds"),
            "speak of time with a bound, as in AF[0,3], or with AX");
        return NULL;
    }
    parts.kind = events != NULL ? FORMULA_EVENTS : truth ? FORMULA_TRUE : FORMULA_FALSE;
    parts.events = events;
    return known ? formula_new(binder->pool, parts) : NULL;
}

static const struct formula *bind_model_atom(struct binder *binder, struct context context,
                                             struct phrase phrase)
{
    g_autofree char *name = binder_spell(binder, context.names, phrase);
    struct formula parts = {.name = name, .span = phrase_span(phrase)};
    struct written_atom atom = {parts.span, name, context.instance, context.is_about_environment};
    struct meaning meaning = {MEANING_NONE};
    if (binder->vocabulary != NULL)
        meaning = binder->vocabulary->resolve(binder->vocabulary, &atom, binder->diagnostics);
    const struct formula *formula = meaning.kind == MEANING_NONE
                                        ? bind_expression(binder, context, phrase, parts)
                                    : meaning.kind == MEANING_ERROR ? NULL
                                                                    : bind_meaning(binder, meaning, parts);
    g_free(meaning.events);
    g_free(meaning.until);
    return formula;
}

static const char *near_own_name(const struct binder *binder, const struct entry *names, const char *misspelt)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, binder->top_names);
    for (void *name = NULL; g_hash_table_iter_next(&iterator, &name, NULL);)
        g_ptr_array_add(known, name);
    for (; names != NULL; names = names->outer)
        g_ptr_array_add(known, (void *)names->name);
    return diagnostics_near_name(misspelt, (const char *const *)known->pdata, known->len);
}

const struct formula *bind_atom(struct binder *binder, struct context context, struct phrase phrase)
{
    const char *name = phrase.first->text;
    const struct entry *entry = is_call(phrase) ? binder_find(binder, context.names, name) : NULL;
    if (entry != NULL && entry->kind == ENTRY_PROP)
        return bind_prop(binder, context, entry, phrase);
    if (entry != NULL && entry->kind == ENTRY_FIXPOINT && phrase.first + 1 == phrase.end)
        return bind_variable(binder, context, entry, phrase.first->span);

    /* The model knows nothing of the file's own names, so only we can suggest one of them. */
    struct diagnostics *outer = binder->diagnostics;
    binder->diagnostics = diagnostics_new();
    const struct formula *formula = bind_model_atom(binder, context, phrase);
    bool unknown =
        formula == NULL && entry == NULL && is_call(phrase) && !script_declares(binder->script, name);
    const char *near = unknown ? near_own_name(binder, context.names, name) : NULL;
    if (near != NULL)
        diagnostic_hint(diagnostics_error(outer, phrase.first->span, "unknown name '%s'", name),
                        "did you mean '%s'?", near);
    else
        diagnostics_move(outer, binder->diagnostics);
    diagnostics_free(binder->diagnostics);
    binder->diagnostics = outer;
    return formula;
}

static bool is_choice_of_events(const struct formula *formula)
{
    if (formula->kind == FORMULA_OR)
        return is_choice_of_events(formula->left) && is_choice_of_events(formula->right);
    return formula->kind == FORMULA_EVENTS || formula->kind == FORMULA_FALSE;
}

static struct event_set *events_of_choice(const struct formula *formula)
{
    if (formula->kind == FORMULA_FALSE)
        return event_set_new(NULL, 0);
    if (formula->kind == FORMULA_EVENTS)
        return event_set_new(formula->events->items, formula->events->count);
    g_autofree struct event_set *left = events_of_choice(formula->left);
    g_autofree struct event_set *right = events_of_choice(formula->right);
    return event_set_union(left, right);
}

struct event_set *binder_events_of(const struct formula *formula)
{
    return is_choice_of_events(formula) ? events_of_choice(formula) : NULL;
}

struct event_set *bind_events(struct binder *binder, struct context context, const struct cctl_node *node,
                              const char *use, char **name)
{
    const struct formula *formula = bind_formula(binder, context, node);
    struct event_set *events = formula == NULL ? NULL : binder_events_of(formula);
    if (formula != NULL && events == NULL)
        diagnostic_hint(
            diagnostics_error(binder->diagnostics, node->span, "%s needs events, not a condition", use),
            "give an event, a channel, or a set such as {a, b}");
    if (events != NULL && name != NULL) {
        g_autofree char *text = formula_text(formula);
        g_auto(GStrv) choices = g_strsplit(text, " | ", -1);
        g_autofree char *list = g_strjoinv(", ", choices);
        *name = formula->kind == FORMULA_OR ? g_strdup_printf("{%s}", list) : g_steal_pointer(&text);
    }
    return events;
}
