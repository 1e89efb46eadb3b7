#include "fcva/audit/checker/stored.h"

#include "fcva/audit/checker/automaton.h"
#include "fcva/audit/checker/paths.h"

/* What has become of a node. */
struct built {
    struct automaton *automaton;
    enum fault fault;
    const char *detail;
};

struct certificate {
    json_t *content;
    struct checker *checker;
    GArray *built; /* for the nodes up to the last that was asked for */
};

struct stored_witnesses {
    struct witnesses witnesses;
    const json_t *fields;
    size_t lists_read;
    struct numbers seeds;
};

static bool read_solution(struct witnesses *witnesses, const struct paths *paths, uint32_t *values,
                          uint32_t *ranks)
{
    struct stored_witnesses *stored = (struct stored_witnesses *)witnesses;
    return numbers_read(field_item(stored->fields, "lengths", stored->lists_read++), paths->count, values) &&
           (!paths->needs_ranks ||
            numbers_read(field_item(stored->fields, "lengths", stored->lists_read++), paths->count, ranks));
}

static uint32_t read_seed(struct witnesses *witnesses, struct unfolding *unfolding G_GNUC_UNUSED)
{
    uint32_t seed = 0;
    return numbers_next(&((struct stored_witnesses *)witnesses)->seeds, &seed) ? seed : UINT32_MAX;
}

struct certificate *certificate_open(const struct basis *basis, json_t *content)
{
    struct certificate *certificate = g_new(struct certificate, 1);
    *certificate =
        (struct certificate){content, checker_open(basis), g_array_new(FALSE, FALSE, sizeof(struct built))};
    return certificate;
}

void certificate_free(struct certificate *certificate)
{
    for (guint i = 0; i < certificate->built->len; i++)
        automaton_close(g_array_index(certificate->built, struct built, i).automaton);
    g_array_unref(certificate->built);
    checker_close(certificate->checker);
    json_decref(certificate->content);
    g_free(certificate);
}

/* Builds the node, or with `task` judges by it. A node has the fault of any part that it refers to. */
static struct built apply(struct certificate *certificate, size_t number, struct task *task)
{
    const json_t *fields = field_item(certificate->content, "nodes", number);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    FOR_ITEMS (reference, fields, "parts") {
        size_t index = json_is_integer(reference) ? (size_t)json_integer_value(reference) : SIZE_MAX;
        if (index >= MIN(number, certificate->built->len))
            return (struct built){NULL, FAULT_INVALID, "a node refers to one that does not come before it"};
        struct built part = g_array_index(certificate->built, struct built, index);
        if (part.automaton == NULL)
            return part;
        g_ptr_array_add(parts, part.automaton);
    }
    struct stored_witnesses stored = {
        {read_solution, read_seed}, fields, 0, {.text = field_text(fields, "seeds")}};
    struct node node = {fields, parts, &stored.witnesses};
    struct checker *checker = certificate->checker;
    struct automaton *automaton = task == NULL ? checker_build(checker, &node) : NULL;
    if (task != NULL)
        checker_judge(checker, &node, task);
    return (struct built){automaton, checker->fault, checker->detail};
}

struct certificate_outcome certificate_judge(struct certificate *certificate, size_t number,
                                             struct task *task)
{
    while (certificate->built->len < MIN(number, field_count(certificate->content, "nodes"))) {
        struct built built = {NULL, FAULT_INVALID, "a node refers to one that is no automaton"};
        if (!node_is_judgement(field_item(certificate->content, "nodes", certificate->built->len)))
            built = apply(certificate, certificate->built->len, NULL);
        g_array_append_val(certificate->built, built);
    }
    struct built outcome = apply(certificate, number, task);
    if (outcome.fault == FAULT_NONE)
        return (struct certificate_outcome){CHECK_HOLDS,
                                            g_strdup_printf("by node %zu of its certificate", number)};
    return (struct certificate_outcome){outcome.fault == FAULT_UNFINISHED ? CHECK_UNCHECKED : CHECK_BROKEN,
                                        g_strdup(outcome.detail)};
}
