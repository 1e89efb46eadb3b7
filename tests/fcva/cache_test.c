/* After a random edit to a random system, a run that may use the cache of the earlier versions gives the
 * results of a run without it. Components count in a key by their transition systems or by their text, and
 * both ways are tried. */
#include <stdio.h>

#include "cctl2cspt/requirements.h"
#include "fcva/output/fields.h"
#include "fcva/verify/verify.h"
#include "tests/support/folder.h"
#include "tests/support/random_system.h"
#include "tests/support/suite.h"

enum { USUAL_SYSTEMS = 25, EDITS = 8 };

/* NULL if the edited text is not a valid model. */
static json_t *verify_texts(const GString *text, const GString *requirements, const char *cache_folder,
                            size_t explicit_limit)
{
    struct budget *budget = budget_new(0, 0);
    struct diagnostics *diagnostics = diagnostics_new();
    struct model model = {.path = "random.cspt"};
    model.script = script_load(source_from_text(model.path, text->str),
                               &(struct script_options){.timed = true, .budget = budget}, diagnostics);
    model.requirements = requirements_parse(source_from_text("random.cctl", requirements->str), diagnostics);
    struct verify_options options = {.search = {budget, .threads = 1, .reduce = true},
                                     .cache_folder = cache_folder,
                                     .version = "test",
                                     .explicit_limit = explicit_limit};
    json_t *answer = model.script != NULL && model.requirements != NULL
                         ? verify_model(&model, &options, NULL, diagnostics)
                         : NULL;
    script_free(model.script);
    requirements_free(model.requirements);
    diagnostics_free(diagnostics);
    budget_free(budget);
    return answer;
}

struct word {
    int start, end;
};

/* Replaces one match of `pattern` by the one before or after it: a name by a name that is in use, or a
 * number by a number. Such an edit keeps the shape of the syntax tree, and so is the hardest to notice. */
static void edit(GRand *random, GString *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(struct word));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text->str, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        struct word word;
        g_match_info_fetch_pos(match, 0, &word.start, &word.end);
        g_array_append_val(words, word);
    }
    if (words->len < 2)
        return;
    int first = g_rand_int_range(random, 0, (int)words->len - 1), flip = g_rand_boolean(random);
    struct word old = g_array_index(words, struct word, first + flip),
                new = g_array_index(words, struct word, first + !flip);
    g_autofree char *replacement = g_strndup(text->str + new.start, new.end - new.start);
    g_string_erase(text, old.start, old.end - old.start);
    g_string_insert(text, old.start, replacement);
}

static bool same_results(const json_t *first, const json_t *second)
{
    static const char *const compared[][2] = {{"results", "verdict"},        {"results", "local"},
                                              {"results", "local_failures"}, {"results", "value"},
                                              {"results", "vacuous"},        {"side_conditions", "holds"}};
    for (size_t i = 0; i < G_N_ELEMENTS(compared); i++) {
        FOR_ITEMS (item, first, compared[i][0]) {
            const json_t *ours = json_object_get(item, compared[i][1]),
                         *theirs =
                             json_object_get(field_item(second, compared[i][0], item_index), compared[i][1]);
            if (ours != theirs && !json_equal(ours, theirs))
                return false;
        }
    }
    return (first == NULL) == (second == NULL);
}

static void try_edits(size_t explicit_limit)
{
    static const char *const patterns[] = {"\\b[mle]\\d+(?= ->| ><)",
                                           "(?<=\\(|-> |~\\| )(Enter|In|Idle|Busy)[\\d_]+",
                                           "(?<=\\(|\\+ )\\d+", "\\b[mle]\\d+|(?<=,)\\d+"};
    g_autofree char *folder = g_dir_make_tmp("fcva-cache-XXXXXX", NULL);
    size_t changed = 0, reused = 0;
    for (guint32 seed = 0; seed < suite_rounds(USUAL_SYSTEMS); seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) original = g_string_new(NULL), claims = g_string_new(NULL);
        random_system(seed, original, claims);
        g_autoptr(json_t) before = verify_texts(original, claims, folder, explicit_limit);
        for (unsigned i = 0; i < EDITS; i++) {
            g_autoptr(GString) text = g_string_new(original->str), requirements = g_string_new(claims->str);
            size_t kind = i % G_N_ELEMENTS(patterns);
            edit(random, kind + 1 == G_N_ELEMENTS(patterns) ? requirements : text, patterns[kind]);
            g_autoptr(json_t) fresh = verify_texts(text, requirements, NULL, explicit_limit);
            if (fresh == NULL)
                continue;
            g_autoptr(json_t) cached = verify_texts(text, requirements, folder, explicit_limit);
            EXPECT(same_results(fresh, cached), "seed %u, edit %u: the cache changes a result", seed, i);
            changed += !same_results(fresh, before);
            FOR_ITEMS (obligation, cached, "obligations")
                reused += field_has(obligation, "reused");
        }
    }
    remove_folder(folder);
    EXPECT(changed > USUAL_SYSTEMS / 2 && reused > USUAL_SYSTEMS,
           "%zu edits changed a result, and %zu checks were reused", changed, reused);
}

static void test_components_keyed_by_their_transitions(void)
{
    try_edits(0);
}

static void test_components_keyed_by_their_text(void)
{
    try_edits(1);
}

SUITE(TEST(test_components_keyed_by_their_transitions), TEST(test_components_keyed_by_their_text))
