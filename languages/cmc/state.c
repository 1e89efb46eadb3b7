#include "languages/cmc/state.h"

void cows_space_init(struct cows_space *space, const struct cows_program *program, struct budget *budget)
{
    *space = (struct cows_space){.program = program,
                                 .pool = {.budget = budget},
                                 .shapes = numbering_new(0, budget),
                                 .states = numbering_new(0, budget)};
}

void cows_space_clear(struct cows_space *space)
{
    pool_clear(&space->pool);
    numbering_free(space->shapes);
    numbering_free(space->states);
    budget_release(space->hashes);
}

struct cows_part *cows_add(struct cows_space *space, struct cows_part *parent, enum cows_part_kind kind)
{
    struct cows_part *part = POOL_TAKE(&space->pool, struct cows_part, 1);
    *part = (struct cows_part){.kind = kind, .parent = parent};
    if (parent != NULL) {
        part->next = parent->first;
        parent->first = part;
    }
    return part;
}

void cows_add_leaf(struct cows_space *space, struct cows_part *parent, const struct cows_token *tokens,
                   uint32_t shape)
{
    struct cows_part *leaf = cows_add(space, parent, PART_LEAF);
    leaf->tokens = tokens;
    leaf->shape = shape;
}

static void activate_declaration(struct cows_space *space, struct cows_part *parent,
                                 const struct cows_token *declaration)
{
    struct cows_token bound = declaration[1];
    enum cows_kind kind = bound.kind == COWS_BOUND_VARIABLE ? COWS_VARIABLE
                          : bound.kind == COWS_BOUND_LABEL  ? COWS_LABEL
                                                            : COWS_UNBORN;
    space->opened[bound.number] = (struct cows_token){kind, bound.detail, space->next_number++};
    if (kind == COWS_LABEL) {
        parent = cows_add(space, parent, PART_SCOPE);
        parent->label = space->opened[bound.number];
    }
    cows_activate(space, parent, declaration);
    space->opened[bound.number].kind = COWS_NAME;
}

void cows_activate(struct cows_space *space, struct cows_part *parent, const struct cows_token *head)
{
    FOR_UNITS (unit, head) {
        if (unit->kind == COWS_DECLARATION) {
            activate_declaration(space, parent, unit);
        } else if (unit->kind == COWS_BLOCK) {
            cows_activate(space, cows_add(space, parent, PART_BLOCK), unit);
        } else {
            struct cows_token *tokens = pool_copy(&space->pool, unit, unit->number * sizeof *unit);
            for (uint32_t i = 0; i < unit->number; i++)
                if (cows_is_bound(tokens[i]) && space->opened[tokens[i].number].kind != COWS_NAME)
                    tokens[i] = space->opened[tokens[i].number];
            cows_add_leaf(space, parent, tokens, NUMBERING_NONE);
        }
    }
}

bool cows_same_leaf(const struct cows_part *part, const struct cows_token *tokens)
{
    return part->kind == PART_LEAF && part->tokens->number == tokens->number &&
           memcmp(part->tokens, tokens, tokens->number * sizeof *tokens) == 0;
}
