/* What only the release that wrote a report can make again: the import, the translation of the requirements,
 * and the views of report.json. This release tries all the same. If it wrote the report, a difference is a
 * fault of the report; if another did, the difference says nothing. */
#include "cctl2cspt/monitor.h"
#include "cctl2cspt/translate.h"
#include "fcva/audit/audit.h"
#include "fcva/audit/auditor.h"
#include "fcva/audit/formulas.h"
#include "fcva/audit/lemmas.h"
#include "fcva/output/describe.h"
#include "fcva/report/argument.h"
#include "fcva/report/assumptions.h"
#include "fcva/report/junit.h"
#include "fcva/report/page/page.h"
#include "fcva/report/stored.h"
#include "fcva/traceability/matrix.h"
#include "fcva/version.h"

/* What is claimed if there are no requirements. Only an imported model has the last. */
static const struct claim default_claims[] = {
    {.role = CLAIM_REQUIRE, .kind = CLAIM_DEADLOCK_FREE, .name = "Deadlock", .written = "deadlock free"},
    {.role = CLAIM_REQUIRE, .kind = CLAIM_TIMELOCK_FREE, .name = "Timelock", .written = "timelock free"},
    {.role = CLAIM_REQUIRE,
     .name = "Bounds",
     .written = "no queue overflows and no variable leaves its range"},
};

/* The inputs, as this release reads them. */
struct remake {
    const struct model *model;
    const struct architecture *architecture;
    struct event_set *events; /* of all components */
    GString *specifications;
    struct diagnostics *diagnostics;
};

enum status_of_check audit_worth_of_difference(const struct auditor *auditor)
{
    return g_str_equal(stored_release(auditor->report), FCVA_VERSION) ? CHECK_BROKEN : CHECK_UNCHECKED;
}

void audit_note_difference(struct auditor *auditor, const char *subject, const char *problem)
{
    if (audit_worth_of_difference(auditor) == CHECK_BROKEN)
        audit_note(auditor, CHECK_BROKEN, subject, "%s", problem);
    else
        audit_note(auditor, CHECK_UNCHECKED, subject,
                   "only fcva %s, which wrote the report, can make it again",
                   stored_release(auditor->report));
}

static void note_remade(struct auditor *auditor, const char *subject, bool same, const char *origin)
{
    g_autofree char *text =
        g_strdup_printf("it is %swhat this release makes of %s", same ? "" : "not ", origin);
    if (same)
        audit_note(auditor, CHECK_HOLDS, subject, "%s", text);
    else
        audit_note_difference(auditor, subject, text);
}

static void compare_text(struct auditor *auditor, const char *path, const char *expected, const char *origin)
{
    size_t length = 0;
    g_autofree char *text = audit_read(auditor, path, &length);
    note_remade(auditor, path, text != NULL && length == strlen(expected) && strcmp(text, expected) == 0,
                origin);
}

static void audit_matrix(struct auditor *auditor)
{
    const json_t *stored = json_object_get(auditor->report, "traceability");
    g_autofree char *path = audit_input_path(auditor, "list");
    if (stored == NULL && path == NULL)
        return;
    struct diagnostics *diagnostics = diagnostics_new();
    g_autoptr(requirement_list) list = path == NULL ? NULL : list_read(path, diagnostics);
    g_autoptr(json_t) matrix = list == NULL ? NULL : matrix_build(list, auditor->report);
    json_object_set(matrix, "file",
                    json_object_get(field_find(auditor->report, "inputs", "role", "list"), "path"));
    note_remade(auditor, "traceability", json_equal(matrix, stored), "the list and the results");
    diagnostics_free(diagnostics);
}

void audit_views(struct auditor *auditor)
{
    g_autofree char *junit = junit_text(auditor->report);
    g_autoptr(json_t) argument = argument_build(auditor->report);
    g_autofree char *yaml = argument_yaml(argument);
    compare_text(auditor, "junit.xml", junit, "report.json");
    compare_text(auditor, "argument.gsn.yaml", yaml, "report.json");
    size_t length = 0;
    g_autofree char *page = audit_read(auditor, "report.html", &length);
    note_remade(auditor, "report.html",
                page != NULL && length == strlen(page) && page_shows(page, auditor->report), "report.json");
    g_autoptr(json_t) assumptions = assumptions_list(auditor->report);
    note_remade(auditor, "assumptions",
                json_equal(assumptions, json_object_get(auditor->report, "assumptions")),
                "the results and the model");
    audit_matrix(auditor);
}

void audit_lemmas(struct auditor *auditor, const struct basis *basis)
{
    const json_t *stored = json_object_get(auditor->report, "inferred");
    g_autoptr(json_t) inferred = json_deep_copy(stored);
    g_autofree char *text = lemmas_translate(basis, inferred);
    compare_text(auditor, LEMMAS_PATH, text, "their formulas");
    if (!json_equal(inferred, stored))
        audit_note_difference(auditor, "inferred", "a lemma does not name its own monitors");
}

static bool has_text(const json_t *object, const char *field, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);
    return strcmp(field_text(object, field), valid) == 0;
}

static bool has_events(const struct model *model, const json_t *described, const char *field,
                       const struct event_set *events)
{
    g_autoptr(json_t) expected = describe_events(model, events);
    return json_equal(expected, json_object_get(described, field));
}

static bool components_match(const json_t *report, const struct remake *remake)
{
    const struct architecture *architecture = remake->architecture;
    bool same = field_count(report, "components") == architecture->component_count;
    for (size_t i = 0; same && i < architecture->component_count; i++) {
        const struct component *component = &architecture->components[i];
        const json_t *described = field_item(report, "components", i);
        g_autofree char *name = model_component_name(remake->model, component->name.full);
        same = has_text(described, "component", component->name.full) && has_text(described, "name", name) &&
               has_events(remake->model, described, "inputs", component->inputs) &&
               has_events(remake->model, described, "outputs", component->outputs) &&
               has_events(remake->model, described, "labels", component->labels);
    }
    return same;
}

/* Of a report whose components match. */
static bool subsystems_match(const json_t *report, const struct architecture *architecture)
{
    bool same = field_count(report, "subsystems") == architecture->subsystem_count;
    for (size_t i = 0; same && i < architecture->subsystem_count; i++) {
        const struct subsystem *subsystem = &architecture->subsystems[i];
        const json_t *described = field_item(report, "subsystems", i);
        same = has_text(described, "name", subsystem->name.full) &&
               field_count(described, "members") == subsystem->member_count;
        for (size_t k = 0; same && k < subsystem->member_count; k++)
            same = field_is(field_item(report, "components", subsystem->members[k]), "name",
                            text_of(field_item(described, "members", k)));
    }
    return same;
}

/* The unit of time, the queue sizes and the like are what the page's reader goes by. */
static bool import_matches(const json_t *report, const struct import *import)
{
    const json_t *described = json_object_get(report, "model");
    if (import == NULL)
        return described == NULL;
    g_autoptr(json_t) expected = json_deep_copy(import_description(import));
    json_object_del(expected, "files");
    return json_equal(expected, described);
}

static struct event_set *alphabet_of(const struct remake *remake, const struct claim *claim)
{
    if (claim->owner == OWNER_COMPONENT) {
        const struct event_set *own = remake->architecture->components[claim->owner_index].alphabet;
        return event_set_new(own->items, own->count);
    }
    g_autofree struct event_set *named = formula_events(claim->formula);
    return event_set_intersection(formula_sees_other_events(claim->formula) ? remake->events : named,
                                  remake->events);
}

/* Translates the claim's formula, adds the text to the remake, and compares what the result says about it. */
static bool process_matches(const struct remake *remake, const struct claim *claim, const json_t *process)
{
    enum fragment fragment = claim->formula == NULL ? FRAGMENT_NONE : formula_fragment(claim->formula, NULL);
    if (fragment == FRAGMENT_NONE)
        return process == NULL;
    struct script *script = remake->model->script;
    g_autofree struct event_set *alphabet = alphabet_of(remake, claim);
    struct translation *made = translate_formula(script, claim->formula, alphabet, claim->name);
    if (made == NULL)
        return false;
    g_string_append_printf(remake->specifications, "%s\n", made->text);
    bool same = script_extend(script, source_from_text("specification", made->text), remake->diagnostics) &&
                has_text(process, "specification", made->specification) &&
                has_text(process, "monitor", made->monitor) && has_text(process, "lenient", made->lenient) &&
                field_has(process, "exact") == (fragment == FRAGMENT_EXACT) &&
                field_has(process, "broken_at_start") == made->broken_at_start &&
                field_has(process, "sees_others") == formula_sees_other_events(claim->formula) &&
                (claim->owner == OWNER_COMPONENT ||
                 has_events(&(struct model){.script = script}, process, "alphabet", alphabet));
    translation_free(made);
    return same;
}

static bool result_matches(const struct remake *remake, const struct claim *claim, const json_t *result)
{
    const struct architecture *architecture = remake->architecture;
    g_autofree char *owner =
        claim->owner == OWNER_COMPONENT
            ? model_component_name(remake->model, architecture->components[claim->owner_index].name.full)
            : g_strdup(claim->owner == OWNER_SYSTEM ? "system"
                                                    : architecture->subsystems[claim->owner_index].name.full);
    const json_t *universal = json_object_get(result, "universal");
    return process_matches(remake, claim, json_object_get(result, "process")) &&
           has_text(result, "name", claim->name) && has_text(result, "kind", claim_role_name(claim->role)) &&
           has_text(result, "owner", owner) && has_text(result, "formula", claim->written) &&
           has_text(result, "text", claim->description) &&
           (claim->formula == NULL ? universal == NULL
                                   : json_equal(universal, json_boolean(claim->formula->universal))) &&
           (claim->owner != OWNER_COMPONENT ||
            formula_atom_outside(claim->formula, architecture->components[claim->owner_index].alphabet,
                                 &(event_id){0}) == NULL);
}

static void compare_claims(struct auditor *auditor, const struct remake *remake, const struct claims *claims)
{
    const struct claim *items = claims->count > 0 ? claims->items : default_claims;
    size_t count =
        claims->count > 0 ? claims->count : G_N_ELEMENTS(default_claims) - (remake->model->import == NULL);
    for (size_t i = 0; i < count; i++) {
        if (!result_matches(remake, &items[i], field_item(auditor->report, "results", i))) {
            audit_note_difference(auditor, items[i].name,
                                  "the report does not state it as the requirements do");
            return;
        }
    }
    note_remade(auditor, "claims", field_count(auditor->report, "results") == count, "the requirements");
    compare_text(auditor, SPECIFICATIONS_PATH, remake->specifications->str, "the requirements");
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(listed, (void *)&items[i]);
    g_autoptr(json_t) formulas = formulas_describe(remake->model->script, listed);
    g_autoptr(json_t) stored = audit_read_json(auditor, FORMULAS_PATH);
    /* Those of the lemmas come after the others, and no input says what they are. */
    static const char *const lists[] = {"claims", "formulas"};
    for (size_t i = 0; field_has(auditor->report, "inferred") && i < G_N_ELEMENTS(lists); i++)
        for (size_t size = field_count(stored, lists[i]); size > field_count(formulas, lists[i]);)
            json_array_remove(json_object_get(stored, lists[i]), --size);
    if (stored != NULL || audit_worth_of_difference(auditor) == CHECK_BROKEN)
        note_remade(auditor, FORMULAS_PATH, json_equal(formulas, stored), "the requirements");
}

/* False if the model's components or the claims cannot be evaluated. */
static bool compare_model(struct auditor *auditor, const struct model *model, struct diagnostics *diagnostics)
{
    const struct architecture *architecture = script_architecture(model->script, diagnostics);
    struct claims *claims = architecture == NULL ? NULL
                                                 : claims_bind(model->requirements, model->script,
                                                               model_vocabulary(model), diagnostics);
    if (claims == NULL)
        return false;
    struct scope system = scope_of_system(&(struct basis){.architecture = architecture});
    struct remake remake = {model, architecture, scope_events(&system), g_string_new(NULL), diagnostics};
    if (model->import != NULL) {
        audit_sources(auditor, model, audit_worth_of_difference(auditor));
        compare_text(auditor, MODEL_IMPORTED_PATH, import_text(model->import), "the model");
    }
    if (!import_matches(auditor->report, model->import))
        audit_note_difference(auditor, "model", "the report does not describe it as the import does");
    note_remade(auditor, "components",
                components_match(auditor->report, &remake) && subsystems_match(auditor->report, architecture),
                "the model");
    compare_claims(auditor, &remake, claims);
    scope_clear(&system);
    g_free(remake.events);
    g_string_free(remake.specifications, TRUE);
    claims_free(claims);
    return true;
}

static const char *option_text(const json_t *options, const char *name)
{
    return json_string_value(json_object_get(options, name));
}

/* The copies of headers keep their places among the inputs, so each is in one of these folders. */
static GPtrArray *folders_of_inputs(const struct auditor *auditor)
{
    GPtrArray *folders = g_ptr_array_new_null_terminated(0, g_free, TRUE);
    FOR_ITEMS (input, auditor->report, "inputs") {
        char *path =
            field_is(input, "role", "referenced") ? audit_path(auditor, field_text(input, "path")) : NULL;
        for (char *end;
             path != NULL && (end = strrchr(path, '/')) != NULL && end > path + strlen(auditor->folder);) {
            *end = '\0';
            g_ptr_array_add(folders, g_strdup(path));
        }
        g_free(path);
    }
    return folders;
}

/* In billionths. `verify` may have gone on to a shorter tick than an import chooses. */
static int64_t grid_of(const json_t *model)
{
    const json_t *tick = json_object_get(model, "tick");
    double units = json_number_value(json_object_get(tick, "units"));
    return units > 0 && units < 1 ? (int64_t)(units * DURATION_OF_BARE_ONE + 0.5)
                                  : field_number(tick, "nanoseconds");
}

void audit_origin(struct auditor *auditor, const char *const *settings, struct budget *budget)
{
    const json_t *options = json_object_get(auditor->report, "options");
    g_autoptr(GPtrArray) folders = folders_of_inputs(auditor);
    struct import_options importing = {
        .top = option_text(options, "top"),
        .queue = option_text(options, "queue"),
        .latency = option_text(options, "latency"),
        .scheduler = option_text(options, "scheduler"),
        .timers = option_text(options, "timers"),
        .tick = option_text(options, "tick"),
        .grid = field_has(options, "tick") ? 0 : grid_of(json_object_get(auditor->report, "model")),
        .include_folders = field_has(options, "include") ? (const char *const *)folders->pdata : NULL,
        .budget = budget};
    g_autofree char *model_path = audit_input_path(auditor, "model"),
                    *requirements_path = audit_input_path(auditor, "requirements");
    struct diagnostics *diagnostics = diagnostics_new();
    struct source *source = model_path == NULL || requirements_path == NULL
                                ? NULL
                                : source_read(requirements_path, NO_SPAN, diagnostics);
    struct requirements *requirements = source == NULL ? NULL : requirements_parse(source, diagnostics);
    if (requirements != NULL)
        requirements_allow_bare_atoms(requirements);
    struct model *model = model_path == NULL || diagnostics_error_count(diagnostics) > 0
                              ? NULL
                              : model_load(model_path, requirements, &importing, settings, diagnostics);
    if ((model == NULL || !compare_model(auditor, model, diagnostics)) && budget_is_open(budget))
        audit_note_difference(auditor, "inputs", "they cannot be loaded; 'fcva verify' on them says why");
    if (field_has(auditor->report, "model"))
        audit_note(auditor, CHECK_UNCHECKED, "the import",
                   "no other code than fcva's has repeated it; read " MODEL_IMPORTED_PATH);
    if (requirements_path != NULL)
        audit_note(auditor, CHECK_UNCHECKED, "the translation of the requirements",
                   "no other code than fcva's has repeated it; read " SPECIFICATIONS_PATH);
    model_free(model);
    diagnostics_free(diagnostics);
}
