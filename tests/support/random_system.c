#include "tests/support/random_system.h"

#include <stdbool.h>

enum { MOST_COMPONENTS = 5, MOST_STATES = 3 };
enum shape { RING, STAR, MESH, PAIRS, SHAPE_COUNT };
/* A relay answers each input with an output; the others are any state machine. */
enum temper { RELAY, RECEPTIVE, WILFUL };

struct generator {
    GRand *random;
    GString *model, *requirements;
    int count;
    enum temper temper;
    bool may_end;
    /* Of names, which `events` owns. */
    GPtrArray *inputs[MOST_COMPONENTS], *outputs[MOST_COMPONENTS], *labels[MOST_COMPONENTS];
    GPtrArray *events, *from_outside;
    int claims;
};

static int below(struct generator *generator, int count)
{
    return g_rand_int_range(generator->random, 0, count);
}

static bool one_in(struct generator *generator, int count)
{
    return below(generator, count) == 0;
}

static const char *any_of(struct generator *generator, const GPtrArray *names)
{
    return names->pdata[below(generator, (int)names->len)];
}

static char *declare(struct generator *generator, char stem)
{
    char *name = g_strdup_printf("%c%u", stem, generator->events->len);
    g_string_append_printf(generator->model, "channel %s\n", name);
    g_ptr_array_add(generator->events, name);
    return name;
}

static bool is_linked(struct generator *generator, enum shape shape, int from, int to)
{
    if (shape == RING)
        return to == (from + 1) % generator->count;
    if (shape == STAR)
        return (from == 0 || to == 0) && !one_in(generator, 4);
    return shape == MESH ? one_in(generator, 3) : from / 2 == to / 2;
}

static void connect_components(struct generator *generator)
{
    enum shape shape =
        generator->temper == RELAY && !one_in(generator, 4) ? RING : below(generator, SHAPE_COUNT);
    for (int from = 0; from < generator->count; from++) {
        for (int to = 0; to < generator->count; to++) {
            if (from == to || !is_linked(generator, shape, from, to))
                continue;
            char *name = declare(generator, 'm');
            int third = below(generator, generator->count);
            g_ptr_array_add(generator->outputs[from], name);
            g_ptr_array_add(generator->inputs[to], name);
            if (third != from && third != to && one_in(generator, 25))
                g_ptr_array_add(generator->outputs[third], name);
        }
        if (generator->outputs[from]->len == 0 || one_in(generator, 2))
            g_ptr_array_add(generator->labels[from], declare(generator, 'l'));
        if (one_in(generator, 6)) {
            g_ptr_array_add(generator->from_outside, declare(generator, 'e'));
            g_ptr_array_add(generator->inputs[from], generator->events->pdata[generator->events->len - 1]);
        }
    }
}

static const char *any_action(struct generator *generator, int component)
{
    bool label = generator->labels[component]->len > 0 &&
                 (generator->outputs[component]->len == 0 || one_in(generator, 3));
    return any_of(generator, label ? generator->labels[component] : generator->outputs[component]);
}

static const char *any_event(struct generator *generator, int component)
{
    return generator->inputs[component]->len > 0 && one_in(generator, 2)
               ? any_of(generator, generator->inputs[component])
               : any_action(generator, component);
}

static void write_target(struct generator *generator, int component, int states)
{
    if (generator->may_end && one_in(generator, 3))
        g_string_append(generator->model, "SKIP");
    else
        g_string_append_printf(generator->model, "Enter%d_%d", component, below(generator, states));
}

static void write_branch(struct generator *generator, int component, int states)
{
    int window = below(generator, 3), delay = one_in(generator, 5) ? 0 : 1 + below(generator, 2);
    const char *action = any_action(generator, component);
    int form = below(generator, 8);
    if (form < 4)
        g_string_append_printf(generator->model, "D(%d, t + %d).%s -> ", window, delay, action);
    else if (form == 4)
        g_string_append_printf(generator->model, "I(%d, t + %d).%s -> ", window, delay, action);
    else if (form == 5)
        g_string_append_printf(generator->model, "%s -> ", action);
    else
        g_string_append_printf(generator->model, "I(%d, t) -> ", 1 + window);
    g_string_append_c(generator->model, '(');
    write_target(generator, component, states);
    if (one_in(generator, 6)) {
        g_string_append(generator->model, " |~| ");
        write_target(generator, component, states);
    }
    g_string_append_c(generator->model, ')');
}

static void write_state(struct generator *generator, int component, int state, int states)
{
    GString *model = generator->model;
    g_string_append_printf(model, "Enter%d_%d = * >< t -> In%d_%d\nIn%d_%d = ", component, state, component,
                           state, component, state);
    if (one_in(generator, 5))
        g_string_append(model, "STOP");
    else
        write_branch(generator, component, states);
    if (one_in(generator, 4)) {
        g_string_append(model, " [] ");
        write_branch(generator, component, states);
    }
    for (guint i = 0; i < generator->inputs[component]->len; i++) {
        if (generator->temper == WILFUL && one_in(generator, 3))
            continue;
        g_string_append_printf(model, " [] %s -> ", (const char *)generator->inputs[component]->pdata[i]);
        if (one_in(generator, 2))
            write_target(generator, component, states);
        else
            g_string_append_printf(model, "In%d_%d", component, state);
    }
    g_string_append_c(model, '\n');
}

static void write_relay(struct generator *generator, int component)
{
    GString *model = generator->model;
    const GPtrArray *inputs = generator->inputs[component];
    g_string_append_printf(model, "Enter%d_0 = %s%d\nIdle%d = STOP", component,
                           one_in(generator, 4) ? "* >< t -> Busy" : "Idle", component, component);
    for (guint i = 0; i < inputs->len; i++)
        g_string_append_printf(model, " [] %s >< t -> Busy%d", (const char *)inputs->pdata[i], component);
    int window = one_in(generator, 4), delay = one_in(generator, 3);
    g_string_append_printf(model, "\nBusy%d = D(%d, t + %d).%s -> Idle%d", component, window, delay,
                           any_action(generator, component), component);
    for (guint i = 0; i < inputs->len; i++)
        g_string_append_printf(model, " [] %s -> Busy%d", (const char *)inputs->pdata[i], component);
    g_string_append_c(model, '\n');
}

static void write_set(GString *model, const char *keyword, const GPtrArray *names)
{
    g_string_append_printf(model, " %s {", keyword);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(model, "%s%s", i == 0 ? "" : ", ", (const char *)names->pdata[i]);
    g_string_append_c(model, '}');
}

static void write_component(struct generator *generator, int component)
{
    int states = 1 + below(generator, MOST_STATES);
    if (generator->temper == RELAY)
        write_relay(generator, component);
    for (int state = 0; generator->temper != RELAY && state < states; state++)
        write_state(generator, component, state, states);
    g_string_append_printf(generator->model, "component c%d = Enter%d_0", component, component);
    if (generator->labels[component]->len > 0 && one_in(generator, 10))
        g_string_append_printf(generator->model, " \\ {%s}", any_of(generator, generator->labels[component]));
    write_set(generator->model, "inputs", generator->inputs[component]);
    write_set(generator->model, "outputs", generator->outputs[component]);
    write_set(generator->model, "labels", generator->labels[component]);
    g_string_append_c(generator->model, '\n');
}

/* In these, `x` and `y` are events and `n` is a bound. */
static const char *const promises[] = {
    "AF[0,n] x", "AG !x", "AG AF[0,n] x", "AG (x -> AG[1,n] !x)", "AG [x] AG[0,n] !x", "AG[0,n] !x"};
static const char *const relations[] = {"AG (x -> AF[0,n] y)",
                                        "AG (x -> AF[1,n] y)",
                                        "AG (x -> AF[0,n] false)",
                                        "A[!y W x]",
                                        "AG (x -> AF y)",
                                        "AG AF x",
                                        "AG EF x",
                                        "EF (x & EF[0,n] y)",
                                        "E[!x U y]",
                                        "EG !x",
                                        "AF[0,n] x | AF[0,n] y",
                                        "AG (x -> [y] false)",
                                        "EF <x> <y> true",
                                        "AG (x -> A[!x U[0,n] (y & AF[0,1] x)])",
                                        "AF AG !x",
                                        "AG (x -> AX[1] EF[0,n] y)",
                                        "max Z . (<x> Z | EF[0,n] y)",
                                        "min Z . [x] Z",
                                        "AG [x] [y] AF[0,n] x",
                                        "AG (x -> A[!y W[1,n] y])",
                                        "AG (!x -> [y] AG[1,n] !x)",
                                        "A[x R[1,n] !y]",
                                        "AG[0,n] !x | AG !y",
                                        "AG (<x> true | [y] false)",
                                        "AG (x -> A[!x C[1] AF[0,n] y])"};

static void write_claim(struct generator *generator, const char *keyword, const char *form, const char *x,
                        const char *y, int n)
{
    GString *text = generator->requirements;
    g_string_append_printf(text, "  %s Claim%d: ", keyword, generator->claims++);
    for (const char *letter = form; *letter != '\0'; letter++) {
        bool alone = !g_ascii_isalpha(letter[1]) && (letter == form || !g_ascii_isalpha(letter[-1]));
        if (alone && *letter == 'n')
            g_string_append_printf(text, "%d", n);
        else if (alone && (*letter == 'x' || *letter == 'y'))
            g_string_append(text, *letter == 'x' ? x : y);
        else
            g_string_append_c(text, *letter);
    }
    g_string_append_c(text, '\n');
}

static void write_relation(struct generator *generator, const char *keyword, const char *x, const char *y)
{
    const char *form = relations[below(generator, G_N_ELEMENTS(relations))];
    write_claim(generator, keyword, form, x, y, 1 + below(generator, 4));
}

/* Senders promise and receivers assume much the same, so that contracts chain and close into cycles. */
static void write_contract(struct generator *generator, int component, const char *promise, int bound)
{
    g_string_append_printf(generator->requirements, "component c%d {\n", component);
    for (guint i = 0; i < generator->inputs[component]->len; i++) {
        if (!one_in(generator, 8))
            write_claim(generator, "assume", promise, generator->inputs[component]->pdata[i], NULL,
                        bound + one_in(generator, 8));
    }
    for (guint i = 0; i < generator->outputs[component]->len; i++)
        write_claim(generator, "guarantee", promise, generator->outputs[component]->pdata[i], NULL, bound);
    if (one_in(generator, 2)) {
        const char *x = any_event(generator, component), *y = any_event(generator, component);
        write_relation(generator, one_in(generator, 5) ? "assume" : "guarantee", x, y);
    }
    g_string_append(generator->requirements, "}\n");
}

static void write_requirements(struct generator *generator)
{
    const char *promise = promises[one_in(generator, 4) ? 0 : below(generator, G_N_ELEMENTS(promises))];
    int bound = 1 + below(generator, 4);
    for (int component = 0; component < generator->count; component++)
        write_contract(generator, component, promise, bound);
    g_string_append(generator->requirements,
                    "subsystem front {\n  require Front: deadlock free\n}\n"
                    "system {\n  require Live: deadlock free\n  require Time: timelock free\n");
    for (guint i = 0; i < generator->from_outside->len; i++) {
        if (one_in(generator, 2))
            write_claim(generator, "assume", one_in(generator, 8) ? "AG AF x" : promise,
                        generator->from_outside->pdata[i], NULL, bound);
    }
    if (one_in(generator, 10)) {
        const char *x = any_of(generator, generator->events), *y = any_of(generator, generator->events);
        write_relation(generator, "assume", x, y);
    }
    for (int i = 0; i < 3; i++) {
        const char *x = any_of(generator, generator->events), *y = any_of(generator, generator->events);
        if (i < 2)
            write_relation(generator, "require", x, y);
        else
            write_claim(generator, "query",
                        one_in(generator, 2) ? "min delay from x to y" : "max delay from x to y", x, y, 0);
    }
    g_string_append(generator->requirements, "}\n");
}

void random_system(guint32 seed, GString *model, GString *requirements)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func(g_free), from_outside = g_ptr_array_new();
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    struct generator generator = {random, model, requirements, .events = events,
                                  .from_outside = from_outside};
    generator.count = 2 + below(&generator, one_in(&generator, 3) ? MOST_COMPONENTS - 1 : 2);
    generator.temper = below(&generator, WILFUL + 1);
    generator.may_end = one_in(&generator, 6);
    for (int i = 0; i < generator.count; i++) {
        g_ptr_array_add(lists, generator.inputs[i] = g_ptr_array_new());
        g_ptr_array_add(lists, generator.outputs[i] = g_ptr_array_new());
        g_ptr_array_add(lists, generator.labels[i] = g_ptr_array_new());
    }
    connect_components(&generator);
    for (int i = 0; i < generator.count; i++)
        write_component(&generator, i);
    int member = below(&generator, generator.count);
    g_string_append_printf(model, "subsystem front = {c%d, c%d}\n", member,
                           one_in(&generator, 2) ? member : below(&generator, generator.count));
    write_requirements(&generator);
}
