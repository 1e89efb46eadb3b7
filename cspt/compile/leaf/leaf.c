#include "cspt/compile/leaf/leaf.h"

#include <string.h>

#include "cspt/compile/leaf/lift.h"

/* The memory that a compression may take, as a normal form can be exponentially larger than its machine. */
enum { ALLOWED_BYTES = 1 << 20, ALLOWED_BYTES_PER_EDGE = 512 };

struct leaf *leaf_from_lts(struct lts *lts, struct budget *budget)
{
    struct leaf *leaf = g_new0(struct leaf, 1);
    leaf->lts = lts;
    leaf->budget = budget;
    return leaf;
}

struct leaf *leaf_new(struct origin *origin, struct budget *budget)
{
    if (origin == NULL)
        return NULL;
    struct leaf *leaf = leaf_from_lts(NULL, budget);
    leaf->origin = origin;
    leaf->expansion = expansion_new(origin, budget);
    if (leaf->expansion == NULL)
        g_clear_pointer(&leaf, leaf_free);
    return leaf;
}

struct leaf *leaf_enumerate(struct origin *origin, size_t state_limit, struct budget *budget)
{
    uint64_t *states = NULL;
    struct lts *lts = lts_from_machine(&origin->machine, state_limit, budget, &states);
    if (lts == NULL)
        return NULL;
    struct leaf *leaf = leaf_from_lts(lts, budget);
    leaf->origin = origin;
    leaf->origin_states = states;
    return leaf;
}

void leaf_free(struct leaf *leaf)
{
    if (leaf == NULL)
        return;
    lts_free(leaf->lts);
    expansion_free(leaf->expansion);
    origin_free(leaf->origin);
    budget_release(leaf->origin_states);
    lts_free(leaf->unreduced);
    budget_release(leaf->classes);
    budget_free(leaf->allowance);
    g_free(leaf);
}

bool leaf_make_explicit(struct leaf *leaf, const struct ranges *wanted)
{
    leaf->lts = expansion_extract(leaf->expansion, wanted, &leaf->origin_states);
    g_clear_pointer(&leaf->expansion, expansion_free);
    return leaf->lts != NULL;
}

/* Takes `lts`. */
static struct lts *with_root(struct lts *lts, struct budget *budget)
{
    struct lts_builder builder = {.budget = budget};
    lts_builder_add(&builder, 0, EVENT_TAU, 1);
    for (uint32_t state = 0; state < lts->state_count; state++)
        LTS_FOR_EDGES (edge, lts, state)
            lts_builder_add(&builder, state + 1, edge->event, edge->target + 1);
    struct lts *rooted = lts_builder_finish(&builder, lts->state_count + 1);
    lts_free(lts);
    return rooted;
}

bool leaf_reduce(struct leaf *leaf, enum compression compression, const struct compile_options *options)
{
    if (compression == COMPRESSION_EXPLICATE || options->compress == NULL)
        return true;
    bool by_classes = compression == COMPRESSION_STRONG || compression == COMPRESSION_BRANCHING ||
                      compression == COMPRESSION_TAU_LOOPS;
    if (!by_classes)
        leaf->allowance = budget_share(
            leaf->budget, ALLOWED_BYTES + (size_t)ALLOWED_BYTES_PER_EDGE * lts_edge_count(leaf->lts), 0);
    struct lts *reduced = by_classes ? options->quotient(leaf->lts, compression, leaf->budget, &leaf->classes)
                                     : options->compress(leaf->lts, compression, leaf->allowance);
    if (reduced == NULL)
        return budget_is_open(leaf->budget) && !by_classes &&
               leaf_reduce(leaf, COMPRESSION_BRANCHING, options);
    bool needs_root = leaf->starts_late && compression != COMPRESSION_STRONG && !lift_is_stable(leaf->lts, 0);
    if (by_classes && reduced->state_count + needs_root >= leaf->lts->state_count) {
        lts_free(reduced);
        g_clear_pointer(&leaf->classes, budget_release);
        return true;
    }
    leaf->unreduced = leaf->lts;
    leaf->literal = false;
    leaf->rooted = needs_root;
    leaf->has_acceptances = compression == COMPRESSION_NORMAL || compression == COMPRESSION_DIAMOND;
    leaf->lts = needs_root ? with_root(reduced, leaf->budget) : reduced;
    return leaf->lts != NULL;
}

unsigned leaf_bits(const struct leaf *leaf)
{
    if (leaf->lts == NULL)
        return EXPANSION_BITS;
    return leaf->lts->state_count == 1 ? 0 : g_bit_storage(leaf->lts->state_count - 1);
}

/* For a path through the states that `origin_states` lists. */
static bool concretise_unreduced(struct leaf *leaf, const struct path *path, struct concrete_run *concrete)
{
    size_t words = leaf->origin->machine.words;
    g_autofree uint64_t *states = g_new(uint64_t, (path->length + 1) * words);
    for (size_t i = 0; i <= path->length; i++)
        memcpy(states + i * words, leaf->origin_states + path->states[i] * words, words * sizeof *states);
    struct path inner = *path;
    inner.states = states;
    return leaf->origin->concretise(leaf->origin, &inner, concrete);
}

bool leaf_concretise(struct leaf *leaf, const struct path *path, struct concrete_run *concrete)
{
    if (leaf->expansion != NULL)
        return expansion_concretise(leaf->expansion, path, concrete);
    if (leaf->unreduced == NULL)
        return concretise_unreduced(leaf, path, concrete);
    struct lifted lifted = {0};
    struct concrete_run inner = concrete_run_new();
    bool ok = lift_path(leaf, path, &lifted) && concretise_unreduced(leaf, &lifted.path, &inner);
    if (ok)
        lifted_join(path, &lifted, &inner, concrete);
    concrete_run_clear(&inner);
    lifted_clear(&lifted);
    return ok;
}
