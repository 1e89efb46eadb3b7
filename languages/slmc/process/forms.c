/* A form's shape is found by writing it out as a list of tokens, in which names are numbered in the order in
 * which they first occur. */
#include "languages/slmc/process/forms.h"

struct pi_forms {
    struct pool pool;
    GPtrArray *all;
    const struct pi_form **plain; /* by part: the form in which all variables differ */
    GHashTable *aliased;          /* the other forms, by the number of the part and their places */
    GHashTable *shapes;           /* the first form with each list of tokens */
    uint32_t *tokens;             /* by variable, while a form is written out; else 0 */
};

enum token_kind { TOKEN_STRUCTURE, TOKEN_FREE, TOKEN_BOUND, TOKEN_NEW };

struct writing {
    struct pi_forms *forms;
    const uint32_t *places; /* NULL for the plain form */
    GArray *tokens;
    GPtrArray *free;
    uint32_t bound;
};

struct pi_forms *pi_forms_new(const struct slmc_file *file, struct budget *budget)
{
    struct pi_forms *forms = g_new(struct pi_forms, 1);
    *forms = (struct pi_forms){
        .pool = {.budget = budget},
        .all = g_ptr_array_new(),
        .plain = g_new0(const struct pi_form *, file->part_count),
        .aliased = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .shapes = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .tokens = g_new0(uint32_t, file->variable_count),
    };
    return forms;
}

void pi_forms_free(struct pi_forms *forms)
{
    g_ptr_array_unref(forms->all);
    g_hash_table_unref(forms->aliased);
    g_hash_table_unref(forms->shapes);
    g_free(forms->plain);
    g_free(forms->tokens);
    pool_clear(&forms->pool);
    g_free(forms);
}

const struct pi_form *pi_form_numbered(const struct pi_forms *forms, uint32_t number)
{
    return forms->all->pdata[number];
}

static uint32_t token_of(enum token_kind kind, uint32_t number)
{
    return number << 2 | kind;
}

static void write_number(struct writing *writing, uint32_t number)
{
    uint32_t token = token_of(TOKEN_STRUCTURE, number);
    g_array_append_val(writing->tokens, token);
}

static void write_name(struct writing *writing, struct pi_variable *variable)
{
    uint32_t *known = &writing->forms->tokens[variable->number];
    if (*known == 0) {
        uint32_t index = writing->free->len;
        *known = token_of(TOKEN_FREE, writing->places == NULL ? index : writing->places[index]);
        g_ptr_array_add(writing->free, variable);
    }
    g_array_append_val(writing->tokens, *known);
    /* Only its first occurrence says under how many prefixes a private name is made. */
    if ((*known & 3) == TOKEN_NEW)
        *known = token_of(TOKEN_BOUND, writing->bound++);
}

static void forget(struct writing *writing, struct pi_variables variables)
{
    for (uint32_t i = 0; i < variables.count; i++)
        writing->forms->tokens[variables.items[i]->number] = 0;
}

static int compare_branches(const void *first, const void *second)
{
    const struct pi_branch *a = *(struct pi_branch *const *)first, *b = *(struct pi_branch *const *)second;
    return (a->outline > b->outline) - (a->outline < b->outline);
}

static int compare_parts(const void *first, const void *second)
{
    const struct pi_part *a = *(struct pi_part *const *)first, *b = *(struct pi_part *const *)second;
    return (a->outline > b->outline) - (a->outline < b->outline);
}

static void write_part(struct writing *writing, const struct pi_part *part, uint32_t depth);

static void write_process(struct writing *writing, const struct pi_process *process, uint32_t depth)
{
    for (uint32_t i = 0; i < process->private.count; i++)
        writing->forms->tokens[process->private.items[i]->number] = token_of(TOKEN_NEW, depth);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (uint32_t i = 0; i < process->count; i++)
        if (!process->parts[i]->is_call || process->parts[i]->callee->threads > 0)
            g_ptr_array_add(parts, process->parts[i]);
    g_ptr_array_sort(parts, compare_parts);
    write_number(writing, parts->len);
    for (uint32_t i = 0; i < parts->len; i++)
        write_part(writing, parts->pdata[i], depth);
    forget(writing, process->private);
}

static void write_branch(struct writing *writing, const struct pi_branch *branch, uint32_t depth)
{
    write_number(writing, branch->prefix);
    write_number(writing, branch->names.count);
    if (branch->channel != NULL)
        write_name(writing, branch->channel);
    for (uint32_t i = 0; i < branch->names.count; i++)
        if (branch->prefix == PI_INPUT)
            writing->forms->tokens[branch->names.items[i]->number] = token_of(TOKEN_BOUND, writing->bound++);
        else
            write_name(writing, branch->names.items[i]);
    write_process(writing, &branch->next, depth + 1);
    if (branch->prefix == PI_INPUT)
        forget(writing, branch->names);
}

static void write_part(struct writing *writing, const struct pi_part *part, uint32_t depth)
{
    write_number(writing, part->branch_count);
    if (part->is_call) {
        write_number(writing, part->callee->number);
        for (uint32_t i = 0; i < part->arguments.count; i++)
            if (part->callee->parameters.items[i]->is_used)
                write_name(writing, part->arguments.items[i]);
        for (uint32_t i = 0; i < part->callee->globals.count; i++)
            write_name(writing, part->callee->globals.items[i]);
        return;
    }
    g_autoptr(GPtrArray) branches = g_ptr_array_new();
    for (uint32_t i = 0; i < part->branch_count; i++)
        g_ptr_array_add(branches, &part->branches[i]);
    g_ptr_array_sort(branches, compare_branches);
    for (uint32_t i = 0; i < branches->len; i++)
        write_branch(writing, branches->pdata[i], depth);
}

/* The form that `table` has under the key; `form` itself is entered if there is none. */
static struct pi_form *enter(struct pi_forms *forms, GHashTable *table, const void *key, size_t bytes,
                             struct pi_form *form)
{
    g_autoptr(GBytes) sought = g_bytes_new_static(key, bytes);
    struct pi_form *known = g_hash_table_lookup(table, sought);
    if (known == NULL && form != NULL)
        g_hash_table_insert(table, g_bytes_new_static(pool_copy(&forms->pool, key, bytes), bytes), form);
    return known != NULL ? known : form;
}

static struct pi_form *new_form(struct pi_forms *forms, const struct pi_part *part, const uint32_t *places)
{
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GPtrArray) free = g_ptr_array_new();
    struct writing writing = {forms, places, tokens, free, 0};
    write_part(&writing, part, 0);

    struct pi_form *form = POOL_ZEROED(&forms->pool, struct pi_form, 1);
    form->part = part;
    form->number = forms->all->len;
    form->variables =
        (struct pi_variables){free->len, pool_copy(&forms->pool, free->pdata, free->len * sizeof(void *))};
    uint32_t *own_places = POOL_TAKE(&forms->pool, uint32_t, free->len);
    for (uint32_t i = 0; i < free->len; i++) {
        own_places[i] = places == NULL ? i : places[i];
        form->arity = MAX(form->arity, own_places[i] + 1);
    }
    uint32_t *channels = POOL_ZEROED(&forms->pool, uint32_t, part->branch_count);
    for (uint32_t i = 0; i < part->branch_count; i++)
        if (part->branches[i].channel != NULL)
            channels[i] = forms->tokens[part->branches[i].channel->number] >> 2;
    form->places = own_places;
    form->channels = channels;
    form->shape = enter(forms, forms->shapes, tokens->data, tokens->len * sizeof(uint32_t), form)->number;
    forget(&writing, form->variables);
    g_ptr_array_add(forms->all, form);
    return form;
}

const struct pi_thread *pi_thread_new(struct pi_space *space, const struct pi_part *part)
{
    struct pi_forms *forms = space->forms;
    if (forms->plain[part->number] == NULL)
        forms->plain[part->number] = new_form(forms, part, NULL);
    const struct pi_form *plain = forms->plain[part->number];
    struct pi_thread *thread = pool_take(&space->pool, sizeof *thread + plain->arity * sizeof(pi_name));
    uint32_t *key = POOL_TAKE(&space->pool, uint32_t, plain->arity + 1), *places = key + 1, arity = 0;
    for (uint32_t i = 0; i < plain->arity; i++) {
        pi_name name = space->values[plain->variables.items[i]->number];
        for (places[i] = 0; places[i] < arity && thread->names[places[i]] != name;)
            places[i]++;
        if (places[i] == arity)
            thread->names[arity++] = name;
    }
    thread->form = plain;
    if (arity < plain->arity) {
        size_t bytes = (plain->arity + 1) * sizeof *key;
        key[0] = part->number;
        thread->form = enter(forms, forms->aliased, key, bytes, NULL);
        if (thread->form == NULL)
            thread->form = enter(forms, forms->aliased, key, bytes, new_form(forms, part, places));
    }
    return thread;
}
