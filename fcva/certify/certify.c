#include "fcva/certify/certify.h"

#include "fcva/audit/audit.h"
#include "fcva/audit/checker/stored.h"
#include "fcva/audit/lemmas.h"
#include "fcva/certify/proofs.h"

/* The work is counted, so that the same inputs give the same certificates. It may follow that of the search,
 * and beyond that take some seconds. */
enum { LEAST_WORK = 500000000, WORK_PER_STATE_SEARCHED = 2000 };

static int by_size(const void *first, const void *second)
{
    const struct task *left = *(struct task *const *)first, *right = *(struct task *const *)second;
    return (left->states > right->states) - (left->states < right->states);
}

static void report_fault(struct diagnostics *diagnostics, const char *subject, const char *detail)
{
    diagnostic_hint(
        diagnostics_error(diagnostics, NO_SPAN, "internal error: '%s' is not confirmed by the checker: %s",
                          subject, detail),
        "no verdict of this run can be trusted; run again with --no-cache, and report this with the "
        "model");
}

static json_t *entry_of(const struct task *task, const struct draft *proof)
{
    return proof != NULL
               ? json_pack("{s:I, s:s, s:I}", "obligation", (json_int_t)task->id, "path", CERTIFICATE_PATH,
                           "node", (json_int_t)proof->number)
               : json_pack("{s:I, s:s}", "obligation", (json_int_t)task->id, "omitted", task->detail);
}

/* Each round gives every task that is left more states, so that no hopeless one takes the work of the others.
 * Returns a task that the checker has refuted, or NULL. */
static const struct task *prove_in_rounds(struct prover *prover, GPtrArray *pending, struct draft **proofs)
{
    g_ptr_array_sort(pending, by_size);
    for (unsigned round = 0; round < PROOF_ROUNDS; round++) {
        for (guint i = 0; i < pending->len; i++) {
            struct task *task = pending->pdata[i];
            if (proofs[task->id] == NULL && task->status == CHECK_UNCHECKED)
                proofs[task->id] = prove(prover, task, round);
            if (task->status == CHECK_BROKEN)
                return task;
        }
    }
    return NULL;
}

static bool prove_all(const struct basis *basis, const json_t *report, GArray *tasks,
                      struct certificates *made, struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    size_t work = LEAST_WORK;
    for (guint i = 0; i < tasks->len; i++) {
        struct task *task = &g_array_index(tasks, struct task, i);
        if (task->status == CHECK_UNCHECKED) {
            work += task->states * WORK_PER_STATE_SEARCHED;
            g_ptr_array_add(pending, task);
        }
    }
    struct prover *prover = prover_new(basis, report, pending, work);
    g_autofree struct draft **proofs = g_new0(struct draft *, tasks->len + 1);
    const struct task *refuted = prove_in_rounds(prover, pending, proofs);
    if (refuted != NULL)
        report_fault(diagnostics, field_text(refuted->described, "text"), refuted->detail);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{\"format\": %d, \"nodes\": [", CERTIFICATE_FORMAT);
    for (guint i = 0; refuted == NULL && i < tasks->len; i++) {
        const struct task *task = &g_array_index(tasks, struct task, i);
        if (proofs[i] != NULL)
            draft_write(prover->drafts, proofs[i], text);
        if (task->needs_certificate && task->kind != TASK_MALFORMED)
            json_array_append_new(made->entries, entry_of(task, proofs[i]));
    }
    made->nodes = g_strconcat(text->str, "\n]}\n", NULL);
    prover_free(prover);
    return refuted == NULL;
}

static bool mark_verdicts(const struct basis *basis, GArray *tasks, json_t *report,
                          struct diagnostics *diagnostics)
{
    g_autoptr(json_t) objection = audit_mark_verdicts(basis, tasks, report);
    if (objection != NULL)
        report_fault(diagnostics, field_text(objection, "subject"), field_text(objection, "detail"));
    return objection == NULL;
}

/* Most failures need only their runs. Those are replayed first, before a proof can use up the time. */
static bool confirm(const struct basis *basis, json_t *report, struct certificates *made,
                    struct diagnostics *diagnostics)
{
    g_autoptr(GArray) tasks = tasks_read(basis, report);
    for (struct task *task = (struct task *)tasks->data; task < (struct task *)tasks->data + tasks->len;
         task++)
        if (task->needs_certificate && task->kind != TASK_MALFORMED)
            task->status = CHECK_UNCHECKED;
    return mark_verdicts(basis, tasks, report, diagnostics) &&
           prove_all(basis, report, tasks, made, diagnostics) &&
           mark_verdicts(basis, tasks, report, diagnostics);
}

/* The script is loaded afresh from the texts that the report will have, as the audit loads it. */
struct certificates *certificates_make(const struct model *model, json_t *answer, const char *specifications,
                                       struct budget *budget, struct diagnostics *diagnostics)
{
    g_autoptr(json_t) formulas = json_incref(json_object_get(answer, "formulas"));
    json_object_del(answer, "formulas");
    g_autoptr(json_t) report = json_copy(answer);
    if (model->import != NULL)
        json_object_set(report, "model", (json_t *)import_description(model->import));
    struct certificates *made = g_new(struct certificates, 1);
    *made = (struct certificates){json_array(),
                                  .formulas = formulas == NULL ? NULL : json_dumps(formulas, JSON_COMPACT)};
    struct budget *share = budget_share(budget, 0, 0);
    const struct source *source = script_source(model->script, 0);
    struct basis *basis =
        formulas == NULL
            ? NULL
            : basis_new((struct basis_texts){source_from_bytes(source->path, source->text, source->length),
                                             source_from_text(SPECIFICATIONS_PATH, specifications), formulas},
                        report, model->settings, share);
    if (basis != NULL && field_has(report, "inferred")) {
        made->lemmas = lemmas_translate(basis, json_object_get(report, "inferred"));
        if (!basis_add_lemmas(basis, source_from_text(LEMMAS_PATH, made->lemmas), report))
            g_clear_pointer(&basis, basis_free);
    }
    if (basis == NULL) {
        const char *reason = field_has(report, "any")
                                 ? "a verdict for any number of replicas has no certificate"
                                 : "the run had reached its limit";
        audit_mark_unconfirmed(report, reason);
        size_t count = field_count(report, "inferred");
        FOR_ITEMS (obligation, report, "obligations")
            count += 1 + field_count(obligation, "steps");
        for (size_t id = 0; id < count; id++)
            json_array_append_new(made->entries,
                                  json_pack("{s:I, s:s}", "obligation", (json_int_t)id, "omitted", reason));
    } else if (!confirm(basis, report, made, diagnostics)) {
        g_clear_pointer(&made, certificates_free);
    }
    basis_free(basis);
    budget_free(share);
    return made;
}

void certificates_free(struct certificates *certificates)
{
    if (certificates == NULL)
        return;
    json_decref(certificates->entries);
    g_free(certificates->nodes);
    g_free(certificates->formulas);
    g_free(certificates->lemmas);
    g_free(certificates);
}
