/* On random systems, every verdict of an honest report is confirmed, and no forged argument makes the checker
 * confirm a claim that fails. */
#include <ftw.h>
#include <stdio.h>

#include "fcva/audit/audit.h"
#include "fcva/report/report.h"
#include "fcva/report/stored.h"
#include "tests/fcva/certified_run.h"
#include "tests/support/suite.h"

enum { USUAL_SYSTEMS = 60, AUDITED_EVERY = 6 };

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

/* Writes the report, reads it back, and audits it. */
static void expect_audit_agrees(guint32 seed, struct certified_run *run, json_t *answer,
                                const struct certificates *certificates, size_t confirmed)
{
    g_autofree char *folder = g_dir_make_tmp("fcva-audit-XXXXXX", NULL);
    struct report_material material = {.model = &run->model,
                                       .answer = answer,
                                       .options = &(struct options){0},
                                       .specifications = run->generated->str,
                                       .certificates = certificates};
    EXPECT(report_write(&material, folder, run->diagnostics), "seed %u: no report", seed);
    g_autoptr(json_t) report = stored_answer_read(folder, run->diagnostics);
    g_autoptr(json_t) audit = audit_folder(folder, report, run->budget);
    FOR_ITEMS (check, audit, "checks")
        EXPECT(!field_is(check, "status", "broken"), "seed %u: %s (%s)", seed, field_text(check, "subject"),
               field_text(check, "detail"));
    EXPECT(field_number(json_object_get(audit, "verdicts"), "confirmed") == (int64_t)confirmed,
           "seed %u: the audit counts otherwise than the report", seed);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* Where time can stop, a failed formula may have neither an exact specification nor a certificate. */
static bool may_be_unconfirmed(const json_t *answer, const json_t *result)
{
    return field_is(result, "verdict", "fail") &&
           !field_has(field_find(answer, "side_conditions", "name", "timelock-free"), "holds");
}

static void test_honest_reports(void)
{
    size_t all_confirmed = 0;
    for (guint32 seed = 0; seed < suite_rounds(USUAL_SYSTEMS); seed++) {
        struct certified_run run = certified_run_open(seed, seed % 7 < WAY_COUNT ? seed % 7 : WAY_USUAL);
        g_autoptr(json_t) answer = json_deep_copy(run.answer);
        g_autofree char *objection = NULL;
        struct certificates *certificates = certified_run_certify(&run, answer, &objection);
        EXPECT(certificates != NULL, "seed %u: %s", seed, objection);
        size_t confirmed = 0;
        FOR_ITEMS (result, answer, "results") {
            confirmed += field_has(result, "confirmed");
            EXPECT(!field_has(result, "not_confirmed") || may_be_unconfirmed(answer, result),
                   "seed %u: %s: %s", seed, field_text(result, "name"), field_text(result, "not_confirmed"));
        }
        if (certificates != NULL && seed % AUDITED_EVERY == 0)
            expect_audit_agrees(seed, &run, answer, certificates, confirmed);
        all_confirmed += confirmed;
        certificates_free(certificates);
        certified_run_close(&run);
    }
    EXPECT(all_confirmed > 5 * USUAL_SYSTEMS, "only %zu verdicts were confirmed", all_confirmed);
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
                       : field_has(result, "process")                 ? "traces"
                                                                      : "formula";
    json_int_t id = (json_int_t)field_count(report, "obligations");
    json_t *obligation =
        json_pack("{s:I, s:s, s:O, s:s, s:s, s:s, s:b, s:o, s:o}", "id", id, "kind", kind, "claim",
                  json_object_get(result, "name"), "verdict", "pass", "text", "forged", "by",
                  g_rand_boolean(random) ? "waiting" : "receptiveness", "strict",
                  g_str_equal(kind, "traces") && g_rand_boolean(random), "components",
                  some_of(random, report, "components", "component", 0.6), "assuming",
                  some_of(random, report, "results", "name", g_rand_double(random) / 3));
    field_append(report, "obligations", obligation);
    json_object_update_new(result, json_pack("{s:s, s:n, s:{s:[I]}}", "verdict", "pass", "counterexample",
                                             "proof", "obligations", id));
}

static void test_forged_arguments(void)
{
    size_t false_obligations = 0, false_arguments = 0;
    for (guint32 seed = 0; seed < suite_rounds(USUAL_SYSTEMS / 2); seed++) {
        struct certified_run run = certified_run_open(seed, WAY_USUAL);
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        FOR_ITEMS (honest, run.answer, "results") {
            if (!field_is(honest, "verdict", "fail") || g_rand_boolean(random))
                continue;
            g_autoptr(json_t) answer = json_deep_copy(run.answer);
            json_t *result = field_item(answer, "results", honest_index);
            forge(random, answer, result);
            g_autofree char *objection = NULL;
            certificates_free(certified_run_certify(&run, answer, &objection));
            EXPECT(!field_has(result, "confirmed"), "seed %u: %s is believed", seed,
                   field_text(result, "name"));
            false_obligations += strstr(objection, "'forged'") != NULL;
            false_arguments += strstr(objection, "does not follow") != NULL;
        }
        certified_run_close(&run);
    }
    EXPECT(false_obligations >= 5 && false_arguments >= 10, "%zu obligations and %zu arguments were refuted",
           false_obligations, false_arguments);
}

SUITE(TEST(test_honest_reports), TEST(test_forged_arguments))
