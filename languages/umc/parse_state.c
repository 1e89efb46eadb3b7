/*   state     = "State" path ["=" substates]
 *   substates = substate { ("," | "/") substate }
 *   substate  = name [ "(" substates ")" | "[" substates "]" ]      with `[`, it is a region of its parent */
#include "languages/umc/parser.h"

enum { MOST_STATES = 100000, MOST_NAMESAKES = 1000, DEEPEST_STATE = 100 };

static size_t depth_of(const struct umc_state *state)
{
    size_t depth = 0;
    for (; state != NULL; state = state->parent)
        depth++;
    return depth;
}

static struct umc_state *add_state(struct umc_parser *parser, struct umc_state *parent, const char *name,
                                   struct span span)
{
    struct umc_class *class = parser->class;
    struct umc_state *state = g_new(struct umc_state, 1);
    *state = (struct umc_state){.name = name,
                                .span = span,
                                .parent = parent,
                                .children = g_ptr_array_new(),
                                .deferred = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                                .leaving = g_ptr_array_new()};
    g_ptr_array_add(class->states, state);
    if (parent != NULL)
        g_ptr_array_add(parent->children, state);
    GPtrArray *namesakes = g_hash_table_lookup(class->states_by_name, name);
    if (namesakes == NULL)
        g_hash_table_insert(class->states_by_name, (char *)name, namesakes = g_ptr_array_new());
    g_ptr_array_add(namesakes, state);
    if (class->states->len > MOST_STATES || namesakes->len > MOST_NAMESAKES ||
        depth_of(state) > DEEPEST_STATE)
        scan_fail(parser->scanner, span, "split the class",
                  "a class may have %d states, %d of one name, nested %d deep", MOST_STATES, MOST_NAMESAKES,
                  DEEPEST_STATE);
    return state;
}

GPtrArray *umc_parse_path(struct umc_parser *parser, struct span *span)
{
    uint32_t start = parser->scanner->at;
    GPtrArray *path = g_ptr_array_new();
    do {
        g_ptr_array_add(path, (char *)umc_parse_name(parser, "a state"));
    } while (path->len <= DEEPEST_STATE && scan_accept(parser->scanner, "."));
    *span = scan_span_since(parser->scanner, start);
    return path;
}

/* The state above the one at which the path starts, through `*above`; false if the path does not fit. */
static bool path_fits(const struct umc_state *state, const GPtrArray *path, size_t length,
                      const struct umc_state **above)
{
    for (; length > 0 && state != NULL && state->name == path->pdata[length - 1]; length--)
        state = state->parent;
    *above = state;
    return length == 0;
}

struct umc_state *umc_find_state(struct umc_parser *parser, const struct umc_class *class,
                                 const GPtrArray *path, size_t length, struct span span)
{
    const GPtrArray *namesakes = g_hash_table_lookup(class->states_by_name, path->pdata[length - 1]);
    struct umc_state *found = NULL, *other = NULL;
    for (guint i = 0; namesakes != NULL && i < namesakes->len; i++) {
        const struct umc_state *above = NULL;
        if (!path_fits(namesakes->pdata[i], path, length, &above))
            continue;
        /* A full name, with or without the top state's, is not ambiguous. */
        if (above == NULL || above->parent == NULL)
            return namesakes->pdata[i];
        other = found;
        found = namesakes->pdata[i];
    }
    if (other != NULL)
        scan_fail(parser->scanner, span, "put the name of a state around it first, as in `P.s`",
                  "there is such a state in both '%s' and '%s'", other->parent->name, found->parent->name);
    return found;
}

struct umc_state *umc_use_state(struct umc_parser *parser, const GPtrArray *path, size_t length,
                                struct span span)
{
    if (parser->class->states->len == 0)
        add_state(parser, NULL, umc_intern(parser, "Top"), span);
    if (length == 0)
        return parser->class->states->pdata[0];
    struct umc_state *state = umc_find_state(parser, parser->class, path, length, span);
    return state != NULL ? state
                         : add_state(parser, umc_use_state(parser, path, length - 1, span),
                                     path->pdata[length - 1], span);
}

/* Each region may have an `initial` of its own, so it is the one nearest to the target. If there is none yet,
 * it goes to the target's region, or else to the top state. */
struct umc_state *umc_use_initial(struct umc_parser *parser, struct umc_state *target, struct span span)
{
    const char *name = umc_intern(parser, "initial");
    const GPtrArray *namesakes = g_hash_table_lookup(parser->class->states_by_name, name);
    struct umc_state *around = target;
    while (around->parent != NULL && !around->parent->has_regions) {
        around = around->parent;
        for (guint i = 0; namesakes != NULL && i < namesakes->len; i++)
            if (((struct umc_state *)namesakes->pdata[i])->parent == around)
                return namesakes->pdata[i];
    }
    return add_state(parser, around == target && target->parent != NULL ? target->parent : around, name,
                     span);
}

static bool lies_within(const struct umc_state *state, const struct umc_state *outer)
{
    while (state != NULL && state != outer)
        state = state->parent;
    return state != NULL;
}

static size_t height_of(const struct umc_state *state)
{
    size_t height = 0;
    for (guint i = 0; i < state->children->len; i++) {
        size_t below = height_of(state->children->pdata[i]);
        height = MAX(height, below);
    }
    return height + 1;
}

/* A state whose own line came before the line that lists it was put under the top state for the time being.
 */
static struct umc_state *list_state(struct umc_parser *parser, struct umc_state *parent, const char *name,
                                    struct span span)
{
    const GPtrArray *namesakes = g_hash_table_lookup(parser->class->states_by_name, name);
    for (guint i = 0; namesakes != NULL && i < namesakes->len; i++) {
        struct umc_state *state = namesakes->pdata[i];
        if (!lies_within(parent, state) && g_hash_table_remove(parser->unplaced, state)) {
            if (depth_of(parent) + height_of(state) > DEEPEST_STATE)
                scan_fail(parser->scanner, span, "split the class", "states may nest %d deep", DEEPEST_STATE);
            g_ptr_array_remove(state->parent->children, state);
            g_ptr_array_add(parent->children, state);
            state->parent = parent;
        }
        if (state->parent == parent)
            return state;
    }
    return add_state(parser, parent, name, span);
}

static void parse_substates(struct umc_parser *parser, struct umc_state *parent)
{
    struct scanner *scanner = parser->scanner;
    for (bool more = true, has_commas = false, has_slashes = false; more;) {
        struct span span = scan_next_span(scanner);
        struct umc_state *state = list_state(parser, parent, umc_parse_name(parser, "a state"), span);
        bool is_region = scan_accept(scanner, "[");
        if (is_region || (!umc_sees_transition(scanner) && scan_accept(scanner, "("))) {
            parse_substates(parser, state);
            scan_expect(scanner, is_region ? "]" : ")");
        }
        span = scan_next_span(scanner);
        has_commas |= scan_sees(scanner, ",");
        has_slashes |= scan_sees(scanner, "/");
        if (has_commas && has_slashes)
            scan_fail(scanner, span, "give each region a name, and a `State` line of its own",
                      "a state has either alternatives, with `,`, or regions, with `/`");
        parent->has_regions |= is_region || has_slashes;
        more = scan_accept(scanner, ",") || scan_accept(scanner, "/");
    }
}

void umc_parse_state_line(struct umc_parser *parser)
{
    struct scanner *scanner = parser->scanner;
    struct span span;
    g_autoptr(GPtrArray) path = umc_parse_path(parser, &span);
    if (parser->class->states->len == 0)
        add_state(parser, NULL, path->pdata[0], span);
    guint known = parser->class->states->len;
    struct umc_state *state = umc_use_state(parser, path, path->len, span);
    if (path->len == 1 && parser->class->states->len > known)
        g_hash_table_add(parser->unplaced, state);
    if (scan_accept(scanner, "="))
        parse_substates(parser, state);
    scan_accept(scanner, ";");
    if (!umc_accept_keyword(scanner, "Defers"))
        return;
    do {
        uint32_t start = scanner->at;
        g_autoptr(GPtrArray) parameters = g_ptr_array_new();
        uint32_t event = umc_parse_event(parser, parameters);
        umc_expect_declared(parser, event, scan_span_since(scanner, start));
        g_array_append_val(state->deferred, event);
    } while (scan_accept(scanner, ","));
}
