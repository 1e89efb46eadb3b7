/* On random systems, composing gives the verdicts of the whole system; and it would not if a rule were
 * weakened. With FCVA_TEST_SEED set, only that system is tried, and it is printed. */
#include <stdio.h>
#include <stdlib.h>

#include "fcva/output/fields.h"
#include "fcva/verify/verify.h"
#include "tests/support/folder.h"
#include "tests/support/random_clocks.h"
#include "tests/support/random_system.h"
#include "tests/support/suite.h"
#include "verify/verifier.h"

enum { USUAL_SYSTEMS = 300 };
static enum { SOUND, CYCLES_WEAKENED, TIMELOCK_DROPPED } rules;

/* make/composition.mk has the linker send the program's calls to these. */
void real_local_checks(struct verifier *verifier) __asm__("__real_local_check_all");
void local_checks(struct verifier *verifier) __asm__("__wrap_local_check_all");
void real_decide_timelock(struct verifier *verifier, struct inquiry *inquiry,
                          size_t limit) __asm__("__real_progress_decide_timelock");
void decide_timelock(struct verifier *verifier, struct inquiry *inquiry,
                     size_t limit) __asm__("__wrap_progress_decide_timelock");

void local_checks(struct verifier *verifier)
{
    real_local_checks(verifier);
    for (size_t i = 0; rules == CYCLES_WEAKENED && i < verifier->entry_count; i++) {
        struct local *local = &verifier->entries[i].local;
        if (local->by_traces && local->strict_obligation == NULL)
            local->strict_obligation = local->obligation;
    }
}

void decide_timelock(struct verifier *verifier, struct inquiry *inquiry, size_t limit)
{
    if (rules == TIMELOCK_DROPPED)
        inquiry->verdict = VERDICT_PASS;
    else
        real_decide_timelock(verifier, inquiry, limit);
}

struct setting {
    bool whole;
    const char *cache_folder;
    size_t memory; /* for the checks, or 0 */
    bool zones;
    bool watchdogs; /* of random_watchdogs, and not of random_system */
};

/* NULL only if the memory did not suffice. */
static json_t *verify_random(guint32 seed, struct setting setting)
{
    g_autoptr(GString) text = g_string_new(NULL), requirements = g_string_new(NULL);
    bool whole = setting.whole;
    (setting.watchdogs ? random_watchdogs : random_system)(seed, text, requirements);
    if (whole && g_getenv("FCVA_TEST_SEED") != NULL)
        printf("\n%s\n%s", text->str, requirements->str);
    struct budget *budget = budget_new(0, 0), *allowance = budget_new(setting.memory, 0);
    struct diagnostics *diagnostics = diagnostics_new();
    struct model model = {.path = "random.cspt"};
    model.script = script_load(source_from_text(model.path, text->str),
                               &(struct script_options){.timed = true, .budget = budget}, diagnostics);
    model.requirements = requirements_parse(source_from_text("random.cctl", requirements->str), diagnostics);
    /* Low limits bring out the merging of parts and the neighbourhoods, which only large systems need. */
    static const size_t limits[] = {0, 0, 200, 48, 12};
    struct verify_options options = {.search = {allowance, .threads = 1 + (seed % 8 == 0), .reduce = !whole},
                                     .whole = whole,
                                     .cache_folder = setting.cache_folder,
                                     .version = "test",
                                     .prefers_zones = setting.zones,
                                     .first_limit = whole ? 0 : limits[seed % G_N_ELEMENTS(limits)]};
    json_t *report = model.script != NULL && model.requirements != NULL
                         ? verify_model(&model, &options, NULL, diagnostics)
                         : NULL;
    g_autofree char *messages = diagnostics_text(diagnostics);
    EXPECT(report != NULL || (setting.memory > 0 && diagnostics_error_count(diagnostics) == 0), "seed %u: %s",
           seed, messages);
    script_free(model.script);
    requirements_free(model.requirements);
    diagnostics_free(diagnostics);
    budget_free(allowance);
    budget_free(budget);
    return report;
}

/* Names the first item of `list` that has `field` in both reports, but not the same; or NULL. */
static char *difference(const json_t *composed, const json_t *whole, const char *list, const char *field)
{
    FOR_ITEMS (item, composed, list) {
        const json_t *ours = json_object_get(item, field),
                     *theirs = json_object_get(field_item(whole, list, item_index), field);
        if (ours != NULL && theirs != NULL &&
            !json_is_null(ours) + !json_is_null(theirs) > g_str_equal(field, "vacuous") &&
            !json_equal(ours, theirs))
            return g_strdup_printf("%s of %s (%s)", field, field_text(item, "name"),
                                   field_text(item, "reason"));
    }
    return NULL;
}

static void count_use(GHashTable *seen, const json_t *report)
{
    FOR_ITEMS (result, report, "results") {
        if (field_has(result, "reused"))
            g_hash_table_add(seen, g_strdup("reused"));
        g_hash_table_add(seen, g_strdup_printf("%s %s", field_text(result, "verdict"),
                                               field_text(json_object_get(result, "proof"), "rule")));
        g_hash_table_add(
            seen, g_strdup_printf("%s %s", field_text(result, "verdict"), field_text(result, "method")));
    }
    FOR_ITEMS (obligation, report, "obligations")
        g_hash_table_add(
            seen, g_strdup_printf("%s by %s", field_text(obligation, "kind"), field_text(obligation, "by")));
    FOR_ITEMS (condition, report, "side_conditions") {
        if (json_is_false(json_object_get(condition, "holds")))
            g_hash_table_add(seen, g_strdup_printf("not %s", field_text(condition, "name")));
    }
}

static void check_results(guint32 seed, const json_t *report)
{
    FOR_ITEMS (result, report, "results") {
        const char *reason = field_text(result, "reason");
        EXPECT(field_is(result, "verdict", "fail") == field_has(result, "counterexample"),
               "seed %u: %s fails exactly if it has a run", seed, field_text(result, "name"));
        EXPECT(*reason == '\0' || g_str_has_prefix(reason, "time can stop") ||
                   g_str_has_prefix(reason, "without the assumption") ||
                   g_str_has_prefix(reason, "no run meets the assumption"),
               "seed %u: %s is unknown: %s", seed, field_text(result, "name"), reason);
        /* Within these limits only a run that could not be confirmed would lead to the whole system. */
        EXPECT(seed % 5 > 1 || !field_has(report, "composable") ||
                   !field_is(result, "method", "whole-system") || field_is(result, "name", "Front"),
               "seed %u: %s needed the whole system", seed, field_text(result, "name"));
    }
}

static void test_composing_agrees_with_the_whole_system(void)
{
    static const char *const compared[][2] = {{"results", "verdict"},        {"results", "local"},
                                              {"results", "local_failures"}, {"results", "value"},
                                              {"results", "vacuous"},        {"side_conditions", "holds"}};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *only = g_getenv("FCVA_TEST_SEED");
    guint32 first = only != NULL ? strtoul(only, NULL, 10) : 0,
            count = only != NULL ? 1 : suite_rounds(USUAL_SYSTEMS);
    /* All systems share a cache, so that a key which leaves something out gives a wrong verdict. */
    g_autofree char *cache_folder = g_dir_make_tmp("fcva-cache-XXXXXX", NULL);
    rules = SOUND;
    for (guint32 seed = first; seed < first + count; seed++) {
        g_autoptr(json_t) whole = verify_random(seed, (struct setting){.whole = true});
        g_autoptr(json_t) composed = verify_random(seed, (struct setting){.cache_folder = cache_folder});
        for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
            g_autofree char *differing = difference(composed, whole, compared[i][0], compared[i][1]);
            EXPECT(differing == NULL, "seed %u: the routes differ in the %s", seed, differing);
        }
        check_results(seed, composed);
        count_use(seen, composed);
    }
    remove_folder(cache_folder);
    static const char *const expected[] = {"reused",
                                           "pass projection",
                                           "pass assume-guarantee",
                                           "pass circular",
                                           "pass contracts",
                                           "pass system",
                                           "pass groups",
                                           "fail reduced-system",
                                           "fail whole-system",
                                           "unknown projection",
                                           "assumed assumed",
                                           "timelock by receptiveness",
                                           "timelock by reduction",
                                           "deadlock by receptiveness",
                                           "deadlock by waiting",
                                           "formula by reduction",
                                           "not timelock-free",
                                           "not assumptions-discharged",
                                           "not outputs-disjoint"};
    for (size_t i = 0; only == NULL && i < G_N_ELEMENTS(expected); i++)
        EXPECT(g_hash_table_contains(seen, expected[i]), "no system gave '%s'", expected[i]);
}

/* Returns how many results the limit has left unknown. */
static unsigned expect_same_or_unknown(guint32 seed, const json_t *limited, const json_t *whole)
{
    static const char *const fields[] = {"verdict", "local", "local_failures", "value"};
    unsigned lost = 0;
    FOR_ITEMS (result, limited, "results") {
        const json_t *truth = field_item(whole, "results", result_index);
        lost += field_is(result, "verdict", "unknown") && !field_is(truth, "verdict", "unknown");
        for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
            const json_t *ours = json_object_get(result, fields[i]),
                         *theirs = json_object_get(truth, fields[i]);
            EXPECT(ours == NULL || theirs == NULL || field_is(result, fields[i], "unknown") ||
                       json_equal(ours, theirs),
                   "seed %u: a limit changes the %s of %s", seed, fields[i], field_text(result, "name"));
        }
    }
    return lost;
}

static void test_running_out_of_memory_gives_no_verdict(void)
{
    g_autofree char *cache_folder = g_dir_make_tmp("fcva-cache-XXXXXX", NULL);
    unsigned lost = 0;
    rules = SOUND;
    for (guint32 seed = 0; g_getenv("FCVA_TEST_SEED") == NULL && seed < suite_rounds(25); seed++) {
        g_autoptr(json_t) whole = verify_random(seed, (struct setting){.whole = true});
        /* Each run also meets whatever the one before left in the cache. */
        for (size_t memory = 2000 + 37 * (seed % 50); memory < 400000; memory += memory / 2) {
            g_autoptr(json_t) limited =
                verify_random(seed, (struct setting){false, cache_folder, .memory = memory});
            lost += expect_same_or_unknown(seed, limited, whole);
        }
    }
    remove_folder(cache_folder);
    EXPECT(g_getenv("FCVA_TEST_SEED") != NULL || lost > 100, "the limits were reached only %u times", lost);
}

/* Whether some system of the first test gets a pass that the whole system does not give. */
static bool gives_a_wrong_pass(void)
{
    for (guint32 seed = 0; seed < USUAL_SYSTEMS; seed++) {
        g_autoptr(json_t) composed = verify_random(seed, (struct setting){0});
        g_autoptr(json_t) whole = verify_random(seed, (struct setting){.whole = true});
        FOR_ITEMS (result, composed, "results") {
            if (field_is(result, "kind", "guarantee") && field_is(result, "verdict", "pass") &&
                !field_is(field_item(whole, "results", result_index), "verdict", "pass"))
                return true;
        }
    }
    return false;
}

static void test_a_weaker_rule_for_cycles_is_noticed(void)
{
    rules = CYCLES_WEAKENED;
    EXPECT(g_getenv("FCVA_TEST_SEED") != NULL || gives_a_wrong_pass(), "no system needs the rule for cycles");
}

static void test_dropping_the_timelock_condition_is_noticed(void)
{
    rules = TIMELOCK_DROPPED;
    EXPECT(g_getenv("FCVA_TEST_SEED") != NULL || gives_a_wrong_pass(),
           "no system needs the timelock condition");
}

static void test_zones_agree_with_ticks(void)
{
    static const char *const fields[][2] = {{"results", "verdict"},
                                            {"results", "local"},
                                            {"results", "value"},
                                            {"results", "local_failures"},
                                            {"side_conditions", "holds"}};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint32 seed = 0; seed < suite_rounds(USUAL_SYSTEMS); seed++) {
        g_autoptr(json_t)
            zones = verify_random(seed, (struct setting){.zones = true, .watchdogs = seed % 3 == 0}),
            ticks = verify_random(seed, (struct setting){.whole = true, .watchdogs = seed % 3 == 0});
        count_use(seen, zones);
        for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
            g_autofree char *differs = difference(zones, ticks, fields[i][0], fields[i][1]);
            EXPECT(differs == NULL, "seed %u: %s", seed, differs);
        }
    }
    static const char *const uses[] = {"traces by zones",   "failures by zones", "timelock by zones",
                                       "deadlock by zones", "formula by zones",  "delay by zones"};
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        EXPECT(g_hash_table_contains(seen, uses[i]), "no case has %s", uses[i]);
}

SUITE(TEST(test_zones_agree_with_ticks), TEST(test_composing_agrees_with_the_whole_system),
      TEST(test_running_out_of_memory_gives_no_verdict), TEST(test_a_weaker_rule_for_cycles_is_noticed),
      TEST(test_dropping_the_timelock_condition_is_noticed))
