#include "languages/fmc/parser.h"

static struct fmc_net *new_net(struct fmc_parser *parser, uint32_t start, struct fmc_net net)
{
    net.span = scan_span_since(&parser->scanner, start);
    net.operands = fmc_keep(parser, g_memdup2(net.operands, net.operand_count * sizeof *net.operands));
    return fmc_keep(parser, g_memdup2(&net, sizeof net));
}

static uint32_t parse_visible_channel(struct fmc_parser *parser)
{
    struct span span = scan_next_span(&parser->scanner);
    uint32_t channel = fmc_parse_channel(parser);
    if (channel == FMC_TAU)
        scan_fail(&parser->scanner, span, "leave it out, or give the action another name",
                  "`tau` and `i` are internal: they cannot be synchronised, restricted or renamed");
    return channel;
}

/* One channel, and one more after each `separator`. */
static const struct event_set *parse_channels(struct fmc_parser *parser, const char *separator)
{
    g_autoptr(GArray) channels = g_array_new(false, false, sizeof(event_id));
    do {
        event_id channel = parse_visible_channel(parser);
        g_array_append_val(channels, channel);
    } while (scan_accept(&parser->scanner, separator));
    return fmc_keep(parser, event_set_new((event_id *)channels->data, channels->len));
}

/* From after the `[`. */
static const struct fmc_net *parse_renaming(struct fmc_parser *parser, uint32_t start,
                                            const struct fmc_net *operand)
{
    struct fmc_net net = {.kind = FMC_RENAMING, .operands = &operand, .operand_count = 1};
    net.new_channel = fmc_parse_channel(parser);
    scan_expect(&parser->scanner, "/");
    net.old_channel = parse_visible_channel(parser);
    scan_expect(&parser->scanner, "]");
    struct fmc_net *renaming = new_net(parser, start, net);
    g_ptr_array_add(parser->renamings, renaming);
    return renaming;
}

static const struct fmc_net *parse_part(struct fmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t start = scanner->at;
    const struct fmc_net *part = NULL;
    if (scan_accept(scanner, "(") && scan_enter(scanner)) {
        part = fmc_parse_net(parser);
        scan_leave(scanner);
        scan_expect(scanner, ")");
    } else {
        part = new_net(parser, start, (struct fmc_net){.kind = FMC_INSTANCE, .call = fmc_parse_call(parser)});
    }
    for (;;) {
        if (scan_accept(scanner, "["))
            part = parse_renaming(parser, start, part);
        else if (scan_accept(scanner, "\\"))
            part = new_net(parser, start,
                           (struct fmc_net){.kind = FMC_RESTRICTION,
                                            .channels = parse_channels(parser, "\\"),
                                            .operands = &part,
                                            .operand_count = 1});
        else
            return part;
    }
}

/* The list of a parallel operator, or NULL if none comes next. */
static const struct event_set *parse_operator(struct fmc_parser *parser)
{
    if (!scan_accept(&parser->scanner, "/"))
        return NULL;
    const struct event_set *channels = scan_sees(&parser->scanner, "/")
                                           ? fmc_keep(parser, event_set_new(NULL, 0))
                                           : parse_channels(parser, ",");
    scan_expect(&parser->scanner, "/");
    return channels;
}

const struct fmc_net *fmc_parse_net(struct fmc_parser *parser)
{
    struct scanner *scanner = &parser->scanner;
    uint32_t start = scanner->at;
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    const struct event_set *channels = NULL;
    for (;;) {
        g_ptr_array_add(operands, (void *)parse_part(parser));
        uint32_t operator_start = scanner->at;
        const struct event_set *list = parse_operator(parser);
        if (list == NULL)
            break;
        if (channels != NULL && (list->count != channels->count || !event_set_is_subset(list, channels)))
            scan_fail(scanner, scan_span_since(scanner, operator_start),
                      "add parentheses, as in `(P /a/ Q) // R`",
                      "this parallel operator has another list than the one before it");
        channels = list;
    }
    if (channels == NULL)
        return operands->pdata[0];
    return new_net(parser, start,
                   (struct fmc_net){.kind = FMC_PARALLEL,
                                    .channels = channels,
                                    .operands = (const struct fmc_net **)operands->pdata,
                                    .operand_count = operands->len});
}
