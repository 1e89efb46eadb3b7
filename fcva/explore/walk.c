#include "fcva/explore/walk.h"

#include "cspt/reference/interpreter.h"

enum { MOST_INTERNAL_STATES = 100000 };

void walk_start(struct walk *walk, const struct model *model, const struct process *process,
                struct diagnostics *diagnostics)
{
    *walk = (struct walk){model,
                          diagnostics,
                          g_ptr_array_new(),
                          g_array_new(FALSE, FALSE, sizeof(struct run_step)),
                          g_array_new(FALSE, FALSE, sizeof(int64_t)),
                          0};
    g_ptr_array_add(walk->terms, (void *)process);
}

void walk_clear(struct walk *walk)
{
    g_ptr_array_unref(walk->terms);
    g_array_unref(walk->run);
    g_array_unref(walk->waits);
}

const struct process *walk_term(const struct walk *walk)
{
    return walk->terms->pdata[walk->position];
}

int64_t walk_time(const struct walk *walk)
{
    int64_t time = 0;
    for (size_t i = 0; i < walk->position; i++)
        if (g_array_index(walk->run, struct run_step, i).event == EVENT_TOCK)
            time += g_array_index(walk->waits, int64_t, i);
    return time;
}

static GArray *steps_of(const struct walk *walk, const struct process *term)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct reference_step));
    if (!reference_steps(walk->model->script, term, steps, walk->diagnostics))
        g_clear_pointer(&steps, g_array_unref);
    return steps;
}

GArray *walk_choices(const struct walk *walk)
{
    return steps_of(walk, walk_term(walk));
}

void walk_take(struct walk *walk, const struct reference_step *choice)
{
    g_array_set_size(walk->waits, walk->position);
    g_array_append_val(walk->waits, (int64_t){1});
    g_array_set_size(walk->run, walk->position++);
    g_array_append_val(walk->run, choice->step);
    g_ptr_array_set_size(walk->terms, (int)walk->position);
    g_ptr_array_add(walk->terms, (void *)choice->target);
}

static bool is_named(const struct walk *walk, event_id event, const char *name)
{
    g_autofree char *shown = model_event_name(walk->model, event);
    return g_str_equal(shown, name) || g_str_equal(model_event_spelling(walk->model, event), name);
}

/* A step that the search has found, and the one before it. The first stands for the start. */
struct trail {
    struct reference_step step;
    size_t previous;
};

static void take_trail(struct walk *walk, const GArray *trails, size_t last)
{
    g_autoptr(GPtrArray) backwards = g_ptr_array_new();
    for (; last != 0; last = g_array_index(trails, struct trail, last).previous)
        g_ptr_array_add(backwards, &g_array_index(trails, struct trail, last).step);
    for (size_t i = backwards->len; i-- > 0;)
        walk_take(walk, backwards->pdata[i]);
}

bool walk_perform(struct walk *walk, const char *name)
{
    g_autoptr(GArray) trails = g_array_new(FALSE, FALSE, sizeof(struct trail));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_array_append_val(trails, ((struct trail){.step.target = walk_term(walk)}));
    for (size_t next = 0; next < trails->len && next < MOST_INTERNAL_STATES; next++) {
        g_autoptr(GArray) steps = steps_of(walk, g_array_index(trails, struct trail, next).step.target);
        if (steps == NULL)
            return false;
        for (size_t i = 0; i < steps->len; i++) {
            struct trail trail = {g_array_index(steps, struct reference_step, i), next};
            bool internal = trail.step.step.event == EVENT_TAU;
            if (internal ? !g_hash_table_add(seen, (void *)trail.step.target)
                         : !is_named(walk, trail.step.step.event, name))
                continue;
            g_array_append_val(trails, trail);
            if (!internal) {
                take_trail(walk, trails, trails->len - 1);
                return true;
            }
        }
    }
    struct diagnostic *error = g_str_equal(name, "tock")
                                   ? diagnostics_error(walk->diagnostics, NO_SPAN, "time cannot pass here")
                                   : diagnostics_error(walk->diagnostics, NO_SPAN,
                                                       "'%s' is no command, and cannot happen here", name);
    diagnostic_hint(error, "'list' shows what can happen, and 'help' the commands");
    return false;
}

bool walk_wait(struct walk *walk, int64_t tocks)
{
    struct interpreter *interpreter = interpreter_new(walk->model->script, walk->diagnostics);
    while (tocks > 0 && budget_is_open(walk->model->options.budget)) {
        const struct process *now = state_of(interpreter, walk_term(walk));
        int64_t stride = now == NULL ? 0 : state_stride(interpreter, now, tocks);
        const struct process *later = stride == 0 ? NULL : state_after_stride(interpreter, now, stride);
        if (later != NULL) {
            stride = later == now && stride == 1 ? tocks : stride;
            walk_take(walk, &(struct reference_step){{EVENT_TOCK, EVENT_TOCK}, later});
            g_array_index(walk->waits, int64_t, walk->position - 1) = stride;
        } else if (!walk_perform(walk, "tock")) {
            break;
        }
        tocks -= later != NULL ? stride : 1;
    }
    interpreter_free(interpreter);
    return tocks == 0;
}

void walk_adopt(struct walk *walk, GPtrArray *terms, const struct counterexample *run)
{
    g_ptr_array_unref(walk->terms);
    walk->terms = terms;
    walk->position = run->run->len;
    g_array_append_vals(g_array_set_size(walk->run, 0), run->run->data, run->run->len);
    g_array_set_size(walk->waits, walk->position);
    for (size_t i = 0; i < walk->position; i++)
        g_array_index(walk->waits, int64_t, i) = counterexample_wait(run, i);
}
