#include "languages/umc/run.h"

void umc_fault_report(struct umc_fault fault, struct diagnostics *diagnostics)
{
    static const struct {
        const char *message, *hint;
    } texts[] = {
        [UMC_LIMIT_INTEGER] = {"this value grows beyond 10^18", "bound it with a guard or with `mod`"},
        [UMC_LIMIT_VECTOR] = {"this vector grows beyond a million items, or 100 levels",
                              "bound it with a guard"},
        [UMC_LIMIT_LOOP] = {"this loop has not ended after 100 million operations",
                            "make its condition false at some point"},
        [UMC_LIMIT_ORDERS] =
            {"too many transitions fire together with this one to try all their combinations and orders",
             "use fewer regions, or fix the order with `Class C with niceparallelism`"},
    };
    if (fault.limit != UMC_LIMIT_BUDGET)
        diagnostic_hint(diagnostics_error(diagnostics, fault.span, "%s", texts[fault.limit].message), "%s",
                        texts[fault.limit].hint);
}

static const struct datum *name_if_mentioned(const struct umc_system *system, const char *name)
{
    const struct datum *datum = datum_name(system->labels, name);
    return rules_mention(system->action_rules, datum) ? datum : NULL;
}

bool umc_runner_start(struct umc_runner *runner, const struct umc_system *system, struct umc_heap *heap)
{
    *runner = (struct umc_runner){
        .system = system,
        .heap = heap,
        /* No instruction pushes more than one value, and a loop leaves the stack as it found it. */
        .stack = budget_allocate(heap->budget, system->code->len + 2, sizeof(umc_value)),
        .accept = name_if_mentioned(system, "accept"),
        .lost = name_if_mentioned(system, "lostevent"),
        .assign = name_if_mentioned(system, "assign"),
        .labels = g_ptr_array_new(),
    };
    return runner->stack != NULL;
}

void umc_runner_clear(struct umc_runner *runner)
{
    budget_release(runner->stack);
    budget_release(runner->sends);
    g_ptr_array_unref(runner->labels);
}

/* The arguments are `first`, if it is given, and then the values. */
static void observe(struct umc_runner *runner, struct happening happening, const struct datum *first,
                    const umc_value *values, size_t count)
{
    const struct umc_system *system = runner->system;
    g_autofree const struct datum **arguments = g_new(const struct datum *, count + 1);
    if (first != NULL)
        arguments[happening.count++] = first;
    for (size_t i = 0; i < count; i++) {
        arguments[happening.count++] = umc_datum(system, runner->heap, values[i]);
        runner->heap->work += 1 + umc_weight(runner->heap, values[i]);
    }
    happening.arguments = arguments;
    happening.source = umc_object_at(system, runner->object)->datum;
    if (happening.target == NULL)
        happening.target = happening.source;
    if (system->shows_all_sends && !happening.only_by_name)
        g_ptr_array_add(runner->labels,
                        (void *)datum_label(system->labels, happening.name, arguments, happening.count));
    rules_apply(system->action_rules, &happening, runner->labels);
}

void umc_observe_step(struct umc_runner *runner)
{
    struct happening step = {.source = umc_object_at(runner->system, runner->object)->datum};
    rules_apply(runner->system->action_rules, &step, runner->labels);
}

void umc_observe_trigger(struct umc_runner *runner, umc_value message, bool is_lost)
{
    struct happening happening = {
        .name = is_lost ? runner->lost : runner->accept, .only_by_name = true, .first_suffices = true};
    const umc_value *items = umc_items(runner->heap, message);
    const struct umc_event *event = umc_event_at(runner->system, umc_integer_of(items[UMC_MESSAGE_EVENT]));
    if (happening.name != NULL)
        observe(runner, happening, event->datum, items + UMC_MESSAGE_ARGUMENTS, event->arity);
}

static enum umc_ending fault(struct umc_runner *runner, enum umc_limit limit,
                             const struct umc_instruction *at)
{
    runner->fault = (struct umc_fault){runner->heap->failed ? UMC_LIMIT_BUDGET : limit, at->span};
    return UMC_FAULTED;
}

static enum umc_ending cancel(struct umc_runner *runner, const char *reason, umc_value value)
{
    struct labels *labels = runner->system->labels;
    const struct datum *arguments[] = {datum_name(labels, reason),
                                       umc_datum(runner->system, runner->heap, value)};
    runner->error = datum_label(labels, datum_name(labels, "Runtime_Error"), arguments, 2);
    return UMC_CANCELLED;
}

static enum umc_ending check_vector(struct umc_runner *runner, umc_value vector,
                                    const struct umc_instruction *at)
{
    bool fits = umc_weight(runner->heap, vector) <= UMC_HEAVIEST_VECTOR &&
                umc_depth(runner->heap, vector) <= UMC_DEEPEST_VECTOR;
    return fits && !runner->heap->failed ? UMC_FINISHED : fault(runner, UMC_LIMIT_VECTOR, at);
}

static bool compute(enum umc_opcode opcode, int64_t left, int64_t right, int64_t *result)
{
    if (opcode == UMC_OP_ADD) {
        *result = left + right;
    } else if (opcode == UMC_OP_SUBTRACT) {
        *result = left - right;
    } else if (opcode == UMC_OP_MULTIPLY) {
        if (__builtin_mul_overflow(left, right, result))
            return false;
    } else if (right == 0) {
        *result = 0;
    } else if (opcode == UMC_OP_DIVIDE) {
        *result = left / right;
    } else {
        *result = left % right;
        *result += *result != 0 && (*result < 0) != (right < 0) ? right : 0;
    }
    return -UMC_LARGEST_INTEGER <= *result && *result <= UMC_LARGEST_INTEGER;
}

/* Replaces the first operand by the result. */
static enum umc_ending run_arithmetic(struct umc_runner *runner, const struct umc_instruction *at,
                                      umc_value *operands)
{
    umc_value left = operands[0], right = operands[1];
    int64_t result = 0;
    if (umc_kind(left) == UMC_INTEGER && umc_kind(right) == UMC_INTEGER &&
        !compute(at->opcode, umc_integer_of(left), umc_integer_of(right), &result))
        return fault(runner, UMC_LIMIT_INTEGER, at);
    operands[0] = umc_integer(result);
    if (at->opcode != UMC_OP_ADD || umc_kind(right) != UMC_VECTOR ||
        (left != UMC_ZERO && umc_kind(left) != UMC_VECTOR))
        return UMC_FINISHED;
    operands[0] = umc_join(runner->heap, left, right);
    return check_vector(runner, operands[0], at);
}

static umc_value with_nested_item(struct umc_heap *heap, umc_value vector, const umc_value *indices,
                                  size_t count, umc_value item)
{
    if (count == 0)
        return item;
    size_t index = umc_integer_of(indices[0]);
    return umc_with_item(heap, vector, index,
                         with_nested_item(heap, umc_item(heap, vector, index), indices + 1, count - 1, item));
}

/* `operands` has the value and then the indices. */
static enum umc_ending run_assignment(struct umc_runner *runner, const struct umc_instruction *at,
                                      umc_value *operands)
{
    umc_value *variable = (at->opcode == UMC_OP_SET_CELL ? runner->cells : runner->locals) + at->operand,
              value = operands[0];
    for (size_t i = 1; i <= at->count; i++)
        if (umc_integer_of(operands[i]) < 0)
            return cancel(runner, "InvalidIndex", operands[i]);
    for (size_t i = 1; i <= at->count; i++)
        if (i > UMC_DEEPEST_VECTOR ||
            (umc_integer_of(operands[i]) >= UMC_HEAVIEST_VECTOR && value != UMC_ZERO))
            return fault(runner, UMC_LIMIT_VECTOR, at);
    *variable = with_nested_item(runner->heap, *variable, operands + 1, at->count, value);
    if (at->opcode == UMC_OP_SET_CELL && runner->assign != NULL) {
        const char *name =
            umc_attribute_at(umc_object_at(runner->system, runner->object)->class, at->operand)->name;
        memmove(operands, operands + 1, at->count * sizeof *operands);
        operands[at->count] = value;
        observe(runner, (struct happening){.name = runner->assign, .only_by_name = true},
                datum_name(runner->system->labels, name), operands, at->count + 1);
    }
    return at->count == 0 ? UMC_FINISHED : check_vector(runner, *variable, at);
}

/* `operands` has the target and then the arguments. */
static enum umc_ending run_send(struct umc_runner *runner, const struct umc_instruction *at,
                                umc_value *operands)
{
    if (!umc_is_object(operands[0]))
        return cancel(runner, "InvalidTarget", operands[0]);
    struct umc_heap *heap = runner->heap;
    const struct umc_event *event = umc_event_at(runner->system, at->operand);
    const struct umc_object *target = umc_object_at(runner->system, umc_object_of(operands[0]));
    bool waits = at->opcode == UMC_OP_CALL || umc_is_call(runner->system, target->class, at->operand);
    umc_draft_add(heap, umc_integer(at->operand));
    umc_draft_add(heap, waits ? umc_object(runner->object) : UMC_NULL);
    umc_draft_add_all(heap, operands + 1, event->arity);
    struct umc_send send = {umc_object_of(operands[0]), umc_draft_finish(heap)};
    if (heap->failed || !budget_reserve(heap->budget, &runner->sends, runner->send_count + 1, sizeof send))
        return fault(runner, UMC_LIMIT_BUDGET, at);
    runner->sends[runner->send_count++] = send;
    heap->work += 100; /* a send is far dearer than an instruction, and what it adds is kept */
    observe(runner,
            (struct happening){.target = target->datum,
                               .name = event->datum,
                               .only_by_name = at->operand == UMC_EVENT_ANSWER},
            NULL, operands + 1, event->arity);
    return waits ? UMC_SUSPENDED : UMC_FINISHED;
}

static umc_value unary(struct umc_heap *heap, enum umc_opcode opcode, umc_value value)
{
    switch (opcode) {
    case UMC_OP_HEAD:
        return umc_item(heap, value, 0);
    case UMC_OP_TAIL:
        return umc_without_item(heap, value, 0);
    case UMC_OP_LENGTH:
        return umc_integer((int64_t)umc_length(heap, value));
    default:
        return umc_boolean(umc_holds(value) == (opcode == UMC_OP_TRUTH));
    }
}

enum umc_ending umc_run(struct umc_runner *runner, uint32_t *place, umc_value *value)
{
    struct umc_heap *heap = runner->heap;
    const struct umc_instruction *code = umc_code_at(runner->system, 0), *next = code + *place;
    umc_value *top = runner->stack + 1;
    *top = *value;
    enum umc_ending ending = UMC_FINISHED;
    while (ending == UMC_FINISHED) {
        const struct umc_instruction *at = next++;
        heap->work++;
        switch (at->opcode) {
        case UMC_OP_CONSTANT:
            *++top = at->constant;
            break;
        case UMC_OP_SELF:
            *++top = umc_object(runner->object);
            break;
        case UMC_OP_CELL:
            *++top = runner->cells[at->operand];
            break;
        case UMC_OP_LOCAL:
            *++top = runner->locals[at->operand];
            break;
        case UMC_OP_QUEUE_SIZE:
            *++top = umc_integer((int64_t)runner->queue_size);
            break;
        case UMC_OP_VECTOR:
            top = top + 1 - at->count;
            umc_draft_add_all(heap, top, at->count);
            *top = umc_draft_finish(heap);
            ending = check_vector(runner, *top, at);
            break;
        case UMC_OP_HEAD ... UMC_OP_TRUTH:
            *top = unary(heap, at->opcode, *top);
            break;
        case UMC_OP_INDEX:
            top--;
            *top = umc_index(heap, top[0], top[1]);
            break;
        case UMC_OP_ADD ... UMC_OP_MODULO:
            ending = run_arithmetic(runner, at, --top);
            break;
        case UMC_OP_COMPARE:
            top--;
            *top = umc_boolean(umc_relation_holds(at->operand, top[0], top[1]));
            break;
        case UMC_OP_AND:
        case UMC_OP_OR:
            if (umc_holds(*top) == (at->opcode == UMC_OP_OR))
                next = code + at->operand;
            else
                top--;
            break;
        case UMC_OP_JUMP:
            next = code + at->operand;
            if (next <= at && (heap->work > runner->work_limit || heap->failed))
                ending = fault(runner, UMC_LIMIT_LOOP, at);
            break;
        case UMC_OP_JUMP_UNLESS:
            if (!umc_holds(*top--))
                next = code + at->operand;
            break;
        case UMC_OP_SET_CELL:
        case UMC_OP_SET_LOCAL:
            top -= at->count + 1;
            ending = run_assignment(runner, at, top + 1);
            break;
        case UMC_OP_SEND:
        case UMC_OP_CALL:
            top -= umc_event_at(runner->system, at->operand)->arity;
            ending = run_send(runner, at, top);
            break;
        case UMC_OP_DROP:
            top--;
            break;
        case UMC_OP_END:
            *value = *top;
            return heap->failed ? fault(runner, UMC_LIMIT_BUDGET, at) : UMC_FINISHED;
        case UMC_OP_NAME:
            g_assert_not_reached();
        }
    }
    *place = next - code;
    return ending;
}

void umc_mark_cells(const struct umc_system *system, uint32_t place, bool *used)
{
    for (const struct umc_instruction *at = umc_code_at(system, place); at->opcode != UMC_OP_END; at++) {
        if (at->opcode == UMC_OP_CELL || at->opcode == UMC_OP_SET_CELL)
            used[at->operand] = true;
        else if (at->opcode == UMC_OP_QUEUE_SIZE)
            used[UMC_CELL_QUEUE] = true;
    }
}
