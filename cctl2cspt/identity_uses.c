#include "cctl2cspt/identity_uses.h"

#include "cctl2cspt/syntax/tree.h"
#include "cspt/identity/identity.h"

/* The file is walked twice, since a name must be declared before any expression is used. */
struct walk {
    struct identities *identities;
    struct script *script;
    bool declaring;
};

static void declare(const struct walk *walk, const struct token *name)
{
    if (walk->declaring && name != NULL)
        identities_declare(walk->identities, name->text, name->span);
}

static void use(const struct walk *walk, enum identity_use kind, const struct token *name,
                struct phrase phrase)
{
    if (!walk->declaring && phrase.first != phrase.end &&
        !(phrase.first + 1 == phrase.end && token_is(phrase.first, "inf")))
        identities_use(walk->identities, kind, name == NULL ? NULL : name->text, phrase_span(phrase));
}

/* `outermost` is whether only conjunctions lie above the node. The parser limits the depth. */
static void walk_formula(const struct walk *walk, const struct cctl_node *node, bool outermost)
{
    if (node == NULL)
        return;
    outermost &=
        (node->kind == NODE_QUANTIFIER || node->kind == NODE_OPERATOR) && node->operation == FORMULA_AND;
    declare(walk, node->variable);
    if (node->kind == NODE_QUANTIFIER)
        use(walk, outermost ? USE_EACH : USE_COMBINED, node->variable, node->phrase);
    else if (node->kind == NODE_ATOM || (node->kind == NODE_SET && node->right == NULL))
        use(walk, USE_ATOM, NULL, node->phrase);
    use(walk, USE_NUMBER, NULL, node->low);
    use(walk, node->bound_may_be_events ? USE_ATOM : USE_NUMBER, NULL, node->high);
    const struct cctl_node *operands[] = {node->left, node->right, node->opens, node->closes};
    for (size_t i = 0; i < G_N_ELEMENTS(operands); i++)
        walk_formula(walk, operands[i], outermost);
}

static void walk_definitions(const struct walk *walk, const GPtrArray *definitions)
{
    for (size_t i = 0; i < definitions->len; i++) {
        const struct definition *definition = definitions->pdata[i];
        declare(walk, definition->name);
        if (definition->parameters != NULL && walk->declaring) {
            g_autoptr(GArray) items = phrase_items(definition->parameters);
            g_autoptr(GPtrArray) names = g_ptr_array_new();
            for (size_t k = 0; k < items->len; k++) {
                declare(walk, g_array_index(items, struct phrase, k).first);
                g_ptr_array_add(names, (char *)g_array_index(items, struct phrase, k).first->text);
            }
            identities_declare_parameters(walk->identities, definition->name->text, names);
        }
        if (definition->kind == DEFINITION_CONSTANT)
            use(walk, USE_VALUE, definition->name, definition->value);
        walk_formula(walk, definition->body, false);
        walk_formula(walk, definition->until, false);
    }
}

static void walk_header(const struct walk *walk, struct phrase header)
{
    if (header.first == NULL || header.first + 1 >= header.end)
        return;
    for (const struct token *token = header.first + 1; token < header.end; token++)
        if (token->kind == TOKEN_NAME && !token_is_one_of(token, "true false") &&
            !script_declares(walk->script, token->text))
            declare(walk, token);
    use(walk, USE_COMPONENT, header.first, header);
}

void requirements_use_identities(const struct requirements *requirements, struct script *script,
                                 struct identities *identities)
{
    for (int declaring = 1; declaring >= 0; declaring--) {
        struct walk walk = {identities, script, declaring};
        walk_definitions(&walk, requirements->definitions);
        for (size_t i = 0; i < requirements->blocks->len; i++) {
            const struct block *block = requirements->blocks->pdata[i];
            if (block->owner != OWNER_SYSTEM)
                walk_header(&walk, block->header);
            walk_definitions(&walk, block->definitions);
            for (size_t k = 0; k < block->claims->len; k++) {
                const struct written_claim *claim = block->claims->pdata[k];
                walk_formula(&walk, claim->formula, true);
                walk_formula(&walk, claim->from, false);
                walk_formula(&walk, claim->to, false);
            }
        }
    }
}
