/* `fcva check`: formulas about a model in one of the languages beside CSP, its size, and its products. */
#include <float.h>

#include "fcva/command/commands.h"
#include "fcva/command/language_file.h"
#include "fcva/languages/answer.h"
#include "refine/reach.h"

/* Leaves the status unknown. */
static void note_unfinished(struct invocation *invocation, const char *what, const char *reason)
{
    json_object_set_new(invocation->answer, "reason", text_value(reason));
    terminal_standing(&invocation->terminal, STANDING_UNKNOWN, "unknown");
    g_string_append_printf(invocation->terminal.text, "%s: %s\n", what, reason);
}

/* Each of the tasks below returns whether it came to an end. */
static bool count_states(struct invocation *invocation, const struct language_file *file)
{
    struct machine *machine = file->model->operations->machine(file->model, NULL);
    if (machine == NULL) {
        invocation_give_up(invocation);
        return false;
    }
    struct search_options options = language_file_search(file, invocation);
    options.reduce = false;
    g_autofree struct event_set *events = NULL;
    struct check_result result = reach_events(machine, &options, &events);
    g_autofree char *states = wording_count(result.reached.states, "state");
    g_autofree char *transitions = wording_count(result.reached.transitions, "transition");
    json_t *size =
        json_pack("{s:I, s:I, s:I}", "states", (json_int_t)result.reached.states, "transitions",
                  (json_int_t)result.reached.transitions, "depth", (json_int_t)result.reached.depth);
    if (result.verdict == VERDICT_PASS) {
        json_object_update_new(invocation->answer, size);
        g_string_append_printf(invocation->terminal.text, "%-8s %s, %s\n", "count", states, transitions);
    } else {
        json_object_set_new(invocation->answer, "reached", size);
        g_autofree char *what = g_strdup_printf("the count stopped at %s", states);
        note_unfinished(invocation, what, result.reason);
    }
    bool counted = result.verdict == VERDICT_PASS;
    check_result_clear(&result);
    return counted;
}

static void write_products(struct invocation *invocation, const struct language_products *products)
{
    GString *out = invocation->terminal.text;
    bool is_exact = products->count <= (double)(INT64_C(1) << DBL_MANT_DIG);
    double count = MIN(products->count, DBL_MAX);
    json_object_set_new(invocation->answer, "product_count",
                        is_exact ? json_integer((json_int_t)count) : json_real(count));
    g_autofree char *words = is_exact ? wording_count((uint64_t)count, "valid product")
                                      : g_strdup_printf("at least %.3g valid products", count * 0.995);
    g_string_append_printf(out, "%-8s %s%s\n", "products", words,
                           products->list == NULL ? ", too many to list" : "");
    if (products->list == NULL)
        return;
    json_object_set_new(invocation->answer, "products", json_array());
    for (size_t i = 0; i < products->list->len; i++) {
        json_t *product = json_array();
        for (char **option = products->list->pdata[i]; *option != NULL; option++)
            json_array_append_new(product, text_value(*option));
        field_append(invocation->answer, "products", product);
        g_autofree char *joined = texts_joined(product, ", ");
        g_string_append_printf(out, "%8zu {%s}\n", i + 1, joined);
    }
}

static bool list_products(struct invocation *invocation, const struct language_file *file)
{
    struct search_options options = language_file_search(file, invocation);
    options.budget = budget_share(options.budget, 0, 0);
    struct language_products products = file->model->operations->products(file->model, &options);
    if (products.reason != NULL)
        note_unfinished(invocation, "the list of products", products.reason);
    else
        write_products(invocation, &products);
    bool listed = products.reason == NULL;
    g_free(products.reason);
    g_clear_pointer(&products.list, g_ptr_array_unref);
    budget_free(options.budget);
    return listed;
}

static bool decide(struct invocation *invocation, const struct language_file *file, size_t index)
{
    struct search_options options = language_file_search(file, invocation);
    options.budget = budget_share(options.budget, 0, 0);
    struct language_answer answer = file->model->operations->decide(
        file->model, index, invocation->options.given[OPTION_PRODUCTS], &options);
    json_t *result =
        answer_describe(&g_array_index(file->model->questions, struct language_question, index), &answer);
    language_answer_clear(&answer);
    budget_free(options.budget);
    field_append(invocation->answer, "results", result);
    answer_write_verdict(&invocation->terminal, result);
    return !field_is(result, "verdict", "unknown");
}

static bool options_fit(struct invocation *invocation, const struct language_file *file, unsigned chosen)
{
    const gboolean *given = invocation->options.given;
    size_t count = file->model->questions->len - file->first_question;
    if (chosen > count) {
        diagnostics_error(invocation->diagnostics, NO_SPAN, "there is no formula %u: there %s %zu", chosen,
                          count == 1 ? "is" : "are", count);
        return false;
    }
    if (given[OPTION_PRODUCTS] && file->model->operations->products == NULL) {
        diagnostic_hint(
            diagnostics_error(invocation->diagnostics, NO_SPAN, "'%s' is no product family", file->path),
            "--products is for VMC models; leave it out");
        return false;
    }
    if (count == 0 && !given[OPTION_PRODUCTS] && !given[OPTION_COUNT_STATES])
        diagnostic_hint(diagnostics_warning(invocation->diagnostics, NO_SPAN,
                                            "there is nothing to check in '%s'", file->path),
                        "give a formula after the file, or --formulas FILE, or --count");
    return true;
}

/* Shows what a task has found at once, since the next may take long. The model keeps the states that it has
 * met. If those take room that the next task might miss, that starts with a new one. False if that cannot be
 * had. */
static bool conclude_task(struct invocation *invocation, struct language_file *file, bool has_ended)
{
    diagnostics_move(invocation->diagnostics, file->later);
    invocation_flush(invocation);
    if ((has_ended && language_file_is_fresh(file)) || !budget_is_open(invocation->search.budget) ||
        diagnostics_error_count(invocation->diagnostics) > 0 || language_file_renew(file, invocation))
        return true;
    invocation_give_up(invocation);
    return false;
}

static void check_file(struct invocation *invocation, struct language_file *file, unsigned chosen)
{
    const gboolean *given = invocation->options.given;
    json_object_set_new(invocation->answer, "results", json_array());
    bool goes_on =
        !given[OPTION_COUNT_STATES] || conclude_task(invocation, file, count_states(invocation, file));
    if (goes_on && given[OPTION_PRODUCTS])
        goes_on = conclude_task(invocation, file, list_products(invocation, file));
    for (size_t i = file->first_question; goes_on && i < file->model->questions->len; i++)
        if (chosen == 0 || chosen == i - file->first_question + 1)
            goes_on = conclude_task(invocation, file, decide(invocation, file, i));
    FOR_ITEMS (result, invocation->answer, "results")
        answer_write_reason(&invocation->terminal, result);
    if (field_has(invocation->answer, "results")) {
        g_autofree char *tally = wording_tally(tally_results(invocation->answer));
        terminal_heading(&invocation->terminal, "%s", tally);
    }
}

enum status command_check(struct invocation *invocation)
{
    unsigned chosen = 0;
    if (!options_number(&invocation->options, OPTION_ASSERT, G_MAXINT, &chosen, invocation->diagnostics))
        return STATUS_BAD_INPUT;
    struct language_file *file = language_file_load(invocation, invocation_argument(invocation, 0), NULL);
    bool ready = file != NULL && language_file_add_given_formulas(file, invocation) &&
                 options_fit(invocation, file, chosen);
    if (ready)
        check_file(invocation, file, chosen);
    language_file_free(file);
    return ready ? invocation_status(invocation) : invocation_give_up(invocation);
}
