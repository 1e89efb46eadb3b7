#include "tests/fcva/certified_run.h"

#include "cctl2cspt/requirements.h"
#include "fcva/verify/verify.h"
#include "tests/support/random_system.h"

struct certified_run certified_run_open(guint32 seed, enum way way)
{
    g_autoptr(GString) text = g_string_new(NULL), requirements = g_string_new(NULL);
    random_system(seed, text, requirements);
    /* Low limits bring out the merging of parts and the neighbourhoods, which only large systems need. */
    static const size_t limits[] = {0, 0, 200, 48, 12};
    return certified_run_of(text->str, requirements->str, way,
                            way == WAY_WHOLE ? 0 : limits[seed % G_N_ELEMENTS(limits)]);
}

struct certified_run certified_run_of(const char *text, const char *requirements, enum way way,
                                      size_t first_limit)
{
    bool whole = way == WAY_WHOLE;
    struct certified_run run = {
        budget_new(0, 0), diagnostics_new(), {.path = "random.cspt"}, .generated = g_string_new(NULL)};
    run.model.script =
        script_load(source_from_text(run.model.path, text),
                    &(struct script_options){.timed = true, .budget = run.budget}, run.diagnostics);
    run.model.requirements =
        requirements_parse(source_from_text("random.cctl", requirements), run.diagnostics);
    struct verify_options options = {.search = {run.budget, .threads = 1, .reduce = !whole},
                                     .whole = whole,
                                     .infers = way == WAY_INFERENCE,
                                     .version = "test",
                                     .least_replicas = way == WAY_SYMMETRY,
                                     .prefers_zones = way == WAY_ZONES,
                                     .first_limit = first_limit};
    run.answer = verify_model(&run.model, &options, run.generated, run.diagnostics);
    return run;
}

void certified_run_close(struct certified_run *run)
{
    json_decref(run->answer);
    g_string_free(run->generated, TRUE);
    script_free(run->model.script);
    requirements_free(run->model.requirements);
    diagnostics_free(run->diagnostics);
    budget_free(run->budget);
}

struct certificates *certified_run_certify(const struct certified_run *run, json_t *answer, char **objection)
{
    struct diagnostics *diagnostics = diagnostics_new();
    struct certificates *certificates =
        certificates_make(&run->model, answer, run->generated->str, run->budget, diagnostics);
    *objection = diagnostics_text(diagnostics);
    diagnostics_free(diagnostics);
    return certificates;
}
