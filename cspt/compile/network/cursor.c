/* The general ways of enabling and applying rules. successors.c has the fast ones. */
#include "cspt/compile/network/cursor.h"

#include <string.h>

struct cursor *cursor_new(const struct rulebook *rulebook, bool reduces)
{
    struct cursor *cursor = g_new(struct cursor, 1);
    *cursor = (struct cursor){
        .rulebook = rulebook,
        .firing = rulebook->firing,
        .wanted_words = rulebook->tabled_words,
        .sweeps = rulebook_can_sweep(rulebook),
        .buffer = {.budget = rulebook->network->budget, .words = rulebook->layout.words},
        .rows = g_new(const uint64_t *, rulebook->row_count),
        .ample = reduces && rulebook->network->ample != NULL ? ample_new(rulebook) : NULL,
        .enabled = g_new0(uint64_t, rulebook->bit_words),
        .triggered = g_new(uint32_t, rulebook->bit_count - rulebook->tabled_words * 64),
        .base = g_new(uint64_t, rulebook->layout.words),
        /* A step moves each leaf at most once, and an operator that resets twice has a leaf of its own. */
        .choices = g_new(struct choice, 3 * rulebook->network->leaves->len),
    };
    return cursor;
}

void cursor_narrow_to_taus(struct cursor *cursor)
{
    cursor->firing = cursor->rulebook->firing_taus;
    cursor->sweeps = false;
    while (cursor->rulebook->groups->len == 0 && cursor->wanted_words > 0 &&
           cursor->firing[cursor->wanted_words - 1] == 0)
        cursor->wanted_words--;
}

void cursor_free(struct cursor *cursor)
{
    step_buffer_clear(&cursor->buffer);
    ample_free(cursor->ample);
    g_free(cursor->rows);
    g_free(cursor->enabled);
    g_free(cursor->triggered);
    g_free(cursor->base);
    g_free(cursor->choices);
    g_free(cursor);
}

static struct edge_span edges_of(const struct cursor *cursor, uint32_t leaf)
{
    const struct rulebook *rulebook = cursor->rulebook;
    return leaf_edges(network_leaf(rulebook->network, leaf),
                      field_read(rulebook->layout.fields[leaf], cursor->state));
}

void cursor_read_tables(struct cursor *cursor)
{
    const struct rulebook *rulebook = cursor->rulebook;
    uint64_t *restrict enabled = cursor->enabled;
    const uint32_t wanted_words = cursor->wanted_words;
    memcpy(enabled, rulebook->all_tabled, wanted_words * sizeof *enabled);
    for (size_t i = 0; i < rulebook->chunks->len; i++) {
        const struct chunk chunk = g_array_index(rulebook->chunks, struct chunk, i);
        const uint64_t *row = chunk.rows + (size_t)field_read(chunk.field, cursor->state) * chunk.width;
        for (size_t k = 0; chunk.columns == NULL && k < chunk.width; k++)
            enabled[k] &= row[k];
        for (size_t k = 0; chunk.columns != NULL && k < chunk.width && chunk.columns[k] < wanted_words; k++)
            enabled[chunk.columns[k]] &= row[k];
    }
}

static bool try_trigger(struct cursor *cursor, uint32_t driver, uint32_t bit)
{
    const struct network *network = cursor->rulebook->network;
    NETWORK_FOR_CLAUSES(clause, network, network_rule(network, cursor->rulebook->effects[bit].rule))
    {
        if (clause->kind != CLAUSE_MOVE || clause->subject == driver)
            continue;
        struct edge_span span = edges_of(cursor, clause->subject);
        if (span.begin == NULL)
            return false;
        const struct lts_edge *edge = edge_span_find(span, clause->low);
        if (edge == span.end || edge->event >= clause->high)
            return true;
    }
    cursor->enabled[bit / 64] |= 1ULL << bit % 64;
    cursor->triggered[cursor->triggered_count++] = bit;
    return true;
}

static bool read_rows(struct cursor *cursor)
{
    uint64_t *restrict enabled = cursor->enabled;
    const uint64_t **row = cursor->rows;
    struct leaf_rows *leaf = cursor->rulebook->rows;
    for (const struct leaf_rows *end = leaf + cursor->rulebook->row_count; leaf != end; leaf++, row++) {
        const uint64_t *allowed = *row = leaf_rows_get(leaf, cursor->state);
        if (allowed == NULL)
            return false;
        for (uint32_t column = 0; column < leaf->width; column++)
            enabled[leaf->columns[column]] &= allowed[column];
    }
    return true;
}

static bool drive(struct cursor *cursor, const struct driver *driver)
{
    const struct trigger *trigger = (const struct trigger *)driver->triggers->data;
    const struct trigger *end = trigger + driver->triggers->len;
    struct edge_span span = edges_of(cursor, driver->leaf);
    for (const struct lts_edge *edge = span.begin; edge != span.end && trigger != end; edge++) {
        trigger = triggers_find(trigger, end, edge->event);
        for (; trigger != end && trigger->low <= edge->event; trigger++)
            if (!try_trigger(cursor, driver->leaf, trigger->bit))
                return false;
    }
    return span.begin != NULL;
}

static void apply_group(uint64_t *enabled, const struct group_masks *masks)
{
    const struct sparse_word *members = (const struct sparse_word *)masks->members->data;
    uint64_t any = 0;
    for (size_t i = 0; i < masks->members->len; i++)
        any |= enabled[members[i].word] & members[i].bits;
    const GArray *unmet = any != 0 ? masks->need_none : masks->need_any;
    const struct sparse_word *words = (const struct sparse_word *)unmet->data;
    for (size_t i = 0; i < unmet->len; i++)
        enabled[words[i].word] &= ~words[i].bits;
}

bool cursor_finish_enabling(struct cursor *cursor)
{
    const struct rulebook *rulebook = cursor->rulebook;
    while (cursor->triggered_count > 0)
        cursor->enabled[cursor->triggered[--cursor->triggered_count] / 64] = 0;
    if (rulebook->row_count > 0 && !read_rows(cursor))
        return false;
    for (size_t i = 0; i < rulebook->drivers->len; i++)
        if (!drive(cursor, &g_array_index(rulebook->drivers, struct driver, i)))
            return false;
    for (size_t i = 0; i < rulebook->groups->len; i++)
        apply_group(cursor->enabled, &g_array_index(rulebook->groups, struct group_masks, i));
    if (cursor->ample != NULL)
        ample_restrict(cursor->ample, cursor->rows, cursor->enabled);
    return true;
}

/* The clauses that are still to be met: these, and then those of `then`. */
struct agenda {
    const struct clause *next, *end;
    const struct agenda *then;
};

static bool add_step(struct cursor *cursor, const struct rule *rule)
{
    struct step_buffer *buffer = &cursor->buffer;
    const struct field *fields = cursor->rulebook->layout.fields;
    if (!step_buffer_reserve(buffer, cursor->rulebook->tabled_count + 1))
        return false;
    uint64_t *target = buffer->targets + buffer->count * buffer->words;
    for (size_t i = 0; i < buffer->words; i++)
        target[i] = cursor->base[i];
    event_id cause = rule->cause;
    for (size_t i = 0; i < cursor->choice_count; i++) {
        const struct clause *clause = cursor->choices[i].clause;
        if (clause->kind == CLAUSE_RESET) {
            for (uint32_t leaf = clause->low; leaf < clause->high; leaf++)
                field_write(fields[leaf], target, 0);
            continue;
        }
        uint32_t next = expansion_target(network_leaf(cursor->rulebook->network, clause->subject)->expansion,
                                         cursor->choices[i].edge);
        if (next == EXPANSION_FAILED)
            return false;
        field_write(fields[clause->subject], target, next);
        if (rule->wide && clause->high - clause->low > 1)
            cause = cursor->choices[i].edge->event;
    }
    event_id event = rule->event == EVENT_TAU ? EVENT_TAU : cause;
    if (cursor->sought_target == NULL) {
        buffer->events[buffer->count++] = event;
        return true;
    }
    if (event != cursor->sought_event ||
        memcmp(target, cursor->sought_target, buffer->words * sizeof *target) != 0)
        return true;
    cursor->found = (struct run_step){event, cause};
    cursor->sought_target = NULL;
    return false;
}

static bool meet(struct cursor *cursor, const struct rule *rule, struct agenda agenda);

static bool meet_any(struct cursor *cursor, const struct rule *rule, uint32_t group,
                     const struct agenda *then)
{
    const struct rulebook *rulebook = cursor->rulebook;
    const GArray *members = g_array_index(rulebook->groups, struct group_masks, group).members;
    for (size_t i = 0; i < members->len; i++) {
        struct sparse_word word = g_array_index(members, struct sparse_word, i);
        for (uint64_t bits = word.bits & cursor->enabled[word.word]; bits != 0; bits &= bits - 1) {
            const struct effect *effect = &rulebook->effects[word.word * 64 + __builtin_ctzll(bits)];
            const struct rule *member = network_rule(rulebook->network, effect->rule);
            const struct clause *clauses = network_clauses(rulebook->network, member);
            if (!meet(cursor, rule, (struct agenda){clauses, clauses + member->clause_count, then}))
                return false;
        }
    }
    return true;
}

/* Recurs only where there is a choice. After a failure the choices stay as they were at that moment. */
static bool meet(struct cursor *cursor, const struct rule *rule, struct agenda agenda)
{
    size_t made = cursor->choice_count;
    bool ok = true, finished = false;
    while (ok && !finished) {
        if (agenda.next == agenda.end) {
            finished = agenda.then == NULL;
            if (finished)
                ok = add_step(cursor, rule);
            else
                agenda = *agenda.then;
            continue;
        }
        const struct clause *clause = agenda.next++;
        if (clause->kind == CLAUSE_ANY) {
            ok = meet_any(cursor, rule, clause->subject, &agenda);
            finished = true;
        } else if (clause->kind == CLAUSE_RESET) {
            cursor->choices[cursor->choice_count++] = (struct choice){.clause = clause};
        } else if (clause->kind == CLAUSE_MOVE) {
            struct edge_span span = edges_of(cursor, clause->subject);
            struct choice *choice = &cursor->choices[cursor->choice_count++];
            *choice = (struct choice){clause, edge_span_find(span, clause->low)};
            while (choice->edge + 1 != span.end && choice->edge[1].event < clause->high &&
                   (ok = meet(cursor, rule, agenda)))
                choice->edge++;
        }
    }
    if (ok)
        cursor->choice_count = made;
    return ok;
}

bool cursor_branch(struct cursor *cursor, const struct rule *rule, const struct clause *clauses, size_t count)
{
    cursor->choice_count = 0;
    return meet(cursor, rule, (struct agenda){clauses, clauses + count, NULL});
}

bool cursor_find_step(struct cursor *cursor, const uint64_t *state, event_id event, const uint64_t *target)
{
    const struct rulebook *rulebook = cursor->rulebook;
    cursor->state = state;
    cursor->sought_event = event;
    cursor->sought_target = target;
    memcpy(cursor->base, state, rulebook->layout.words * sizeof *state);
    cursor_read_tables(cursor);
    if (!cursor_finish_enabling(cursor))
        return false;
    for (size_t word = 0; word < rulebook->bit_words; word++) {
        for (uint64_t bits = cursor->enabled[word] & rulebook->firing[word]; bits != 0; bits &= bits - 1) {
            const struct rule *rule =
                network_rule(rulebook->network, rulebook->effects[word * 64 + __builtin_ctzll(bits)].rule);
            if ((rule->wide || rule->event == event) &&
                !cursor_branch(cursor, rule, network_clauses(rulebook->network, rule), rule->clause_count))
                return cursor->sought_target == NULL;
        }
    }
    g_assert_not_reached();
}
