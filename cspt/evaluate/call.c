/* Names, closures, calls and thunks. */
#include "cspt/evaluate/build.h"
#include "cspt/evaluate/expression.h"
#include "cspt/evaluate/sequence.h"
#include "cspt/evaluate/set.h"
#include "cspt/evaluate/show.h"

enum {
    SPECULATION_FUEL = 2000,
    SPECULATIONS_BEFORE_GIVING_UP = 8,
    /* A function is memoised once one of its calls has taken this many steps. */
    SLOW_CALL_STEPS = 400,
    /* Within this much stack a tail call is like any other, so that it is memoised and an error shows it. */
    SHALLOW_STACK_BYTES = 1 << 20,
    MOST_TAIL_CALLS = 2000000,
};

static inline struct symbols captured_by(struct script *script, const struct node *node)
{
    struct symbols known = facts_of(script, node)->captured;
    return known.at != NULL ? known : captured_symbols(script, node);
}

void capture(struct script *script, struct list *items, const struct node *node)
{
    struct symbols symbols = captured_by(script, node);
    for (size_t i = 0; i < symbols.count; i++)
        list_add(script, items, script->symbols[symbols.at[i]->id].value);
}

const struct value *const *restore(struct script *script, const struct node *node,
                                   const struct value *const *items)
{
    struct symbols symbols = facts_of(script, node)->captured;
    for (size_t i = 0; i < symbols.count; i++)
        bind_symbol(script, symbols.at[i], items[i]);
    return items + symbols.count;
}

static const struct value *closure(struct script *script, enum value_kind kind, unsigned form,
                                   const void *head, const struct node *node)
{
    struct list *items = list_open(script);
    capture(script, items, node);
    return value_from(script, kind, form, head, items);
}

static const struct value *definition_thunk(struct script *script, const struct symbol *symbol)
{
    return closure(script, VALUE_THUNK, THUNK_DEFINITION, symbol, symbol->declaration);
}

static const struct value *value_of_name(struct script *script, const struct node *name)
{
    const struct symbol *symbol = name->symbol;
    switch (symbol->kind) {
    case SYMBOL_DEFINITION:
        if (symbol->declaration->kind == NODE_FUNCTION)
            return closure(script, VALUE_FUNCTION, 0, symbol->declaration, symbol->declaration);
        return is_named_process(script, name) ? value_process(build_call(script, name))
                                              : definition_thunk(script, symbol);
    case SYMBOL_NAMETYPE:
        return definition_thunk(script, symbol);
    case SYMBOL_DATATYPE:
    case SYMBOL_SUBTYPE:
        return value_new(script, VALUE_RULE, RULE_DATATYPE, symbol, NULL, 0);
    default:
        return value_symbol(script, symbol);
    }
}

const struct value *look_up(struct script *script, const struct node *name)
{
    const struct symbol *symbol = name->symbol;
    struct symbol_state *state = &script->symbols[symbol->id];
    if (symbol->kind == SYMBOL_VARIABLE || state->plain)
        return state->value;
    if (symbol->kind == SYMBOL_BUILTIN) {
        struct node_facts *facts = facts_of(script, name);
        return facts->constant != NULL ? facts->constant : (facts->constant = builtin_value(script, name));
    }
    if (symbol->kind == SYMBOL_DEFINITION && !symbol->global)
        return value_of_name(script, name);
    if (state->value == NULL)
        state->value = value_of_name(script, name);
    return state->value;
}

struct speculation {
    const struct node *node;
    const struct value *value;
};

static void speculate(struct script *script, void *argument)
{
    struct speculation *speculation = argument;
    script->context.speculating = true;
    speculation->value = evaluate(script, speculation->node);
}

const struct value *delay(struct script *script, const struct node *node)
{
    if (node->kind == NODE_NAME && node->symbol->kind != SYMBOL_BUILTIN) {
        const struct value *value = look_up(script, node);
        bool known = kind_of(value) == VALUE_THUNK && value->memo != NULL && value->memo != IN_PROGRESS;
        return known ? value->memo : value;
    }
    struct node_facts *facts = facts_of(script, node);
    if (facts->failed_speculations < SPECULATIONS_BEFORE_GIVING_UP) {
        /* Within a speculation, a failure makes a thunk of the whole of it. */
        if (script->context.speculating)
            return evaluate(script, node);
        struct speculation speculation = {node, NULL};
        enum failure failure = attempt(script, SPECULATION_FUEL, speculate, &speculation);
        if (failure == FAILURE_NONE)
            return speculation.value;
        facts->failed_speculations += failure == FAILURE_FUEL;
    }
    return closure(script, VALUE_THUNK, THUNK_EXPRESSION, node, node);
}

static void bind_plain(struct script *script, const struct node *binding)
{
    const struct value *value = delay(script, binding->right);
    if ((binding->left->kind == NODE_VARIABLE || is_normal(value)) && match(script, binding->left, value))
        return;
    struct list *binders = list_open(script);
    add_binders(script, binders, binding->left);
    for (size_t i = 0; i < binders->count; i++)
        bind_symbol(script, binders->symbols[i], definition_thunk(script, binders->symbols[i]));
    list_close(script, binders);
}

void enter_let(struct script *script, const struct node *let)
{
    for (const struct node *const *binding = plain_bindings(script, let); *binding != NULL; binding++)
        bind_plain(script, *binding);
}

static bool match_all(struct script *script, const struct nodes *patterns,
                      const struct value *const *arguments)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (patterns->at[i]->kind == NODE_VARIABLE)
            bind_symbol(script, patterns->at[i]->symbol, arguments[i]);
        else if (!match(script, patterns->at[i], arguments[i]))
            return false;
    }
    return true;
}

static bool match_clause(struct script *script, const struct node *clause,
                         const struct value *const *arguments)
{
    for (size_t i = 0; i < clause->items.count; i++) {
        if (!match_all(script, &clause->items.at[i]->items, arguments))
            return false;
        arguments += clause->items.at[i]->items.count;
    }
    return true;
}

const struct node *enter_call(struct script *script, const struct node *declaration,
                              const struct value *const *items)
{
    spend(script, 1);
    const struct value *const *arguments = restore(script, declaration, items);
    if (declaration->kind == NODE_BINDING ||
        (declaration->kind == NODE_LAMBDA && match_all(script, &declaration->items, arguments)))
        return declaration->right;
    for (size_t i = 0; declaration->kind == NODE_FUNCTION && i < declaration->items.count; i++)
        if (match_clause(script, declaration->items.at[i], arguments))
            return declaration->items.at[i]->right;
    if (script->context.diagnostics != NULL) {
        g_autoptr(GString) call = g_string_new(NULL);
        show_call(script, declaration, items, call);
        script->context.at = declaration->kind == NODE_FUNCTION ? declaration->items.at[0] : declaration;
        diagnostic_hint(report(script, "no clause matches %s", call->str),
                        "add a clause for these arguments");
    }
    unwind(script, FAILURE_ERROR);
}

static void add_arguments(struct script *script, struct list *items, const struct node *node)
{
    if (node->kind != NODE_APPLY)
        return;
    check_depth(script);
    add_arguments(script, items, node->left);
    for (size_t i = 0; i < node->items.count; i++)
        list_add(script, items, delay(script, node->items.at[i]));
}

void add_call_items(struct script *script, struct list *items, const struct node *node)
{
    capture(script, items, called_declaration(node));
    add_arguments(script, items, node);
}

/* The expression that gives `node` its value, past any `if` and `let`. */
static const struct node *enter_tail(struct script *script, const struct node *node)
{
    while (node->kind == NODE_IF || node->kind == NODE_LET) {
        if (node->kind == NODE_LET)
            enter_let(script, node);
        node =
            node->kind == NODE_IF && evaluate_condition(script, node->condition) ? node->left : node->right;
    }
    return node;
}

/* Evaluates the call of `frame`, whose place each tail call takes. */
static const struct value *call_in_place(struct script *script, struct frame *frame)
{
    struct list *lists[] = {list_open(script), NULL};
    lists[1] = list_open(script);
    size_t mark = script->trail_count;
    for (size_t turn = 0; turn < MOST_TAIL_CALLS; turn++) {
        const struct node *node = enter_tail(script, enter_call(script, frame->declaration, frame->items));
        if (node->kind != NODE_APPLY || called_declaration(node) == NULL || is_named_process(script, node)) {
            const struct value *value = evaluate(script, node);
            list_close(script, lists[0]);
            return value;
        }
        struct list *items = lists[turn % 2];
        items->count = 0;
        add_call_items(script, items, node);
        trail_undo(script, mark);
        script->context.at = node;
        *frame = (struct frame){frame->caller, called_declaration(node), node, items->values};
    }
    fail_too_deep(script);
}

static const struct value *call(struct script *script, const struct node *declaration,
                                const struct value *const *items)
{
    const struct node *place = script->context.at;
    struct frame frame = {script->context.frame, declaration, place, items};
    script->context.frame = &frame;
    size_t mark = script->trail_count;
    uint64_t steps = script->steps;
    const struct value *value = stack_used(script) < SHALLOW_STACK_BYTES
                                    ? evaluate(script, enter_call(script, declaration, items))
                                    : call_in_place(script, &frame);
    if (script->steps - steps > SLOW_CALL_STEPS)
        facts_of(script, declaration)->memoised = true;
    trail_undo(script, mark);
    script->context.frame = frame.caller;
    script->context.at = place;
    return value;
}

static const struct value *apply_function(struct script *script, const struct value *function,
                                          const struct list *arguments)
{
    const struct node *declaration = function->node;
    const struct nodes *lists = declaration->kind == NODE_FUNCTION ? &declaration->items.at[0]->items : NULL;
    size_t wanted = (lists == NULL ? declaration : lists->at[function->form])->items.count;
    if (wanted != arguments->count)
        fail(script, "the function takes %zu arguments, and is given %zu", wanted, arguments->count);
    bool complete = lists == NULL || function->form + 1U == lists->count;
    bool memoised = facts_of(script, declaration)->memoised;
    if (complete && !memoised && function->count == 0)
        return call(script, declaration, arguments->values);
    struct list *items = list_open(script);
    list_add_all(script, items, function->items, function->count);
    list_add_all(script, items, arguments->at, arguments->count);
    if (!complete && function->form == UINT8_MAX)
        fail(script, "a function can have at most %d lists of parameters", UINT8_MAX + 1);
    if (!complete)
        return value_from(script, VALUE_FUNCTION, function->form + 1, declaration, items);
    if (memoised)
        return force(script, value_from(script, VALUE_THUNK, THUNK_CALL, declaration, items));
    return call(script, declaration, items->values);
}

const struct value *apply(struct script *script, const struct value *function, struct list *arguments)
{
    const struct value *value = NULL;
    if (kind_of(function) == VALUE_BUILTIN)
        value = apply_builtin(script, function, arguments->values, arguments->count);
    else if (kind_of(function) == VALUE_SYMBOL) /* a member of a family of components, named in a subsystem */
        value = value_new(script, VALUE_TUPLE, 0, function->symbol, arguments->values, arguments->count);
    else
        value = apply_function(script, expect(script, function, VALUE_FUNCTION), arguments);
    list_close(script, arguments);
    return value;
}

static const struct value *evaluate_definition(struct script *script, const struct value *thunk)
{
    const struct node *declaration = thunk->symbol->declaration;
    restore(script, declaration, thunk->items);
    if (declaration->kind == NODE_NAMETYPE)
        return evaluate(script, declaration->right);
    if (declaration->left->kind == NODE_VARIABLE)
        return call(script, declaration, thunk->items);
    const struct value *whole =
        force(script, closure(script, VALUE_THUNK, THUNK_EXPRESSION, declaration->right, declaration->right));
    script->context.at = declaration->left;
    if (!match(script, declaration->left, whole))
        fail_about(script, NULL, "%s does not match this pattern", whole, NULL);
    return force(script, script->symbols[thunk->symbol->id].value);
}

static const struct value *evaluate_thunk(struct script *script, const struct value *thunk)
{
    const struct value *const *items = thunk->items;
    switch ((enum thunk)thunk->form) {
    case THUNK_EXPRESSION:
        restore(script, thunk->node, items);
        return evaluate(script, thunk->node);
    case THUNK_DEFINITION:
        return evaluate_definition(script, thunk);
    case THUNK_CALL:
        return call(script, thunk->node, items);
    case THUNK_APPEND:
        return sequence_append(script, items[0], items[1]);
    case THUNK_CONCAT:
        return sequence_concat(script, items[0]);
    case THUNK_RANGE:
        return sequence_range(script, integer_of(items[0]), integer_of(items[1]));
    case THUNK_SOLUTIONS:
        break;
    }
    return resume_solutions(script, thunk);
}

const struct value *force_thunk(struct script *script, const struct value *thunk)
{
    if (thunk->memo == IN_PROGRESS)
        fail(script, "the value of %s depends on itself",
             thunk->form == THUNK_DEFINITION ? thunk->symbol->name : "this expression");
    if (thunk->memo != NULL)
        return thunk->memo;
    check_depth(script);
    const struct node *at = script->context.at;
    size_t mark = script->trail_count;
    trail_set(script, &value_notes(thunk)->memo, IN_PROGRESS);
    const struct value *value = evaluate_thunk(script, thunk);
    trail_undo(script, mark);
    script->context.at = at;
    return value_notes(thunk)->memo = value;
}
