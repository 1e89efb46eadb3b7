#include "verify/proof.h"

static void free_run(void *data)
{
    struct run *run = data;
    counterexample_free(run->steps);
    g_clear_pointer(&run->terms, g_ptr_array_unref);
    g_clear_pointer(&run->movers, g_array_unref);
    g_ptr_array_unref(run->monitors);
    g_ptr_array_unref(run->explanation);
    g_free(run);
}

static void free_obligation(void *data)
{
    struct obligation *obligation = data;
    g_array_unref(obligation->components);
    g_ptr_array_unref(obligation->assuming);
    g_clear_pointer(&obligation->steps, g_ptr_array_unref);
    g_free(obligation->events);
    g_free(obligation);
}

static void free_lemma(void *data)
{
    struct lemma *lemma = data;
    g_free((char *)lemma->claim.name);
    g_free((char *)lemma->claim.description);
    g_free((char *)lemma->claim.written);
    g_free(lemma);
}

static void clear_condition(void *data)
{
    struct side_condition *condition = data;
    g_free(condition->detail);
    g_clear_pointer(&condition->proof.obligations, g_ptr_array_unref);
}

static void clear_finding(void *data)
{
    struct probe_finding *finding = data;
    g_free(finding->instance);
    g_free(finding->element);
    g_free(finding->message);
}

struct verification *verification_new(void)
{
    struct verification *verification = g_new(struct verification, 1);
    *verification =
        (struct verification){.side_conditions = g_array_new(FALSE, FALSE, sizeof(struct side_condition)),
                              .findings = g_array_new(FALSE, FALSE, sizeof(struct probe_finding)),
                              .component_states = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                              .obligations = g_ptr_array_new(),
                              .lemmas = g_ptr_array_new(),
                              .all_lemmas = g_hash_table_new_full(NULL, NULL, free_lemma, NULL),
                              .element_names = g_ptr_array_new_with_free_func(g_free),
                              .all_runs = g_ptr_array_new_with_free_func(free_run),
                              .all_obligations = g_ptr_array_new_with_free_func(free_obligation)};
    g_array_set_clear_func(verification->side_conditions, clear_condition);
    g_array_set_clear_func(verification->findings, clear_finding);
    pthread_mutex_init(&verification->lock, NULL);
    return verification;
}

void verification_free(struct verification *verification)
{
    if (verification == NULL)
        return;
    for (struct result *result = verification->results;
         result != NULL && result < verification->results + verification->result_count; result++) {
        g_clear_pointer(&result->specification.translation, translation_free);
        g_clear_pointer(&result->proof.obligations, g_ptr_array_unref);
        g_clear_pointer(&result->suggestions, g_ptr_array_unref);
        g_clear_pointer(&result->notes, g_ptr_array_unref);
        g_free(result->specification.alphabet);
        g_free(result->reason);
    }
    g_free(verification->results);
    g_array_unref(verification->side_conditions);
    g_array_unref(verification->findings);
    g_array_unref(verification->component_states);
    g_ptr_array_unref(verification->obligations);
    g_ptr_array_unref(verification->lemmas);
    g_hash_table_unref(verification->all_lemmas);
    g_ptr_array_unref(verification->element_names);
    g_ptr_array_unref(verification->all_runs);
    g_ptr_array_unref(verification->all_obligations);
    pthread_mutex_destroy(&verification->lock);
    g_free(verification);
}

static void *keep(struct verification *verification, GPtrArray *owner, const void *item, size_t size)
{
    void *copy = g_memdup2(item, size);
    pthread_mutex_lock(&verification->lock);
    g_ptr_array_add(owner, copy);
    pthread_mutex_unlock(&verification->lock);
    return copy;
}

struct run *verification_add_run(struct verification *verification, struct counterexample *steps,
                                 GPtrArray *terms)
{
    struct run run = {steps, terms, NULL, g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free)};
    return keep(verification, verification->all_runs, &run, sizeof run);
}

struct obligation *verification_add_obligation(struct verification *verification, enum goal_kind kind,
                                               struct check_summary check)
{
    g_assert(check.by != BY_NOTHING);
    struct obligation obligation = {.kind = kind,
                                    .components = g_array_new(FALSE, FALSE, sizeof(size_t)),
                                    .assuming = g_ptr_array_new(),
                                    .check = check};
    return keep(verification, verification->all_obligations, &obligation, sizeof obligation);
}

void verification_list(struct verification *verification, struct obligation *obligation)
{
    if (obligation == NULL || obligation->listed)
        return;
    obligation->listed = true;
    obligation->id = verification->obligations->len;
    g_ptr_array_add(verification->obligations, obligation);
}

struct lemma *verification_add_lemma(struct verification *verification, const struct formula *formula,
                                     char *sentence)
{
    struct lemma *lemma = g_new(struct lemma, 1);
    *lemma = (struct lemma){
        .claim = {.role = CLAIM_REQUIRE, .written = formula_text(formula), .formula = formula}};
    lemma->claim.description = sentence;
    g_hash_table_add(verification->all_lemmas, lemma);
    return lemma;
}

struct lemma *verification_lemma_of(const struct verification *verification, const struct claim *claim)
{
    return g_hash_table_lookup(verification->all_lemmas, claim);
}

bool verification_list_lemma(struct verification *verification, struct lemma *lemma)
{
    g_assert(lemma->proof != NULL);
    if (lemma->claim.name != NULL)
        return false;
    g_ptr_array_add(verification->lemmas, lemma);
    /* No claim of the user's has a space in its name. */
    lemma->claim.name = g_strdup_printf("lemma %u", verification->lemmas->len);
    return true;
}

struct side_condition *verification_add_condition(struct verification *verification, const char *name,
                                                  enum verdict holds, char *detail)
{
    GArray *conditions = verification->side_conditions;
    g_array_append_val(conditions, ((struct side_condition){.name = name, .holds = holds, .detail = detail}));
    return &g_array_index(conditions, struct side_condition, conditions->len - 1);
}

void run_explain(struct run *run, const GPtrArray *sentences)
{
    for (guint i = 0; run != NULL && sentences != NULL && i < sentences->len; i++)
        g_ptr_array_add(run->explanation, g_strdup(sentences->pdata[i]));
}

void result_add_note(struct result *result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (result->notes == NULL)
        result->notes = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(result->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void result_withdraw_local(struct result *result, char *reason)
{
    result->local = VERDICT_UNKNOWN;
    result->has_local_failures = false;
    result->local_run = result->stuck_run = NULL;
    result->reason = reason;
}
