#include "fcva/replicas/replicas.h"

#include "cctl2cspt/identity_uses.h"
#include "cspt/syntax/program.h"
#include "fcva/output/describe.h"
#include "fcva/output/wording.h"
#include "fcva/replicas/instance.h"

/* What is not proved is tried on this many of the smallest sizes, as many of those with all named identities,
 * and the first where the abstraction breaks it, each within this much memory. */
enum { CONCRETE_SIZES = 3, CONCRETE_BYTES = 1 << 30 };

struct study {
    struct model *model;
    const char *constant;
    const struct verify_options *options;
    struct identities *identities;
    struct identity_facts facts;
    int64_t smallest, largest; /* the sizes that stand for all */
    uint64_t suspect;          /* bit i: the size `smallest + i` is to be tried concretely */
    json_t *answer;
    GHashTable *lines; /* the result of each line of the requirements, by where it starts */
    char *obstacle, *time_problem;
};

static json_t *line_of(const struct study *study, const struct claim *claim)
{
    return g_hash_table_lookup(study->lines, GUINT_TO_POINTER(claim->span.start));
}

/* Takes `reason`. A result with none is, in the end, a pass. */
static void doubt(json_t *result, char *reason)
{
    if (!field_has(result, "reason"))
        json_object_set_new(result, "reason", text_value(reason));
    g_free(reason);
}

static void add_lines(struct study *study, const struct claims *claims)
{
    for (const struct claim *claim = claims->items; claim < claims->items + claims->count; claim++) {
        if (line_of(study, claim) != NULL)
            continue;
        bool assumed = claim->role == CLAIM_ASSUME && claim->owner == OWNER_SYSTEM;
        json_t *result =
            json_pack("{s:o, s:s, s:s, s:s*, s:s, s:s*, s:o, s:s}", "name",
                      text_value_take(g_strndup(claim->name, strcspn(claim->name, "("))), "kind",
                      claim_role_name(claim->role), "owner", "system", "text", claim->description, "formula",
                      claim->written, "expansion", claim->expansion, "place", describe_place(claim->span),
                      "verdict", assumed ? "assumed" : "unknown");
        field_append(study->answer, "results", result);
        g_hash_table_insert(study->lines, GUINT_TO_POINTER(claim->span.start), result);
        if (assumed && study->time_problem == NULL)
            study->time_problem =
                g_strdup("the rule that shows it does not cover assumptions about the environment");
        if (claim->kind != CLAIM_FORMULA && claim->kind != CLAIM_TIMELOCK_FREE)
            doubt(result, g_strdup("leaving replicas out keeps only what finite traces decide"));
    }
}

static void check_claims(struct study *study, const struct instance *instance, int64_t size)
{
    for (const struct claim *claim = instance->claims->items;
         claim < instance->claims->items + instance->claims->count; claim++) {
        json_t *result = line_of(study, claim);
        if (result == NULL || claim->kind != CLAIM_FORMULA || field_has(result, "reason") ||
            field_is(result, "verdict", "assumed"))
            continue;
        struct abstract_result checked = instance_check_safety(instance, claim->formula);
        json_object_set_new(
            result, "states",
            json_integer(field_number(result, "states") + (json_int_t)checked.reached.states));
        json_object_set_new(
            result, "transitions",
            json_integer(field_number(result, "transitions") + (json_int_t)checked.reached.transitions));
        if (!checked.holds) {
            doubt(result,
                  g_strdup_printf("%s, with %s = %" G_GINT64_FORMAT, checked.problem, study->constant, size));
            study->suspect |= UINT64_C(1) << (size - study->smallest);
        }
        g_free(checked.problem);
    }
}

static void check_abstractly(struct study *study, int64_t size)
{
    const struct identity_facts *facts = &study->facts;
    struct instance instance = {
        .identities = study->identities,
        .first = facts->first,
        .all = (UINT64_C(1) << (size + facts->last_offset - facts->first + 1)) - 1,
        .search = &study->options->search,
    };
    for (size_t i = 0; i < facts->named->len; i++)
        instance.named |= UINT64_C(1) << (g_array_index(facts->named, int64_t, i) - facts->first);
    if (instance_open(&instance, study->model, study->constant, size, instance.search->budget)) {
        add_lines(study, instance.claims);
        check_claims(study, &instance, size);
        g_autofree char *problem = study->time_problem == NULL ? instance_check_time(&instance) : NULL;
        if (problem != NULL)
            study->time_problem =
                g_strdup_printf("%s, with %s = %" G_GINT64_FORMAT, problem, study->constant, size);
    } else {
        g_autofree char *problem = instance_problem(&instance, instance.search->budget);
        study->obstacle = g_strdup_printf("%s, with %s = %" G_GINT64_FORMAT, problem, study->constant, size);
    }
    instance_close(&instance);
}

static void adopt_failure(const struct study *study, json_t *result, const json_t *concrete, int64_t size)
{
    json_object_del(result, "reason");
    static const char *const keys[] = {"verdict", "method", "states", "transitions", "counterexample"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_set(result, keys[i], json_object_get(concrete, keys[i]));
    json_object_set_new(result, "size", json_integer(size));
    field_append(result, "notes",
                 json_sprintf("%s fails with %s = %" G_GINT64_FORMAT ".", field_text(concrete, "name"),
                              study->constant, size));
}

static bool has_open_result(const json_t *answer)
{
    FOR_ITEMS (result, answer, "results")
        if (field_is(result, "verdict", "unknown") && !field_is(result, "kind", "query"))
            return true;
    return false;
}

static void check_concretely(struct study *study, int64_t size)
{
    struct verify_options options = *study->options;
    options.search.budget = budget_share(options.search.budget, CONCRETE_BYTES, 0);
    options.search.cluster = NULL;
    struct instance instance = {0};
    g_autoptr(json_t) verified =
        instance_open(&instance, study->model, study->constant, size, options.search.budget)
            ? verify_model(&instance.model, &options, NULL, instance.diagnostics)
            : NULL;
    FOR_ITEMS (result, study->answer, "results")
        FOR_ITEMS (concrete, verified, "results")
            if (field_is(result, "verdict", "unknown") && field_is(concrete, "verdict", "fail") &&
                json_equal(json_object_get(result, "place"), json_object_get(concrete, "place")) &&
                g_str_has_prefix(field_text(concrete, "name"), field_text(result, "name")))
                adopt_failure(study, result, concrete, size);
    instance_close(&instance);
    budget_free(options.search.budget);
}

static void analyse(struct study *study)
{
    if (study->model->requirements != NULL)
        requirements_use_identities(study->model->requirements, study->model->script, study->identities);
    const struct identity_facts *facts = &study->facts;
    study->facts = identities_conclude(study->identities);
    /* So far, the smallest size has every named identity, and at least two identities. */
    int64_t last = facts->first + 1;
    if (facts->named->len > 0)
        last = MAX(last, g_array_index(facts->named, int64_t, facts->named->len - 1));
    study->smallest = facts->obstacle != NULL ? 2 : last - facts->last_offset;
    study->largest =
        MAX(study->smallest, facts->first + facts->named->len + facts->threshold - 1 - facts->last_offset);
    if (facts->obstacle != NULL) {
        g_autoptr(json_t) place = describe_place(facts->obstacle_place);
        g_autofree char *where = wording_place(place);
        study->obstacle = g_strdup_printf("%s (%s)", facts->obstacle, where);
    } else if (study->largest + facts->last_offset - facts->first >= MOST_IDENTITIES) {
        study->obstacle =
            g_strdup_printf("it would take more than %d identities to stand for any number", MOST_IDENTITIES);
    }
}

/* Whether the model and its requirements make sense at a size that lacks some named identity. */
static bool size_exists(const struct study *study, int64_t size)
{
    struct instance instance = {.search = &study->options->search};
    bool opened = instance_open(&instance, study->model, study->constant, size, instance.search->budget);
    g_free(opened ? instance_check_time(&instance) : NULL);
    bool exists = opened && diagnostics_error_count(instance.diagnostics) == 0;
    instance_close(&instance);
    return exists;
}

static void add_condition(struct study *study, const char *name, json_t *holds, const char *detail)
{
    field_append(study->answer, "side_conditions",
                 json_pack("{s:s, s:o, s:o}", "name", name, "holds", holds, "detail", text_value(detail)));
}

static void conclude(struct study *study)
{
    if (study->obstacle != NULL && study->time_problem == NULL)
        study->time_problem = g_strdup("it was not examined");
    add_condition(study, "identities-interchangeable", json_boolean(study->obstacle == NULL),
                  study->obstacle != NULL ? study->obstacle
                                          : "Identities are only compared for equality, and each component "
                                            "holds a bounded number of them.");
    add_condition(study, "timelock-free", study->time_problem == NULL ? json_true() : json_null(),
                  study->time_problem != NULL
                      ? study->time_problem
                      : "Each family can meet its deadlines alone, or with families that are always ready.");
    FOR_ITEMS (result, study->answer, "results") {
        if (field_is(result, "verdict", "assumed"))
            continue;
        if (study->obstacle != NULL)
            json_object_set_new(
                result, "reason",
                json_sprintf("a few replicas cannot stand for any number: %s", study->obstacle));
        if (study->time_problem != NULL)
            doubt(result, g_strdup_printf("freedom from timelock is not shown for every %s: %s",
                                          study->constant, study->time_problem));
        if (field_has(result, "reason"))
            continue;
        g_autofree char *text =
            g_strdup_printf("Checked for %s = %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
                            " with one process in place of the replicas that it does not name; "
                            "more replicas add no behaviour.",
                            study->constant, study->smallest, study->largest);
        json_object_update_new(
            result, json_pack("{s:s, s:s, s:{s:s, s:s, s:[s, s]}, s:[o]}", "verdict", "pass", "method",
                              "any-number", "proof", "rule", "any-number", "text", text, "side_conditions",
                              "identities-interchangeable", "timelock-free", "notes",
                              json_sprintf("Holds for every %s from %" G_GINT64_FORMAT " on.",
                                           study->constant, study->smallest)));
    }
}

static bool start_results(struct study *study, struct diagnostics *diagnostics)
{
    struct claims *claims = claims_bind(study->model->requirements, study->model->script, NULL, diagnostics);
    if (claims != NULL)
        add_lines(study, claims);
    claims_free(claims);
    return claims != NULL;
}

static void study_sizes(struct study *study)
{
    analyse(study);
    int64_t with_two = study->facts.first + 1 - study->facts.last_offset;
    uint64_t first_sizes = (1U << CONCRETE_SIZES) - 1;
    for (study->suspect = first_sizes;
         study->obstacle == NULL && study->smallest > with_two && size_exists(study, study->smallest - 1);
         study->smallest--)
        study->suspect <<= 1;
    study->suspect |= first_sizes;
    for (int64_t size = study->smallest; size <= study->largest && study->obstacle == NULL; size++)
        check_abstractly(study, size);
    conclude(study);
    /* The abstract process does more than real replicas would, so only a concrete run counts as a failure. */
    for (uint64_t left = study->suspect; left != 0 && has_open_result(study->answer); left &= left - 1)
        check_concretely(study, study->smallest + __builtin_ctzll(left));
    json_object_set_new(study->answer, "composable", json_boolean(study->obstacle == NULL));
    json_object_set_new(
        study->answer, "any",
        json_pack("{s:s, s:I}", "constant", study->constant, "from", (json_int_t)study->smallest));
}

json_t *replicas_verify(struct model *model, const char *constant, const struct verify_options *options,
                        struct diagnostics *diagnostics)
{
    if (model->import != NULL || model->requirements == NULL || !script_is_timed(model->script)) {
        diagnostic_hint(
            diagnostics_error(diagnostics, NO_SPAN, "--any needs a .cspt model and its requirements"),
            "fcva verify MODEL.cspt REQS.cctl --any N");
        return NULL;
    }
    struct program *program = script_program(model->script);
    const struct symbol *size = program_find(program, constant);
    struct study study = {.model = model,
                          .constant = constant,
                          .options = options,
                          .answer = json_pack("{s:[]}", "results"),
                          .lines = g_hash_table_new(NULL, NULL)};
    if (size == NULL || size->declaration == NULL || size->declaration->kind != NODE_BINDING) {
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "--any: '%s' is not a constant of '%s'",
                                          constant, model->path),
                        "name the constant that counts the replicas");
    } else if (start_results(&study, diagnostics)) {
        study.identities = identities_new(program, size);
        study_sizes(&study);
        identities_free(study.identities);
    }
    if (!field_has(study.answer, "any"))
        g_clear_pointer(&study.answer, json_decref);
    g_hash_table_unref(study.lines);
    g_free(study.obstacle);
    g_free(study.time_problem);
    return study.answer;
}
