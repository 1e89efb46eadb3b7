/* Which names a definition really uses: the least fixpoint over its `and` group. With
 * I(x,y) = x!().I(x,y), y is only passed on to itself, so b does not occur in I(a,b). */
#include "languages/slmc/syntax/parser.h"

/* Marks a definition whose unguarded calls are being followed. */
#define CALLS_IN_PROGRESS UINT32_MAX

static bool measure(struct slmc_parser *parser, struct pi_definition *definition, uint32_t depth)
{
    definition->calls = CALLS_IN_PROGRESS;
    uint32_t calls = 1, threads = 0;
    for (uint32_t i = 0; i < definition->body.count; i++) {
        const struct pi_part *part = definition->body.parts[i];
        struct pi_definition *callee = part->callee;
        if (part->is_call) {
            if (callee->calls == CALLS_IN_PROGRESS)
                return scan_fail(
                    &parser->scanner, part->span, "put a prefix, such as `tau.`, before the call",
                    "'%s' calls itself before it takes a step", slmc_word(parser->file, callee->spelling));
            if (depth + MAX(callee->calls, 1) > SLMC_MAXIMUM_CALLS)
                return scan_fail(&parser->scanner, part->span, "write some of the callees out",
                                 "calls nest more than %d deep before a step", SLMC_MAXIMUM_CALLS);
            if (callee->calls == 0 && !measure(parser, callee, depth + 1))
                return false;
            calls = MAX(calls, callee->calls + 1);
        }
        threads = MIN(threads + (part->is_call ? callee->threads : 1), SLMC_MAXIMUM_THREADS + 1);
    }
    definition->calls = calls;
    definition->threads = threads;
    return true;
}

static void use(struct pi_variable *variable, GHashTable *globals)
{
    variable->is_used = true;
    if (variable->is_global)
        g_hash_table_add(globals, variable);
}

static void use_all(struct pi_variables variables, GHashTable *globals)
{
    for (uint32_t i = 0; i < variables.count; i++)
        use(variables.items[i], globals);
}

static void mark_uses(const struct pi_process *process, GHashTable *globals)
{
    for (uint32_t i = 0; i < process->count; i++) {
        const struct pi_part *part = process->parts[i];
        if (part->is_call)
            use_all(part->callee->globals, globals);
        for (uint32_t k = 0; k < part->arguments.count; k++)
            if (part->callee->parameters.items[k]->is_used)
                use(part->arguments.items[k], globals);
        for (uint32_t k = 0; k < part->branch_count; k++) {
            const struct pi_branch *branch = &part->branches[k];
            if (branch->channel != NULL)
                use(branch->channel, globals);
            if (branch->prefix != PI_INPUT)
                use_all(branch->names, globals);
            mark_uses(&branch->next, globals);
        }
    }
}

static void drop_unused_names(struct pi_process *process)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < process->private.count; i++)
        if (process->private.items[i]->is_used)
            process->private.items[kept++] = process->private.items[i];
    process->private.count = kept;
    for (uint32_t i = 0; i < process->count; i++)
        for (uint32_t k = 0; k < process->parts[i]->branch_count; k++)
            drop_unused_names(&process->parts[i]->branches[k].next);
}

static uint32_t count_uses(const struct pi_definition *definition)
{
    uint32_t count = definition->globals.count;
    for (uint32_t i = 0; i < definition->parameters.count; i++)
        count += definition->parameters.items[i]->is_used;
    return count;
}

static int compare_variables(const void *first, const void *second)
{
    uint32_t a = (*(struct pi_variable *const *)first)->number,
             b = (*(struct pi_variable *const *)second)->number;
    return (a > b) - (a < b);
}

/* Whether the definition turned out to use more than was known. */
static bool update_uses(struct slmc_parser *parser, struct pi_definition *definition)
{
    uint32_t before = count_uses(definition);
    g_autoptr(GHashTable) globals = g_hash_table_new(NULL, NULL);
    mark_uses(&definition->body, globals);
    unsigned count = 0;
    g_autofree void **found = g_hash_table_get_keys_as_array(globals, &count);
    if (count > SLMC_MAXIMUM_GLOBALS)
        return scan_fail(&parser->scanner, definition->span, "check a smaller part of the system",
                         "this process uses more than %d global names", SLMC_MAXIMUM_GLOBALS);
    if (count > definition->globals.count) {
        qsort(found, count, sizeof *found, compare_variables);
        definition->globals =
            (struct pi_variables){count, pool_copy(&parser->file->pool, found, count * sizeof *found)};
    }
    return count_uses(definition) > before;
}

void slmc_analyse(struct slmc_parser *parser, struct pi_definition *const *group, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (group[i]->calls == 0 && !measure(parser, group[i], 1))
            return;

    uint32_t first = group[0]->number;
    g_autofree GSList **callers = g_new0(GSList *, count);
    for (uint32_t i = 0; i < parser->calls->len; i++) {
        const struct pi_part *call = parser->calls->pdata[i];
        if (call->callee->number >= first)
            callers[call->callee->number - first] =
                g_slist_prepend(callers[call->callee->number - first], group[call->owner->number - first]);
    }
    /* Sweeps that change direction, so that a chain of calls takes few, whichever way it was written. */
    g_autofree bool *is_settled = g_new0(bool, count);
    for (bool again = true, backwards = true; again; backwards = !backwards) {
        again = false;
        for (uint32_t k = 0; k < count && !parser->scanner.failed; k++) {
            uint32_t i = backwards ? count - 1 - k : k;
            if (is_settled[i] || !budget_is_open(parser->file->pool.budget))
                continue;
            is_settled[i] = true;
            if (!update_uses(parser, group[i]))
                continue;
            for (GSList *caller = callers[i]; caller != NULL; caller = caller->next)
                is_settled[((struct pi_definition *)caller->data)->number - first] = false;
            again = true;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        g_slist_free(callers[i]);
        drop_unused_names(&group[i]->body);
    }
}
