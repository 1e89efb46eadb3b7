/* Binding a whole file: its definitions, and each claim for each member of its block. */
#include "cctl2cspt/bind/binder.h"

struct bound_claims {
    struct claims claims;
    struct binder binder;
    GArray *items;
    GStringChunk *texts;
    GHashTable *claim_names; /* from a claim's name to its token */
    GHashTable *reported;    /* texts of diagnostics */
    bool allows_bare_atoms;
};

enum { MAXIMUM_ERRORS = 20 };

static const char *keep_text(struct bound_claims *bound, char *text)
{
    const char *kept = g_string_chunk_insert_const(bound->texts, text);
    g_free(text);
    return kept;
}

/* NULL after an error. */
static struct entry *define(struct binder *binder, const struct definition *definition,
                            const struct entry *const *scope)
{
    const struct entry *names = scope == NULL ? NULL : *scope;
    struct entry entry = {.name = definition->name->text,
                          .kind = ENTRY_PROP,
                          .outer = names,
                          .prop = definition,
                          .prop_scope = scope};
    const struct entry *earlier = binder_find(binder, names, entry.name);
    if (earlier != NULL) {
        struct diagnostic *error = diagnostics_error(binder->diagnostics, definition->name->span,
                                                     "'%s' is defined twice", entry.name);
        if (earlier->prop != NULL)
            diagnostic_note(error, earlier->prop->name->span, "it is also defined here");
        return NULL;
    }
    if (definition->kind == DEFINITION_CONSTANT && !bind_constant(binder, names, definition->value, &entry))
        return NULL;
    return g_memdup2(&entry, sizeof entry);
}

static bool define_top_names(struct binder *binder, const GPtrArray *definitions)
{
    for (guint i = 0; i < definitions->len; i++) {
        struct entry *entry = define(binder, definitions->pdata[i], NULL);
        if (entry == NULL)
            return false;
        g_hash_table_insert(binder->top_names, (void *)entry->name, entry);
    }
    return true;
}

/* Links the member's variables and the block's definitions into `*scope`. */
static bool define_block_names(struct binder *binder, const struct block *block, struct member *member,
                               const struct entry **scope)
{
    for (guint i = 0; i < member->bindings->len; i++) {
        struct entry *variable = member->bindings->pdata[i];
        variable->outer = *scope;
        *scope = variable;
    }
    for (guint i = 0; i < block->definitions->len; i++) {
        struct entry *entry = define(binder, block->definitions->pdata[i], scope);
        if (entry == NULL)
            return false;
        g_ptr_array_add(member->bindings, entry);
        *scope = entry;
    }
    return true;
}

static bool bind_part(struct binder *binder, struct context context, const struct cctl_node *node,
                      const struct formula **part)
{
    binder->nodes_left = FORMULA_MAXIMUM_SIZE;
    return node == NULL || (*part = bind_formula(binder, context, node)) != NULL;
}

/* A faulty prop is met at each of its uses, and a rounded bound once for each member of a family. */
static bool bind_part_once(struct bound_claims *bound, struct context context, const struct cctl_node *node,
                           const struct formula **part)
{
    struct binder binder = bound->binder;
    binder.diagnostics = diagnostics_new();
    bool is_bound = bind_part(&binder, context, node, part);
    if (diagnostics_count(binder.diagnostics) > 0 &&
        g_hash_table_add(bound->reported, diagnostics_text(binder.diagnostics)))
        diagnostics_move(bound->binder.diagnostics, binder.diagnostics);
    diagnostics_free(binder.diagnostics);
    return is_bound;
}

static bool claim_name(struct bound_claims *bound, const char *name, const struct token *token)
{
    const struct token *earlier = g_hash_table_lookup(bound->claim_names, name);
    if (earlier == NULL)
        return g_hash_table_insert(bound->claim_names, (void *)name, (void *)token);
    struct diagnostic *error =
        diagnostics_error(bound->binder.diagnostics, token->span, "two requirements are called '%s'", name);
    diagnostic_note(error, earlier->span, "the other is here");
    diagnostic_hint(error, "proofs and reports refer to requirements by name, so rename one");
    return false;
}

/* The first atom that only connectives stand above, or NULL. */
static const struct formula *find_bare_atom(const struct formula *formula)
{
    if (formula == NULL || formula->kind == FORMULA_EVENTS || formula->kind == FORMULA_FLUENT)
        return formula;
    if (formula->kind > FORMULA_IFF)
        return NULL;
    const struct formula *atom = find_bare_atom(formula->left);
    return atom != NULL ? atom : find_bare_atom(formula->right);
}

/* Such an atom speaks of the first instant alone, where nearly every safety property holds. */
static bool refuse_bare_atom(struct bound_claims *bound, const struct claim *claim,
                             const struct cctl_node *written)
{
    const struct formula *atom = written->kind == NODE_PATTERN ? NULL : find_bare_atom(claim->formula);
    if (atom == NULL || bound->allows_bare_atoms)
        return false;
    bool is_in_prop = atom->span.start < written->span.start || atom->span.end > written->span.end;
    struct diagnostic *error = diagnostics_error(
        bound->binder.diagnostics, is_in_prop ? written->span : atom->span,
        "'%s' is outside every temporal operator, so it speaks of the first instant only", atom->name);
    diagnostic_hint(
        error, "write 'always ...' if it is meant for all time, or 'initially ...' if not%s",
        claim->formula->propositional
            ? ""
            : "; an operator such as AG takes only what comes right after it, so 'AG a -> b' needs "
              "parentheses: 'AG (a -> b)'");
    return true;
}

static bool bind_claim(struct bound_claims *bound, const struct block *block,
                       const struct written_claim *written, const struct member *member,
                       const struct entry *names)
{
    struct claim claim = {
        .role = written->role,
        .kind = written->kind,
        .owner = block->owner,
        .owner_index = member->index,
        .span = phrase_span(written->whole),
        .name = keep_text(bound, g_strconcat(written->name->text, member->suffix, NULL)),
        .description =
            written->description == NULL ? NULL : keep_text(bound, token_unquoted(written->description)),
        .written = keep_text(bound, phrase_text(written->body)),
    };
    struct context context = {.names = names,
                              .instance = member->instance,
                              .negations = claim.role == CLAIM_ASSUME,
                              .is_about_environment =
                                  claim.role == CLAIM_ASSUME && claim.owner == OWNER_SYSTEM};
    if (!claim_name(bound, claim.name, written->name) ||
        !bind_part_once(bound, context, written->formula, &claim.formula) ||
        !bind_part_once(bound, context, written->from, &claim.from) ||
        !bind_part_once(bound, context, written->to, &claim.to) ||
        (written->formula != NULL && refuse_bare_atom(bound, &claim, written->formula)))
        return false;
    if (written->formula != NULL && written->formula->kind == NODE_PATTERN)
        claim.expansion = keep_text(bound, formula_text(claim.formula));
    g_array_append_val(bound->items, claim);
    return true;
}

static bool has_too_many_errors(const struct binder *binder)
{
    return diagnostics_error_count(binder->diagnostics) >= MAXIMUM_ERRORS;
}

static bool bind_block(struct bound_claims *bound, const struct block *block)
{
    g_autoptr(GPtrArray) members = bind_members(&bound->binder, block);
    if (members == NULL)
        return false;
    g_autofree const struct entry **scopes = g_new0(const struct entry *, members->len);
    for (guint i = 0; i < members->len; i++)
        if (!define_block_names(&bound->binder, block, members->pdata[i], &scopes[i]))
            return false;
    bool all_bound = true;
    for (guint c = 0; c < block->claims->len && !has_too_many_errors(&bound->binder); c++) {
        /* One error is enough for a whole family. */
        guint i = 0;
        while (i < members->len &&
               bind_claim(bound, block, block->claims->pdata[c], members->pdata[i], scopes[i]))
            i++;
        all_bound &= i == members->len;
    }
    return all_bound;
}

static bool bind_file(struct bound_claims *bound, const struct requirements *file)
{
    if (!define_top_names(&bound->binder, file->definitions))
        return false;
    bool all_bound = true;
    for (guint i = 0; i < file->blocks->len && !has_too_many_errors(&bound->binder); i++)
        all_bound &= bind_block(bound, file->blocks->pdata[i]);
    return all_bound;
}

struct claims *claims_bind(const struct requirements *requirements, struct script *script,
                           const struct vocabulary *vocabulary, struct diagnostics *diagnostics)
{
    struct formula_pool *pool = formula_pool_new(vocabulary == NULL ? 0 : vocabulary->tock_nanoseconds);
    struct bound_claims *bound = g_new(struct bound_claims, 1);
    *bound = (struct bound_claims){
        .binder = {script, vocabulary, pool, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free), 0,
                   diagnostics_new()},
        .items = g_array_new(false, false, sizeof(struct claim)),
        .texts = g_string_chunk_new(1024),
        .claim_names = g_hash_table_new(g_str_hash, g_str_equal),
        .reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .allows_bare_atoms = requirements != NULL && requirements->allows_bare_atoms,
    };
    bool all_bound = requirements == NULL || bind_file(bound, requirements);
    diagnostics_move(diagnostics, bound->binder.diagnostics);
    g_clear_pointer(&bound->binder.diagnostics, diagnostics_free);
    bound->claims = (struct claims){(const struct claim *)bound->items->data, bound->items->len, pool};
    if (all_bound)
        return &bound->claims;
    claims_free(&bound->claims);
    return NULL;
}

void claims_free(struct claims *claims)
{
    if (claims == NULL)
        return;
    struct bound_claims *bound = (struct bound_claims *)claims;
    formula_pool_free(claims->pool);
    g_hash_table_unref(bound->binder.top_names);
    g_array_unref(bound->items);
    g_string_chunk_free(bound->texts);
    g_hash_table_unref(bound->claim_names);
    g_hash_table_unref(bound->reported);
    g_free(bound);
}

const struct formula *claims_bind_formula(struct claims *claims, struct span text,
                                          struct diagnostics *diagnostics)
{
    struct binder binder = ((struct bound_claims *)claims)->binder;
    binder.diagnostics = diagnostics;
    struct requirements *parsed = requirements_parse_formula(text, diagnostics);
    const struct formula *formula = NULL;
    if (parsed != NULL)
        bind_part(&binder, (struct context){0}, parsed->formula, &formula);
    requirements_free(parsed);
    return formula;
}
