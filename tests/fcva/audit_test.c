/* On random systems, the audit finds nothing wrong with an honest report, and no forged argument makes it
 * confirm a claim that fails. */
#include <ftw.h>
#include <stdio.h>

#include "cctl2cspt/requirements.h"
#include "fcva/audit/audit.h"
#include "fcva/output/fields.h"
#include "fcva/report/report.h"
#include "fcva/report/stored.h"
#include "fcva/verify/verify.h"
#include "tests/support/random_system.h"
#include "tests/support/suite.h"

enum { USUAL_SYSTEMS = 25, FORGERIES = 3 };

/* Calls the first failed local refinement a pass, as a fault in the engine would. Returns 1 if there is one.
 */
static size_t count_refutations(guint32 seed, const struct model *model, const json_t *honest,
                                const char *specifications, struct budget *budget)
{
    g_autoptr(json_t) answer = json_deep_copy(honest);
    FOR_ITEMS (obligation, answer, "obligations") {
        if (!field_is(obligation, "verdict", "fail") || !field_is(obligation, "kind", "traces") ||
            field_count(obligation, "components") != 1)
            continue;
        json_object_set_new(obligation, "verdict", json_string("pass"));
        struct diagnostics *diagnostics = diagnostics_new();
        struct certificates *certificates =
            certificates_make(model, answer, specifications, budget, diagnostics);
        EXPECT(certificates == NULL && diagnostics_error_count(diagnostics) == 1,
               "seed %u: a wrong pass would be published", seed);
        certificates_free(certificates);
        diagnostics_free(diagnostics);
        return 1;
    }
    return 0;
}

/* Writes the report into `folder`, and reads it back. */
static json_t *report_on(guint32 seed, const char *folder, struct budget *budget, size_t *refuted)
{
    g_autoptr(GString) text = g_string_new(NULL), requirements = g_string_new(NULL),
                       generated = g_string_new(NULL);
    random_system(seed, text, requirements);
    struct diagnostics *diagnostics = diagnostics_new();
    struct model model = {.path = "random.cspt"};
    model.script = script_load(source_from_text(model.path, text->str),
                               &(struct script_options){.timed = true, .budget = budget}, diagnostics);
    model.requirements = requirements_parse(source_from_text("random.cctl", requirements->str), diagnostics);
    struct verify_options options = {
        .search = {budget, .threads = 1, .reduce = true}, .whole = seed % 4 == 0, .version = "test"};
    g_autoptr(json_t) answer = verify_model(&model, &options, generated, diagnostics);
    struct certificates *certificates =
        certificates_make(&model, answer, generated->str, budget, diagnostics);
    struct report_material material = {.model = &model,
                                       .answer = answer,
                                       .options = &(struct options){0},
                                       .specifications = generated->str,
                                       .certificates = certificates};
    json_t *report = answer != NULL && certificates != NULL && report_write(&material, folder, diagnostics)
                         ? stored_answer_read(folder, diagnostics)
                         : NULL;
    g_autofree char *messages = diagnostics_text(diagnostics);
    EXPECT(report != NULL, "seed %u: %s", seed, messages);
    certificates_free(certificates);
    *refuted += count_refutations(seed, &model, answer, generated->str, budget);
    script_free(model.script);
    requirements_free(model.requirements);
    diagnostics_free(diagnostics);
    return report;
}

/* The `field` of some of the items of the report's `list`. */
static json_t *some_of(GRand *random, const json_t *report, const char *list, const char *field, double share)
{
    json_t *chosen = json_array();
    FOR_ITEMS (item, report, list)
        if (g_rand_double(random) < share && (field_has(item, "process") || field_has(item, "component")))
            json_array_append(chosen, json_object_get(item, field));
    return chosen;
}

/* Makes the result a pass by a new obligation, over any components and assuming any claims. */
static void forge(GRand *random, json_t *report, json_t *result)
{
    const char *kind = field_is(result, "formula", "deadlock free")   ? "deadlock"
                       : field_is(result, "formula", "timelock free") ? "timelock"
                                                                      : "traces";
    json_int_t id = (json_int_t)field_count(report, "obligations");
    json_t *obligation = json_pack("{s:I, s:s, s:O, s:s, s:s, s:b, s:o, s:o}", "id", id, "kind", kind,
                                   "claim", json_object_get(result, "name"), "verdict", "pass", "by",
                                   g_rand_boolean(random) ? "waiting" : "refinement", "strict",
                                   g_str_equal(kind, "traces") && g_rand_boolean(random), "components",
                                   some_of(random, report, "components", "component", 0.6), "assuming",
                                   some_of(random, report, "results", "name", g_rand_double(random) / 3));
    field_append(report, "obligations", obligation);
    field_append(report, "certificates", json_pack("{s:I, s:s}", "obligation", id, "omitted", "forged"));
    json_object_update_new(result, json_pack("{s:s, s:n, s:{s:[I]}}", "verdict", "pass", "counterexample",
                                             "proof", "obligations", id));
}

/* Returns how many of the forged obligations were true, so that only the argument stood in the way. */
static size_t check_forgery(guint32 seed, GRand *random, const json_t *honest, const char *folder,
                            struct budget *budget)
{
    g_autoptr(json_t) report = json_deep_copy(honest);
    FOR_ITEMS (result, report, "results")
        if (field_is(result, "verdict", "fail"))
            forge(random, report, result);
    g_autoptr(json_t) audit = json_pack("{s:o}", "checks", audit_folder(folder, report, budget));
    FOR_ITEMS (result, honest, "results") {
        g_autofree char *subject = g_strdup_printf("%s: pass", field_text(result, "name"));
        if (field_is(result, "verdict", "fail"))
            EXPECT(field_is(field_find(audit, "checks", "subject", subject), "status", "broken") ||
                       field_is(field_find(audit, "checks", "subject", subject), "status", "unchecked"),
                   "seed %u: '%s' is believed", seed, subject);
    }
    size_t true_ones = 0;
    for (size_t i = field_count(honest, "obligations"); i < field_count(report, "obligations"); i++) {
        g_autofree char *subject = g_strdup_printf("obligation %zu, ", i);
        true_ones += field_is(field_find(audit, "checks", "subject", subject), "status", "holds");
    }
    return true_ones;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void test_random_reports(void)
{
    g_autofree char *folder = g_dir_make_tmp("fcva-audit-XXXXXX", NULL);
    size_t confirmed = 0, refuted = 0, true_forgeries = 0;
    for (guint32 seed = 0; seed < suite_rounds(USUAL_SYSTEMS); seed++) {
        struct budget *budget = budget_new(0, 0);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(json_t) report = report_on(seed, folder, budget, &refuted);
        g_autoptr(json_t) audit = json_pack("{s:o}", "checks", audit_folder(folder, report, budget));
        FOR_ITEMS (check, audit, "checks") {
            EXPECT(!field_is(check, "status", "broken"), "seed %u: %s (%s)", seed,
                   field_text(check, "subject"), field_text(check, "detail"));
            confirmed += field_is(check, "status", "holds") &&
                         g_str_has_suffix(field_text(check, "subject"), ": pass");
        }
        for (int i = 0; i < FORGERIES; i++)
            true_forgeries += check_forgery(seed, random, report, folder, budget);
        budget_free(budget);
    }
    EXPECT(confirmed > USUAL_SYSTEMS && true_forgeries > USUAL_SYSTEMS,
           "%zu passes were confirmed, and %zu forged obligations were true", confirmed, true_forgeries);
    EXPECT(refuted > USUAL_SYSTEMS / 5, "only %zu wrong passes were tried", refuted);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

SUITE(TEST(test_random_reports))
