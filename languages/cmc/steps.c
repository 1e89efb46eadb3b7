/* `*s` is `s | *s`. Before looking for steps, each replication gets a copy beside it, and a second one if two
 * copies could talk to each other. A step keeps only the copies that take part in it. */
#include "languages/cmc/steps.h"

#include "languages/cmc/effect.h"

/* The active leaves of a state, those of its copies included. */
struct survey {
    struct cows_space *space;
    struct cows_part *root;
    GPtrArray *leaves;
    cows_visitor *visit;
    void *context;
};

/* A bit for each kind of activity that is active in the service. */
static unsigned active_kinds(const struct cows_token *head)
{
    unsigned kinds = 0;
    FOR_UNITS (unit, head)
        kinds |= unit->kind >= COWS_REPLICATION ? active_kinds(unit) : 1U << unit->kind;
    return kinds;
}

static void gather(struct survey *survey, struct cows_part *parent);

static void add_copies(struct survey *survey, struct cows_part *parent, const struct cows_token *replication)
{
    unsigned both = 1U << COWS_INVOKE | 1U << COWS_CHOICE;
    int copies = (active_kinds(replication) & both) == both ? 2 : 1;
    for (int i = 0; i < copies; i++) {
        struct cows_part *copy = cows_add(survey->space, parent, PART_COPY);
        copy->is_second_copy = i > 0;
        cows_activate(survey->space, copy, replication);
        gather(survey, copy);
    }
}

/* Of equal leaves side by side, one is enough. New copies come before the parts that are still to be seen. */
static void gather(struct survey *survey, struct cows_part *parent)
{
    for (struct cows_part *part = parent->first; part != NULL; part = part->next) {
        if (part->kind != PART_LEAF) {
            gather(survey, part);
            continue;
        }
        if (part->next != NULL && cows_same_leaf(part->next, part->tokens))
            continue;
        if (part->tokens->kind == COWS_REPLICATION) {
            add_copies(survey, parent, part->tokens);
            continue;
        }
        if (part->tokens->kind == COWS_INVOKE && part->shape == NUMBERING_NONE)
            part->tokens = cows_evaluate(survey->space, part->tokens);
        for (struct cows_part *scope = parent; part->tokens->kind == COWS_KILL && scope != NULL;
             scope = scope->parent)
            scope->is_dying |= scope->kind == PART_SCOPE && cows_same(scope->label, part->tokens[1]);
        g_ptr_array_add(survey->leaves, part);
    }
}

static struct survey survey_of(struct cows_space *space, uint32_t state, GPtrArray *leaves)
{
    struct survey survey = {.space = space, .root = cows_fetch(space, state), .leaves = leaves};
    gather(&survey, survey.root);
    return survey;
}

static bool is_halted(const struct cows_part *part)
{
    while (part != NULL && !part->is_dying)
        part = part->parent;
    return part != NULL;
}

static bool is_in_second_copy(const struct cows_part *part)
{
    while (part != NULL && !part->is_second_copy)
        part = part->parent;
    return part != NULL;
}

static bool has_variable(const struct cows_token *invoke)
{
    for (uint32_t i = 0; i < invoke->number; i++)
        if (invoke[i].kind == COWS_VARIABLE)
            return true;
    return false;
}

static bool is_evaluated(const struct cows_token *invoke)
{
    return invoke->number == (uint32_t)COWS_ARGUMENTS + invoke->detail;
}

/* NULL for a variable. */
static const struct datum *datum_of(struct cows_effect *effect, struct cows_token token)
{
    struct labels *labels = effect->space->program->labels;
    token = cows_settle(effect, token);
    if (token.kind == COWS_INTEGER)
        return datum_integer(labels, (int32_t)token.number);
    if (token.kind != COWS_PRIVATE)
        return token.kind == COWS_NAME ? datum_numbered(labels, token.detail) : NULL;
    g_autofree char *name =
        g_strdup_printf("%s#%u", datum_numbered(labels, token.detail)->name, token.number);
    return datum_name(labels, name);
}

/* Of an invoke or a receive. */
static struct happening happening_of(struct cows_effect *effect, const struct cows_token *activity)
{
    const struct datum **arguments = POOL_TAKE(&effect->space->pool, const struct datum *, activity->detail);
    struct happening happening = {.arguments = arguments, .count = activity->detail};
    happening.target = datum_of(effect, activity[COWS_PARTNER]);
    happening.name = datum_of(effect, activity[COWS_OPERATION]);
    for (uint32_t i = 0; i < activity->detail; i++)
        arguments[i] = datum_of(effect, activity[COWS_ARGUMENTS + i]);
    return happening;
}

static event_id event_of(struct cows_effect *effect, const struct cows_token *invoke)
{
    const struct cows_program *program = effect->space->program;
    struct happening happening = happening_of(effect, invoke);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    rules_apply(program->action_rules, &happening, found);
    if (!program->has_rules)
        g_ptr_array_add(found, (void *)datum_label(program->labels, happening.name, happening.arguments,
                                                   happening.count));
    return labels_event(program->labels, (const struct datum *const *)found->pdata, found->len);
}

static bool take(const struct survey *survey, const struct cows_part *actor, const struct cows_part *choice,
                 const struct cows_token *receive)
{
    struct cows_space *space = survey->space;
    struct pool_mark mark = space->pool.top;
    struct cows_effect effect = {space, survey->root, actor, choice, receive, NULL};
    struct cows_token *activity =
        pool_copy(&space->pool, actor->tokens, actor->tokens->number * sizeof *activity);
    for (uint32_t i = 0; i < activity->number; i++)
        activity[i] = cows_settle(&effect, activity[i]);
    struct cows_step step = {.activity = activity,
                             .event = receive == NULL ? EVENT_TAU : event_of(&effect, activity)};
    step.target = cows_apply(&effect);
    bool goes_on = step.target != NUMBERING_NONE && budget_is_open(space->pool.budget) &&
                   survey->visit(survey->context, &step);
    space->pool.top = mark;
    return goes_on;
}

enum { NO_MATCH = INT32_MAX };

/* How many variables of the receive would get a value. */
static int match(const struct cows_token *invoke, const struct cows_token *receive)
{
    if (invoke->detail != receive->detail)
        return NO_MATCH;
    int variables = 0;
    for (uint32_t i = COWS_PARTNER; i < invoke->number; i++)
        if (receive[i].kind == COWS_VARIABLE)
            variables++;
        else if (!cows_same(invoke[i], receive[i]))
            return NO_MATCH;
    return variables;
}

/* A receive that waits for a kill cannot take the message, but may still be the best match. */
static bool communicate(const struct survey *survey, const struct cows_part *invoke)
{
    int best = NO_MATCH;
    for (int takes = 0; takes <= (best != NO_MATCH); takes++)
        for (uint32_t i = 0; i < survey->leaves->len; i++) {
            const struct cows_part *choice = survey->leaves->pdata[i];
            if (choice->tokens->kind != COWS_CHOICE)
                continue;
            FOR_UNITS (receive, choice->tokens) {
                int variables = match(invoke->tokens, receive);
                best = MIN(best, variables);
                if (takes && variables == best && !is_halted(choice) &&
                    !take(survey, invoke, choice, receive))
                    return false;
            }
        }
    return true;
}

/* In an invoke without variables, the last sum that is left has values as its operands. */
static void report_sum(const struct cows_program *program, const struct cows_token *invoke,
                       struct diagnostics *diagnostics)
{
    const struct cows_token *sum = cows_after(invoke) - 1;
    while (sum->kind != COWS_SUM)
        sum--;
    struct span span = {program->source, sum->detail, sum->detail + 1};
    if (sum[1].kind == COWS_INTEGER && sum[2].kind == COWS_INTEGER)
        diagnostic_hint(diagnostics_error(diagnostics, span, "%d + %d does not fit in 32 bits",
                                          (int32_t)sum[1].number, (int32_t)sum[2].number),
                        "keep the values smaller");
    else
        diagnostic_hint(
            diagnostics_error(
                diagnostics, span, "`+` is given the name '%s'",
                datum_numbered(program->labels, sum[sum[1].kind == COWS_INTEGER ? 2 : 1].detail)->name),
            "only integers can be added");
}

bool cows_each_step(struct cows_space *space, uint32_t state, struct diagnostics *diagnostics,
                    cows_visitor *visit, void *context)
{
    struct pool_mark mark = space->pool.top;
    g_autoptr(GPtrArray) leaves = g_ptr_array_new();
    struct survey survey = survey_of(space, state, leaves);
    survey.visit = visit;
    survey.context = context;
    bool goes_on = true;
    for (uint32_t i = 0; i < leaves->len && goes_on; i++) {
        const struct cows_part *leaf = leaves->pdata[i];
        if (leaf->tokens->kind == COWS_CHOICE || is_in_second_copy(leaf))
            continue;
        if (leaf->tokens->kind == COWS_KILL) {
            goes_on = take(&survey, leaf, NULL, NULL);
        } else if (!has_variable(leaf->tokens) && !is_halted(leaf)) {
            if (!is_evaluated(leaf->tokens) && diagnostics != NULL)
                report_sum(space->program, leaf->tokens, diagnostics);
            goes_on = is_evaluated(leaf->tokens) && communicate(&survey, leaf);
        }
    }
    space->pool.top = mark;
    return goes_on;
}

static void label_activity(const struct survey *survey, const struct cows_token *activity, GPtrArray *found)
{
    struct cows_effect effect = {.space = survey->space, .source = survey->root};
    struct happening happening = happening_of(&effect, activity);
    happening.direction = activity->kind == COWS_INVOKE ? '!' : '?';
    rules_apply(survey->space->program->state_rules, &happening, found);
}

event_id cows_state_labels(struct cows_space *space, uint32_t state)
{
    struct pool_mark mark = space->pool.top;
    g_autoptr(GPtrArray) leaves = g_ptr_array_new();
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    struct survey survey = survey_of(space, state, leaves);
    for (uint32_t i = 0; i < leaves->len; i++) {
        const struct cows_token *tokens = ((const struct cows_part *)leaves->pdata[i])->tokens;
        if (tokens->kind == COWS_INVOKE && !has_variable(tokens) && is_evaluated(tokens))
            label_activity(&survey, tokens, found);
        if (tokens->kind == COWS_CHOICE)
            FOR_UNITS (receive, tokens)
                label_activity(&survey, receive, found);
    }
    space->pool.top = mark;
    return labels_event(space->program->labels, (const struct datum *const *)found->pdata, found->len);
}

uint32_t cows_initial(struct cows_space *space)
{
    struct pool_mark mark = space->pool.top;
    struct cows_part *start = cows_add(space, NULL, PART_BLOCK);
    cows_activate(space, start, (const struct cows_token *)space->program->tokens->data);
    uint32_t state = cows_apply(&(struct cows_effect){.space = space, .source = start});
    space->pool.top = mark;
    return state;
}
