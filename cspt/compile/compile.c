/* The outermost machine, in which a step on a fault becomes its error. */
#include "cspt/compile/compile.h"

#include <stdatomic.h>

#include "cspt/compile/leaf/term_machine.h"
#include "cspt/compile/plan/plan.h"
#include "cspt/counterexample.h"

struct compiled {
    struct machine machine;
    struct origin *origin;
    struct faults *faults;
    bool may_fault, deferred;
    _Atomic(GArray *) hints;
};

struct compiled_cursor {
    const struct compiled *compiled;
    struct machine_cursor *inner;
};

static struct machine_cursor *open_cursor(struct machine *machine)
{
    const struct compiled *compiled = (const struct compiled *)machine;
    struct machine *inner = &compiled->origin->machine;
    struct compiled_cursor *cursor = g_new(struct compiled_cursor, 1);
    *cursor = (struct compiled_cursor){compiled, inner->operations->open(inner)};
    return (struct machine_cursor *)cursor;
}

static bool expand(struct machine_cursor *opaque, const uint64_t *states, size_t count, struct steps *steps)
{
    const struct compiled_cursor *cursor = (const struct compiled_cursor *)opaque;
    const struct compiled *compiled = cursor->compiled;
    if (!compiled->origin->machine.operations->expand(cursor->inner, states, count, steps))
        return false;
    for (size_t i = 0; compiled->may_fault && i < steps->first[count]; i++) {
        if (steps->events[i] >= EVENT_FIRST_FAULT) {
            faults_raise(compiled->faults, steps->events[i]);
            return false;
        }
    }
    return true;
}

static void close_cursor(struct machine_cursor *opaque)
{
    struct compiled_cursor *cursor = (struct compiled_cursor *)opaque;
    cursor->compiled->origin->machine.operations->close(cursor->inner);
    g_free(cursor);
}

static bool explain(struct machine *machine, const uint64_t *states, const event_id *events, size_t length,
                    size_t loop_start, GArray *run, size_t *index_in_run)
{
    struct compiled *compiled = (struct compiled *)machine;
    GArray *hints = g_array_new(FALSE, FALSE, sizeof(struct subterm_move));
    bool explained = origin_explain_with_hints(
        compiled->origin, &(struct path){states, events, length, loop_start}, run, index_in_run, hints);
    g_autoptr(GArray) earlier = atomic_exchange(&compiled->hints, hints);
    return explained;
}

GArray *compile_take_hints(struct machine *machine)
{
    g_assert(machine->operations->explain == explain);
    return atomic_exchange(&((struct compiled *)machine)->hints, NULL);
}

static void free_machine(struct machine *machine)
{
    struct compiled *compiled = (struct compiled *)machine;
    g_autoptr(GArray) hints = compiled->hints;
    origin_free(compiled->origin);
    faults_free(compiled->faults);
    g_free(compiled);
}

struct machine *compile_process(struct script *script, const struct process *process,
                                const struct compile_options *options, struct diagnostics *diagnostics)
{
    static const struct machine_operations operations = {.open = open_cursor,
                                                         .expand = expand,
                                                         .close = close_cursor,
                                                         .explain = explain,
                                                         .free = free_machine};
    const struct process *state = process == NULL ? NULL : process_unfold(script, process, diagnostics);
    if (state == NULL)
        return NULL;
    g_autoptr(GHashTable) uncompressed = g_hash_table_new(NULL, NULL);
    struct compiler compiler = {.script = script,
                                .options = options,
                                .faults = faults_new(diagnostics),
                                .uncompressed = uncompressed};
    struct setting setting = {.branching_only = options->keep_branching, .on_demand = options->on_demand};
    struct origin *origin = options->deferred
                                ? term_machine_new(script, state, compiler.faults, options->budget)
                                : compile_origin(&compiler, state, setting);
    if (origin == NULL) {
        faults_free(compiler.faults);
        return NULL;
    }
    struct compiled *compiled = g_new(struct compiled, 1);
    *compiled =
        (struct compiled){origin->machine,
                          origin,
                          compiler.faults,
                          origin->machine.on_demand || options->deferred || faults_count(compiler.faults) > 0,
                          options->deferred,
                          NULL};
    compiled->machine.operations = &operations;
    return &compiled->machine;
}

bool compile_is_deferred(const struct machine *machine)
{
    return machine->operations->open == open_cursor && ((const struct compiled *)machine)->deferred;
}

bool compile_settle(struct machine *machine, uint64_t *target)
{
    g_assert(compile_is_deferred(machine));
    struct origin *origin = ((struct compiled *)machine)->origin;
    return origin->settle(origin, target);
}
