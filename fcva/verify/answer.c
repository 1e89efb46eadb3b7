#include "fcva/verify/answer.h"

#include "cctl2cspt/decide.h"
#include "fcva/output/cause.h"
#include "fcva/output/describe.h"
#include "fcva/output/fields.h"
#include "fcva/verify/remedies.h"

enum { MOST_LISTED_NAMES = 4 };

struct writer {
    const struct model *model;
    const struct system *system;
    const struct verification *verification;
};

/* An item is a name, or has one. */
static void remove_named(json_t *items, const char *name)
{
    for (size_t i = json_array_size(items); i-- > 0;) {
        const json_t *item = json_array_get(items, i);
        if (g_strcmp0(json_string_value(json_is_string(item) ? item : json_object_get(item, "name")), name) ==
            0)
            json_array_remove(items, i);
    }
}

static void omit_process(json_t *described, const char *name)
{
    remove_named(json_object_get(described, "initial_parts"), name);
    remove_named(json_object_get(described, "parts"), name);
    FOR_ITEMS (step, described, "steps") {
        remove_named(json_object_get(step, "by"), name);
        remove_named(json_object_get(step, "moves"), name);
    }
}

static void name_movers(const struct writer *writer, json_t *described, const struct run *run)
{
    size_t index = 0;
    FOR_ITEMS (step, described, "steps") {
        if (g_array_index(run->steps->run, struct run_step, index).event == EVENT_TAU &&
            !field_has(step, "by"))
            field_append(
                step, "by",
                text_value(
                    writer->verification->element_names->pdata[g_array_index(run->movers, uint32_t, index)]));
        index += MAX(1, field_number(step, "repeat"));
    }
}

static void append_texts(json_t *object, const char *key, const GPtrArray *texts)
{
    for (guint i = 0; texts != NULL && i < texts->len; i++)
        field_append(object, key, text_value(texts->pdata[i]));
}

static void set_run(const struct writer *writer, json_t *object, const char *key, const struct run *run)
{
    if (run == NULL)
        return;
    json_t *described = describe_counterexample(writer->model, run->steps, run->terms);
    for (guint i = 0; i < run->monitors->len; i++)
        omit_process(described, run->monitors->pdata[i]);
    if (run->movers != NULL)
        name_movers(writer, described, run);
    append_texts(described, "explanation", run->explanation);
    json_object_set_new(object, key, described);
}

static json_t *describe_proof(const struct proof *proof)
{
    static const struct {
        const char *name, *text;
    } rules[] = {
        [RULE_NONE] = {"none", "Nothing has been shown."},
        [RULE_ASSUMED] = {"assumed", "It is about the environment, and is trusted."},
        [RULE_COUNTEREXAMPLE] = {"counterexample", "A run of the assembled system shows the failure."},
        [RULE_PROJECTION] = {"projection",
                             "It holds of the component alone, and so on every run of the system."},
        [RULE_ASSUME_GUARANTEE] = {"assume-guarantee",
                                   "It holds of the component under assumptions that hold in the system."},
        [RULE_CIRCULAR] = {"circular",
                           "The component keeps to it for one step longer than its assumptions hold, "
                           "and those follow from guarantees; so by induction neither is ever broken."},
        [RULE_CONTRACTS] = {"contracts",
                            "Every trace that breaks it breaks a claim that is proved or assumed."},
        [RULE_TIMELOCK_GROUPS] =
            {"groups", "Time can go on in each group of connected components, and so in all together."},
        [RULE_DEADLOCK_GROUPS] = {"groups",
                                  "The components named can always go on, and the others do not stop time."},
        [RULE_REDUCED_SYSTEM] = {"system", "The components that matter were minimised and composed."},
        [RULE_WHOLE_SYSTEM] = {"system", "The product of all components was explored."},
    };
    json_t *described = json_pack("{s:s, s:s, s:[], s:[], s:[]}", "rule", rules[proof->rule].name, "text",
                                  rules[proof->rule].text, "obligations", "claims", "side_conditions");
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (guint i = 0; proof->obligations != NULL && i < proof->obligations->len; i++) {
        const struct obligation *obligation = proof->obligations->pdata[i];
        field_append(described, "obligations", json_integer((json_int_t)obligation->id));
        for (guint k = 0; k < obligation->assuming->len; k++)
            if (g_hash_table_add(named, obligation->assuming->pdata[k]))
                field_append(described, "claims",
                             text_value(((const struct claim *)obligation->assuming->pdata[k])->name));
    }
    if (proof->needs_timelock_free)
        field_append(described, "side_conditions", json_string("timelock-free"));
    if (proof->needs_bounds)
        field_append(described, "side_conditions", json_string("bounds-respected"));
    if (proof->about_traces)
        json_object_set_new(described, "traces", json_true());
    return described;
}

static const struct {
    const char *name;
    const char *before, *after; /* the claim's name; without `after`, that is left out */
} goal_kinds[] = {
    [GOAL_TRACES] = {"traces", "T(", ") [T= "},
    [GOAL_FAILURES] = {"failures", "T(", ") [F= "},
    [GOAL_BOUNDS] = {"bounds", "no bound is exceeded in ", NULL},
    [GOAL_TIMELOCK] = {"timelock", "no timelock in ", NULL},
    [GOAL_DEADLOCK] = {"deadlock", "no deadlock in ", NULL},
    [GOAL_FORMULA] = {"formula", "", " holds of "},
    [GOAL_DELAY] = {"delay", "", " measured on "},
};

static char *obligation_text(const struct writer *writer, const struct obligation *obligation)
{
    GString *text = g_string_new(goal_kinds[obligation->kind].before);
    if (goal_kinds[obligation->kind].after != NULL)
        g_string_append_printf(text, "%s%s", obligation->claim->name, goal_kinds[obligation->kind].after);
    guint count = obligation->components->len;
    if (count == 0)
        g_string_append(text, "any process");
    if (count > MOST_LISTED_NAMES)
        g_string_append_printf(text, "%u components", count);
    for (guint i = 0; count <= MOST_LISTED_NAMES && i < count; i++)
        g_string_append_printf(
            text, "%s%s", i == 0 ? "" : " || ",
            writer->system->components[g_array_index(obligation->components, size_t, i)].name);
    count = obligation->assuming->len;
    if (count > 0)
        g_string_append(text, obligation->strict ? ", until a step after it leaves " : ", within ");
    if (count > MOST_LISTED_NAMES)
        g_string_append_printf(text, "%u claims", count);
    for (guint i = 0; count <= MOST_LISTED_NAMES && i < count; i++)
        g_string_append_printf(text, "%s%s", i == 0 ? "" : " || ",
                               ((const struct claim *)obligation->assuming->pdata[i])->name);
    return g_string_free(text, FALSE);
}

static json_t *describe_obligation(const struct writer *writer, const struct obligation *obligation);

/* An obligation that is part of another, or of a lemma. */
static json_t *describe_check(const struct writer *writer, const struct obligation *step)
{
    json_t *described = describe_obligation(writer, step);
    json_object_del(described, "id");
    json_object_del(described, "reused");
    return described;
}

static json_t *describe_lemma(const struct writer *writer, const struct lemma *lemma)
{
    bool is_listed = lemma->claim.name != NULL;
    return json_pack("{s:o*, s:o, s:o, s:o*}", "name", is_listed ? text_value(lemma->claim.name) : NULL,
                     "text", text_value(lemma->claim.description), "formula",
                     text_value(lemma->claim.written), "proof",
                     is_listed ? describe_check(writer, lemma->proof) : NULL);
}

static json_t *describe_obligation(const struct writer *writer, const struct obligation *obligation)
{
    static const char *const techniques[] = {[BY_REFINEMENT] = "refinement",
                                             [BY_DIRECT_CHECK] = "direct",
                                             [BY_SEARCH] = "search",
                                             [BY_REDUCTION] = "reduction",
                                             [BY_RECEPTIVENESS] = "receptiveness",
                                             [BY_WAITING] = "waiting",
                                             [BY_CONJUNCTION] = "conjunction",
                                             [BY_SYMMETRY] = "symmetry",
                                             [BY_ZONES] = "zones",
                                             [BY_INFERENCE] = "inference",
                                             [BY_CHAIN] = "chain"};
    const struct check_summary *check = &obligation->check;
    json_t *described = json_pack(
        "{s:s, s:[], s:[], s:o*, s:s, s:s, s:I, s:I, s:b, s:o*, s:o*, s:I, s:o}", "kind",
        goal_kinds[obligation->kind].name, "components", "assuming", "claim",
        obligation->claim != NULL ? text_value(obligation->claim->name) : NULL, "verdict",
        verdict_name(check->verdict), "by", techniques[check->by], "states", (json_int_t)check->states,
        "transitions", (json_int_t)check->transitions, "reused", obligation->reused, "strict",
        obligation->local || obligation->strict ? json_boolean(obligation->strict) : NULL, "same_as",
        obligation->same_as != NULL ? text_value(obligation->same_as->name) : NULL, "id",
        (json_int_t)obligation->id, "text", text_value_take(obligation_text(writer, obligation)));
    if (check->abstraction > 0)
        json_object_set_new(described, "zones_kept_apart", json_integer((json_int_t)check->abstraction));
    for (guint i = 0; i < obligation->components->len; i++)
        field_append(described, "components",
                     text_value(writer->system->architecture
                                    ->components[g_array_index(obligation->components, size_t, i)]
                                    .name.full));
    for (guint i = 0; i < obligation->assuming->len; i++)
        field_append(described, "assuming",
                     text_value(((const struct claim *)obligation->assuming->pdata[i])->name));
    for (size_t i = 0; obligation->events != NULL && i < obligation->events->count; i++)
        field_append(described, "events",
                     text_value(script_event_name(writer->system->script, obligation->events->items[i])));
    for (guint i = 0; obligation->steps != NULL && i < obligation->steps->len; i++)
        field_append(described, "steps", describe_check(writer, obligation->steps->pdata[i]));
    return described;
}

static json_t *describe_specification(const struct writer *writer, const struct result *result)
{
    const struct specification *specification = &result->specification;
    const struct translation *translation = specification->translation;
    json_t *process =
        json_pack("{s:s, s:s, s:s, s:b, s:b, s:b}", "specification", translation->specification, "monitor",
                  translation->monitor, "lenient", translation->lenient, "exact", specification->exact,
                  "broken_at_start", translation->broken_at_start, "sees_others", specification->sees_others);
    if (result->claim->owner != OWNER_COMPONENT)
        json_object_set_new(
            process, "alphabet",
            describe_events(&(struct model){.script = writer->system->script}, specification->alphabet));
    return process;
}

static json_t *describe_claim(const struct writer *writer, const struct claim *claim)
{
    const char *owner = claim->owner == OWNER_SYSTEM ? "system"
                        : claim->owner == OWNER_SUBSYSTEM
                            ? writer->system->architecture->subsystems[claim->owner_index].name.full
                            : writer->system->components[claim->owner_index].name;
    json_t *described = json_pack("{s:o, s:s, s:o, s:o, s:o}", "name", text_value(claim->name), "kind",
                                  claim_role_name(claim->role), "owner", text_value(owner), "formula",
                                  text_value(claim->written), "place", describe_place(claim->span));
    if (claim->description != NULL)
        json_object_set_new(described, "text", text_value(claim->description));
    if (claim->expansion != NULL)
        json_object_set_new(described, "expansion", text_value(claim->expansion));
    if (claim->formula != NULL)
        json_object_set_new(described, "universal", json_boolean(claim->formula->universal));
    return described;
}

/* Marks the steps that have nothing to do with the instances whose events the claim mentions. */
static void mark_steps_aside(const struct writer *writer, const struct claim *claim, json_t *run)
{
    const struct architecture *architecture = writer->system->architecture;
    if (writer->model->import == NULL || run == NULL)
        return;
    g_autoptr(json_t) instances = json_object();
    const struct formula *formulas[] = {claim->formula, claim->from, claim->to};
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++) {
        g_autofree struct event_set *events = formulas[i] != NULL ? formula_events(formulas[i]) : NULL;
        for (size_t k = 0; events != NULL && k < architecture->component_count; k++) {
            g_autofree struct event_set *own =
                event_set_intersection(events, architecture->components[k].alphabet);
            if (own->count > 0)
                json_object_set_new(instances, writer->system->components[k].name, json_true());
        }
    }
    cause_mark(run, instances);
}

static void describe_verdict(const struct writer *writer, const struct result *result, json_t *described)
{
    static const char *const methods[] = {[METHOD_COMPOSITIONAL] = "compositional",
                                          [METHOD_REDUCED] = "reduced-system",
                                          [METHOD_WHOLE] = "whole-system"};
    json_object_update_new(
        described, json_pack("{s:s, s:s, s:I, s:I, s:b}", "verdict", verdict_name(result->verdict), "method",
                             methods[result->method], "states", (json_int_t)result->states, "transitions",
                             (json_int_t)result->transitions, "reused", result->reused));
    if (result->reason != NULL)
        json_object_set_new(described, "reason", text_value(result->reason));
    if (result->is_too_large) {
        g_autofree char *growth = remedy_for_growth(writer->model, writer->system, writer->verification);
        json_object_set_new(described, "reason",
                            text_value_take(g_strdup_printf("%s. %s", result->reason, growth)));
    }
    if (result->before_fault)
        json_object_set_new(described, "before_fault", json_true());
    const char *key = result->verdict == VERDICT_FAIL ? "counterexample" : "witness";
    set_run(writer, described, key, result->run);
    mark_steps_aside(writer, result->claim, json_object_get(described, key));
    if (result->vacuity != VACUITY_NOT_ASKED)
        json_object_set_new(described, "vacuous",
                            result->vacuity == VACUITY_UNKNOWN
                                ? json_null()
                                : json_boolean(result->vacuity == VACUITY_VACUOUS));
    if (!result->has_delay)
        return;
    bool infinite = result->delay == DELAY_INFINITE;
    json_object_set_new(described, "value",
                        infinite ? json_string("inf") : json_integer((json_int_t)result->delay));
    json_object_set_new(described, "value_text",
                        infinite ? json_string("inf")
                                 : text_value_take(model_time_text(writer->model, (int64_t)result->delay)));
}

static json_t *describe_result(const struct writer *writer, const struct result *result)
{
    json_t *described = describe_claim(writer, result->claim);
    if (result->specification.alphabet != NULL)
        json_object_set_new(described, "process", describe_specification(writer, result));
    if (result->has_local)
        json_object_set_new(described, "local", json_string(verdict_name(result->local)));
    set_run(writer, described, "local_counterexample", result->local_run);
    if (result->has_local_failures)
        json_object_set_new(described, "local_failures", json_string(verdict_name(result->local_failures)));
    set_run(writer, described, "stuck_counterexample", result->stuck_run);
    if (result->proof.rule == RULE_ASSUMED)
        json_object_set_new(described, "verdict", json_string("assumed"));
    else if (!result->is_alone)
        describe_verdict(writer, result, described);
    else if (result->reason != NULL)
        json_object_set_new(described, "reason", text_value(result->reason));
    if (!result->is_alone)
        json_object_set_new(described, "proof", describe_proof(&result->proof));
    append_texts(described, "notes", result->notes);
    for (guint i = 0; result->suggestions != NULL && i < result->suggestions->len; i++)
        field_append(described, "suggested", describe_lemma(writer, result->suggestions->pdata[i]));
    return described;
}

static json_t *describe_condition(const struct writer *writer, const struct side_condition *condition)
{
    json_t *described = json_pack(
        "{s:s, s:o, s:o, s:o*}", "name", condition->name, "holds",
        condition->holds == VERDICT_UNKNOWN ? json_null() : json_boolean(condition->holds == VERDICT_PASS),
        "detail", text_value(condition->detail), "proof",
        condition->proof.rule != RULE_NONE ? describe_proof(&condition->proof) : NULL);
    set_run(writer, described, "counterexample", condition->run);
    mark_steps_aside(writer, &(struct claim){0}, json_object_get(described, "counterexample"));
    return described;
}

static json_t *describe_finding(const struct writer *writer, const struct probe_finding *finding)
{
    static const char *const kinds[] = {[FINDING_DROPPED_MESSAGE] = "dropped-message",
                                        [FINDING_UNREACHABLE_STATE] = "unreachable-state",
                                        [FINDING_DEAD_TRANSITION] = "dead-transition",
                                        [FINDING_STUCK] = "stuck",
                                        [FINDING_INCOMPLETE] = "incomplete"};
    json_t *described =
        json_pack("{s:s, s:s*, s:s*, s:o}", "kind", kinds[finding->kind], "instance", finding->instance,
                  "element", finding->element, "message", text_value(finding->message));
    set_run(writer, described, "counterexample", finding->run);
    if (finding->run != NULL && finding->instance != NULL) {
        g_autoptr(json_t) instances = json_pack("{s:b}", finding->instance, true);
        cause_mark(json_object_get(described, "counterexample"), instances);
    }
    return described;
}

static void describe_architecture(const struct writer *writer, json_t *answer)
{
    const struct architecture *architecture = writer->system->architecture;
    for (size_t i = 0; i < architecture->component_count; i++) {
        const struct component *component = &architecture->components[i];
        field_append(answer, "components",
                     json_pack("{s:o, s:o, s:o, s:o, s:o}", "name",
                               text_value(writer->system->components[i].name), "component",
                               text_value(component->name.full), "inputs",
                               describe_events(writer->model, component->inputs), "outputs",
                               describe_events(writer->model, component->outputs), "labels",
                               describe_events(writer->model, component->labels)));
    }
    for (size_t i = 0; i < architecture->subsystem_count; i++) {
        const struct subsystem *subsystem = &architecture->subsystems[i];
        json_t *described = json_pack("{s:o, s:[]}", "name", text_value(subsystem->name.full), "members");
        for (size_t k = 0; k < subsystem->member_count; k++)
            field_append(described, "members",
                         text_value(writer->system->components[subsystem->members[k]].name));
        field_append(answer, "subsystems", described);
    }
}

json_t *answer_of_verification(const struct model *model, const struct system *system,
                               const struct verification *verification)
{
    struct writer writer = {model, system, verification};
    json_t *answer = json_pack("{s:[], s:b, s:[], s:[], s:[], s:[], s:[]}", "results", "composable",
                               verification->composable, "side_conditions", "components", "subsystems",
                               "obligations", "findings");
    for (size_t i = 0; i < verification->result_count; i++)
        if (!verification->results[i].is_unasked)
            field_append(answer, "results", describe_result(&writer, &verification->results[i]));
    for (guint i = 0; i < verification->side_conditions->len; i++)
        field_append(answer, "side_conditions",
                     describe_condition(
                         &writer, &g_array_index(verification->side_conditions, struct side_condition, i)));
    for (guint i = 0; i < verification->lemmas->len; i++)
        field_append(answer, "inferred", describe_lemma(&writer, verification->lemmas->pdata[i]));
    describe_architecture(&writer, answer);
    for (guint i = 0; i < verification->obligations->len; i++)
        field_append(answer, "obligations",
                     describe_obligation(&writer, verification->obligations->pdata[i]));
    for (guint i = 0; i < verification->findings->len; i++)
        field_append(
            answer, "findings",
            describe_finding(&writer, &g_array_index(verification->findings, struct probe_finding, i)));
    remedy_rest(model, answer);
    return answer;
}
