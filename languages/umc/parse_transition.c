/*   transition = [label ":"] ends "->" ends ["{" body "}"]  |  [label ":"] ends "-(" body ")->" ends
 *   ends       = path | "(" path {"," path} ")"
 *   body       = ["-" | event] ["[" [condition] "]"] ["/" actions] */
#include "languages/umc/parser.h"

/* Looks only so far ahead, so that a long list of names is not read again from each of them. */
enum { MOST_LOOK_AHEAD = 4096 };

static bool accept_label(struct scanner *scanner)
{
    struct scanner after = *scanner;
    scan_skip(&after);
    if (!scan_sees_name(scanner) || !umc_accept_colon(&after))
        return false;
    *scanner = after;
    return true;
}

bool umc_sees_transition(const struct scanner *scanner)
{
    struct scanner ahead = *scanner;
    ahead.failed = true; /* so that it reports nothing */
    accept_label(&ahead);
    bool joins = scan_accept(&ahead, "(");
    size_t names = 0;
    do {
        if (!scan_sees_name(&ahead) || ++names > MOST_LOOK_AHEAD)
            return false;
        scan_skip(&ahead);
    } while (scan_accept(&ahead, ".") || (joins && scan_accept(&ahead, ",")));
    return (!joins || scan_accept(&ahead, ")")) && scan_sees(&ahead, "-");
}

static void parse_ends(struct umc_parser *parser, GPtrArray *ends)
{
    bool several = scan_accept(parser->scanner, "(");
    do {
        struct span span;
        g_autoptr(GPtrArray) path = umc_parse_path(parser, &span);
        g_ptr_array_add(ends, umc_use_state(parser, path, path->len, span));
        if (ends->len > MOST_LOOK_AHEAD / 4)
            scan_fail(parser->scanner, span, "use several transitions",
                      "a join or a fork has at most %d ends", MOST_LOOK_AHEAD / 4);
    } while (several && scan_accept(parser->scanner, ","));
    if (several)
        scan_expect(parser->scanner, ")");
}

void umc_expect_declared(struct umc_parser *parser, uint32_t event, struct span span)
{
    const struct umc_event *used = umc_event_at(parser->system, event);
    if (umc_declaration_of(parser->class, event) == NULL)
        umc_warn(parser, span, "declare it after `Signals` or `Operations`, or mend its name or parameters",
                 "class '%s' declares no event '%s' with %u parameter%s", parser->class->name, used->name,
                 used->arity, used->arity == 1 ? "" : "s");
}

/* The parameters go by their declared names. The trigger's own serve where they mean nothing else. */
static const struct umc_declaration *parse_trigger(struct umc_parser *parser,
                                                   struct umc_transition *transition)
{
    uint32_t start = parser->scanner->at;
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    transition->trigger = umc_parse_event(parser, written);
    umc_expect_declared(parser, transition->trigger, scan_span_since(parser->scanner, start));
    const struct umc_declaration *declaration = umc_declaration_of(parser->class, transition->trigger);
    g_ptr_array_extend(parser->locals, declaration != NULL ? declaration->parameters : written, NULL, NULL);
    for (guint i = 0; i < written->len; i++)
        g_hash_table_insert(parser->aliases, written->pdata[i], GUINT_TO_POINTER(i + 1));
    return declaration;
}

static void emit_implicit_answer(struct umc_parser *parser)
{
    umc_emit(parser, UMC_OP_LOCAL, 0, 0);
    umc_emit_constant(parser, UMC_ZERO);
    umc_emit(parser, UMC_OP_SEND, UMC_EVENT_ANSWER, 0);
    umc_emit(parser, UMC_OP_DROP, 0, 0);
}

static void parse_body(struct umc_parser *parser, struct umc_transition *transition)
{
    struct scanner *scanner = parser->scanner;
    g_autoptr(GPtrArray) locals = parser->locals = g_ptr_array_new();
    g_autoptr(GHashTable) aliases = parser->aliases = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(locals, (char *)umc_intern(parser, "_caller"));
    const struct umc_declaration *declaration =
        !scan_accept(scanner, "-") && scan_sees_name(scanner) ? parse_trigger(parser, transition) : NULL;
    parser->on_operation = declaration != NULL && declaration->is_operation;
    if (scan_accept(scanner, "[") && !scan_accept(scanner, "]")) {
        umc_parse_guard(parser, transition->conjuncts);
        scan_expect(scanner, "]");
    }
    transition->action = parser->system->code->len;
    parser->answers_by_itself = false;
    if (scan_accept(scanner, "/"))
        umc_parse_actions(parser);
    else if (!scan_sees(scanner, "}") && !scan_sees(scanner, ")"))
        scan_expected(scanner, "`/`", "a transition is `a -> b { trigger [guard] / actions }`");
    if (declaration != NULL && declaration->is_operation && !declaration->has_result &&
        !parser->answers_by_itself)
        emit_implicit_answer(parser);
    umc_emit(parser, UMC_OP_END, 0, 0);
    parser->locals = NULL;
}

void umc_parse_transition(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner, ahead = *scanner;
    struct umc_transition *transition = umc_transition_new(parser->class);
    if (accept_label(&ahead)) {
        transition->label = umc_parse_name(parser, "a label");
        umc_accept_colon(scanner);
    }
    struct span first = scan_next_span(scanner);
    bool from_initial = scan_accept(&ahead, "initial") && !scan_sees(&ahead, ".");
    if (from_initial)
        scan_skip(scanner);
    else
        parse_ends(parser, transition->sources);
    bool body_first = !scan_sees(scanner, "->") && scan_accept(scanner, "-");
    transition->span = scan_span_since(scanner, first.start);
    if (body_first && scan_expect(scanner, "(")) {
        parse_body(parser, transition);
        scan_expect(scanner, ")");
    }
    scan_expect(scanner, "->");
    parse_ends(parser, transition->targets);
    if (from_initial)
        g_ptr_array_add(transition->sources, umc_use_initial(parser, transition->targets->pdata[0], first));
    if (!body_first) {
        transition->span = scan_span_since(scanner, first.start);
        if (scan_accept(scanner, "{")) {
            parse_body(parser, transition);
            scan_expect(scanner, "}");
        } else {
            transition->action = umc_emit(parser, UMC_OP_END, 0, 0);
        }
    }
}
