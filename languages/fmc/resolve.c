#include "cspt/base/scc.h"
#include "languages/fmc/parser.h"

const struct fmc_definition *fmc_find_definition(const struct fmc_syntax *syntax, const char *name,
                                                 struct span mention, struct diagnostics *diagnostics)
{
    const struct fmc_definition *definition = g_hash_table_lookup(syntax->by_name, name);
    if (definition != NULL)
        return definition;
    g_autofree const char **names = g_new(const char *, syntax->definitions->len);
    for (guint i = 0; i < syntax->definitions->len; i++)
        names[i] = ((const struct fmc_definition *)syntax->definitions->pdata[i])->name;
    const char *near = diagnostics_near_name(name, names, syntax->definitions->len);
    struct diagnostic *error = diagnostics_error(diagnostics, mention, "`%s` is not defined", name);
    if (near != NULL)
        diagnostic_hint(error, "did you mean `%s`? If it is an action, write `.nil` after it", near);
    else
        diagnostic_hint(error, "define it; or, if it is an action, write `.nil` after it");
    return NULL;
}

static bool find_callee(struct fmc_parser *parser, const struct fmc_call *call)
{
    struct fmc_term *term = call->term;
    term->callee = fmc_find_definition(parser->syntax, call->name, term->span, parser->scanner.diagnostics);
    if (term->callee == NULL)
        return false;
    if (term->callee->net != NULL && call->caller->net == NULL)
        return scan_fail(&parser->scanner, term->span, "write `net` before this definition",
                         "`%s` is a net, and a term cannot become one", call->name);
    if (term->callee->parameter_count != term->argument_count)
        return scan_fail(&parser->scanner, term->span, "give one argument for each parameter",
                         "`%s` takes %u arguments, but is given %u", call->name,
                         term->callee->parameter_count, term->argument_count);
    return true;
}

/* The calls that no action guards. Those of one definition are together in the list. */
struct call_graph {
    const GArray *calls;
    uint32_t *first; /* by definition */
};

static uint32_t next_unguarded_callee(const void *context, uint32_t caller, uint32_t *position)
{
    const struct call_graph *graph = context;
    while (graph->first[caller] + *position < graph->calls->len) {
        const struct fmc_call *call =
            &g_array_index(graph->calls, struct fmc_call, graph->first[caller] + (*position)++);
        if (call->caller->number != caller)
            break;
        if (!call->is_guarded)
            return call->term->callee->number;
    }
    return SCC_NONE;
}

static bool recursion_is_guarded(struct fmc_parser *parser)
{
    const GArray *calls = parser->calls;
    size_t count = parser->syntax->definitions->len;
    g_autofree uint32_t *words = g_new0(uint32_t, (4 + SCC_SPARE_WORDS) * count);
    struct call_graph graph = {calls, words};
    for (guint i = calls->len; i-- > 0;)
        graph.first[g_array_index(calls, struct fmc_call, i).caller->number] = i;
    struct scc_search search = {.successor = next_unguarded_callee,
                                .graph = &graph,
                                .count = count,
                                .component = words + count,
                                .order = words + 2 * count,
                                .stack = words + 3 * count,
                                .spare = words + 4 * count};
    scc_find(&search);
    for (guint i = calls->len; i-- > 0;) {
        const struct fmc_call *call = &g_array_index(calls, struct fmc_call, i);
        if (call->is_guarded ||
            search.component[call->caller->number] != search.component[call->term->callee->number])
            continue;
        if (call->caller->net != NULL)
            return scan_fail(&parser->scanner, call->term->span, "only terms may be recursive",
                             "the net `%s` is a part of itself", call->name);
        return scan_fail(&parser->scanner, call->term->span, "put an action before the call; `tau` will do",
                         "`%s` can call itself before any action", call->name);
    }
    return true;
}

static bool renaming_keeps_arity(struct fmc_parser *parser, const struct fmc_net *renaming)
{
    struct fmc_channel *new = fmc_channel(parser->syntax, renaming->new_channel);
    const struct fmc_channel *old = fmc_channel(parser->syntax, renaming->old_channel);
    if (renaming->new_channel == FMC_TAU || old->first_use.source == NULL)
        return true;
    if (new->first_use.source == NULL)
        *new = (struct fmc_channel){new->name, old->arity, new->first_mention, renaming->span};
    return new->arity == old->arity ||
           scan_fail(&parser->scanner, renaming->span,
                     "give a channel the same number of arguments everywhere",
                     "`%s` has %u arguments, but `%s` has %u", old->name, old->arity, new->name, new->arity);
}

/* A misspelt name would silently synchronise, restrict or constrain nothing. */
static void warn_of_misspelt_channels(struct fmc_parser *parser)
{
    struct diagnostics *diagnostics = parser->scanner.diagnostics;
    g_autoptr(GHashTable) in_lower_case = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = FMC_TAU + 1; i < parser->syntax->channels->len; i++) {
        const struct fmc_channel *channel = fmc_channel(parser->syntax, i);
        bool is_new = g_hash_table_add(in_lower_case, g_ascii_strdown(channel->name, -1));
        if (!is_new || channel->first_use.source == NULL)
            diagnostic_hint(
                diagnostics_warning(diagnostics, channel->first_mention,
                                    is_new ? "no action is on the channel `%s`"
                                           : "`%s` differs from another channel only in its capitals",
                                    channel->name),
                "check the spelling, capitals included");
    }
}

bool fmc_resolve(struct fmc_parser *parser)
{
    for (guint i = 0; i < parser->calls->len; i++)
        if (!find_callee(parser, &g_array_index(parser->calls, struct fmc_call, i)))
            return false;
    for (guint i = 0; i < parser->renamings->len; i++)
        if (!renaming_keeps_arity(parser, parser->renamings->pdata[i]))
            return false;
    warn_of_misspelt_channels(parser);
    return recursion_is_guarded(parser);
}
