/* The state spaces are finite because the sequential definitions recur only through prefixes and choices, and
 * the one definition that recurs through a network does so in tail position. */
#include "tests/support/random_process.h"

enum { DEFINITIONS = 3 };

struct writer {
    GRand *random;
    /* Apart from `random`, so that compressing or altering a process leaves the rest of it as it was. */
    GRand *decoration;
    struct random_shape shape;
    bool alters, terminates;
    GString *text;
};

static const char *const compressions[] = {"sbisim", "dbisim",          "wbisim",   "diamond",
                                           "normal", "tau_loop_factor", "explicate"};
static const char *const events[] = {"a", "b", "c", "d.0", "d.1"};

static unsigned below(struct writer *writer, unsigned limit)
{
    return g_rand_int_range(writer->random, 0, (gint32)limit);
}

#define PICK(writer, forms) ((forms)[below(writer, G_N_ELEMENTS(forms))])

static void write_form(struct writer *writer, const char *form, unsigned depth, bool marked);

static void write_set(struct writer *writer)
{
    const char *separator = "";
    g_string_append_c(writer->text, '{');
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        if (below(writer, 5) < 2) {
            g_string_append_printf(writer->text, "%s%s", separator, events[i]);
            separator = ", ";
        }
    }
    g_string_append_c(writer->text, '}');
}

static const char *pick_prefix(struct writer *writer, bool marked)
{
    static const char *const plain[] = {"%e -> %k", "%e -> %k", "%e -> %k", "d?x -> %k", "d?x -> d!x -> %k"};
    static const char *const timed[] = {"I(%n).%e -> %k", "D(%n).%e -> %k",   "I(%n) -> %k",
                                        "%e >< t -> %m",  "%e >< t -> %m",    "* >< t -> %e -> %m",
                                        "%n.%e -> %k",    "%n.* -> %e -> %k", "WAIT(%n) ; (%e -> %k)"};
    static const char *const reading[] = {"I(%n, t).%e -> %k", "I(%n, t + %n).%e -> %k", "D(%n, t).%e -> %k",
                                          "D(%n, t + %n).%e -> %k", "I(%n, t) -> %k"};
    if (marked && below(writer, 2) == 0)
        return PICK(writer, reading);
    return writer->shape.timed && below(writer, 2) == 0 ? PICK(writer, timed) : PICK(writer, plain);
}

static void write_sequential(struct writer *writer, unsigned depth, bool marked)
{
    static const char *const choices[] = {"%s [] %s",  "%s [] %s",  "%s [] %s",
                                          "%s |~| %s", "%s |~| %s", "%s [> %s"};
    write_form(writer,
               depth > 0 && below(writer, 2) == 0 ? PICK(writer, choices) : pick_prefix(writer, marked),
               depth, marked);
}

static void write_continuation(struct writer *writer, unsigned depth, bool marked)
{
    unsigned choice = below(writer, 16);
    if (depth > 0 && choice < 8)
        write_sequential(writer, depth - 1, marked);
    else if (choice == 15)
        g_string_append(writer->text, "STOP");
    else if (choice == 14 || (writer->terminates && choice >= 10))
        g_string_append(writer->text, "SKIP");
    else
        g_string_append_printf(writer->text, "S%u", below(writer, DEFINITIONS));
}

static const char *pick_operator(struct writer *writer, unsigned depth, bool marked)
{
    static const char *const ends[] = {"STOP", "SKIP", "SKIP", "DIV", "RUN(%a)", "CHAOS(%a)"};
    static const char *const common[] = {
        "%p ||| %p",
        "%p [| %a |] %p",
        "%p [| %a |] %p",
        "(%p [| %a |] %p) \\ %a",
        "%p [ %a || %a ] %p",
        "%p \\ %a",
        "%p \\ %a",
        "%p ; %p",
        "%p ; %p",
        "%p [] %p",
        "%p |~| %p",
        "%p /\\ %p",
        "%p [> %p",
        "%p [| %a |> %p",
        "%e -> %p",
        "%p [[ %e <- %e ]]",
        "%p [[ a <- b, a <- c, %e <- a ]]",
        "%p [ %e <-> %e ] %p",
        "|| i : {0, 1} @ [union({d.i}, %a)] (d.i -> %p)",
    };
    static const char *const untimed[] = {"%p |\\ %a", "%p [+ %a +] %p", "%p /+ %a +\\ %p",
                                          "prioritise(%p, <{}, %a>)", "prioritise(%p, <{a}, {b, d.0}, {c}>)"};
    static const char *const timed[] = {"%e >< t -> %q", "WAIT(%n) ; %p", "%p /\\ (I(%n) -> %p)"};
    /* The last two are not for timed scripts, which have a priority of their own. */
    static const char *const joining[] = {"%p [| %a |] %p",
                                          "%p [| {d.0, d.1} |] (%p [[ a <- d.0, b <- d.1 ]])",
                                          "(%p [| {| d |} |] %p) \\ {| d |}",
                                          "(%p [| {a, b} |] %p) \\ {a}",
                                          "(%p [ %e <-> %e ] %p) \\ %a",
                                          "prioritise((%p [| {c} |] %p) \\ {c}, <{}, %a>)",
                                          "prioritise(%p [| %a |] %p, <{a}, {b, d.0}, {c}>)"};
    if (writer->shape.networks)
        return depth == 0 ? "%s" : joining[below(writer, G_N_ELEMENTS(joining) - 2 * writer->shape.timed)];
    unsigned choice = below(writer, 12);
    if (depth == 0)
        return choice == 0 ? PICK(writer, ends) : choice < 6 || marked ? "%s" : "%k";
    return choice > 1            ? PICK(writer, common)
           : writer->shape.timed ? PICK(writer, timed)
                                 : PICK(writer, untimed);
}

static void write_process(struct writer *writer, unsigned depth, bool marked)
{
    static const char *const alterations[] = {" |~| STOP", " |~| S0", " |~| CHAOS({a, b})", " [] a -> STOP",
                                              " \\ {c}"};
    unsigned wrapper = g_rand_int_range(writer->decoration, 0, 3 * G_N_ELEMENTS(compressions));
    unsigned alteration = g_rand_int_range(writer->decoration, 0, 10 * G_N_ELEMENTS(alterations));
    bool compressed = writer->shape.compressions && wrapper < G_N_ELEMENTS(compressions);
    g_string_append_printf(writer->text, "%s(", compressed ? compressions[wrapper] : "");
    write_form(writer, pick_operator(writer, depth, marked), MAX(depth, 1), marked);
    if (writer->alters && alteration < G_N_ELEMENTS(alterations))
        g_string_append(writer->text, alterations[alteration]);
    g_string_append_c(writer->text, ')');
}

/* In a form, %e is an event, %a a set, %n a duration, %s a sequential process, %k what follows a prefix, and
 * %p any process; %m and %q are %k and %p that may read the marker t. */
static void write_form(struct writer *writer, const char *form, unsigned depth, bool marked)
{
    g_string_append_c(writer->text, '(');
    for (; *form != '\0'; form++) {
        if (*form != '%')
            g_string_append_c(writer->text, *form);
        else if (*++form == 'e')
            g_string_append(writer->text, PICK(writer, events));
        else if (*form == 'a')
            write_set(writer);
        else if (*form == 'n')
            g_string_append_printf(writer->text, "%u", below(writer, 3));
        else if (*form == 's')
            write_sequential(writer, depth - 1, marked);
        else if (*form == 'k' || *form == 'm')
            write_continuation(writer, depth, marked || *form == 'm');
        else
            write_process(writer, depth - 1 - (depth > 1 && below(writer, 3) == 0), marked || *form == 'q');
    }
    g_string_append_c(writer->text, ')');
}

static void write_whole(struct writer *writer, const char *name, uint32_t seed)
{
    g_rand_set_seed(writer->random, seed);
    static const char *const joints[] = {";", ";", "/\\", "[]", "[>", "[| {a} |>"};
    bool repeats = below(writer, 4) == 0;
    g_string_append_printf(writer->text, "%s = ", name);
    write_process(writer, writer->shape.depth, false);
    if (repeats) {
        g_string_append_printf(writer->text, " %s ", PICK(writer, joints));
        g_string_append_printf(writer->text, "(%s -> %s)", PICK(writer, events), name);
    }
    g_string_append_c(writer->text, '\n');
}

static void write_assertions(struct writer *writer)
{
    g_string_append(writer->text, "assert SPEC [T= IMPL\nassert SPEC [F= IMPL\nassert SPEC [FD= IMPL\n"
                                  "assert IMPL [F= SPEC\nassert IMPL :[divergence free]\n"
                                  "assert IMPL :[deterministic [F]]\nassert IMPL :[deterministic [FD]]\n");
    g_string_append(writer->text,
                    writer->shape.timed
                        ? "assert IMPL :[deadlock free]\nassert IMPL :[timelock free]\n"
                        : "assert IMPL :[deadlock free [F]]\nassert IMPL :[deadlock free [FD]]\n");
    static const char *const models[] = {"T", "F", "FD"};
    for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
        const char *first = writer->shape.timed && below(writer, 2) == 0 ? "tock" : PICK(writer, events);
        g_string_append_printf(writer->text, "assert IMPL :[has trace [%s]]: <%s, %s>\n", models[i], first,
                               PICK(writer, events));
    }
}

char *random_script_text(uint32_t seed, struct random_shape shape)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GRand) decoration = g_rand_new_with_seed(~seed);
    struct writer writer = {random, decoration, shape,
                            .text = g_string_new("channel a, b, c\nchannel d : {0, 1}\n")};
    writer.terminates = below(&writer, 2) == 0;
    if (!shape.timed)
        g_string_append(writer.text, "external prioritise\n");
    for (size_t i = 0; shape.compressions && i < G_N_ELEMENTS(compressions); i++)
        g_string_append_printf(writer.text, "transparent %s\n", compressions[i]);
    for (unsigned i = 0; i < DEFINITIONS; i++) {
        g_string_append_printf(writer.text, "S%u = ", i);
        write_sequential(&writer, 1 + below(&writer, 2), false);
        g_string_append_c(writer.text, '\n');
    }
    uint32_t implementation = g_rand_int(random), other = g_rand_int(random);
    write_whole(&writer, "IMPL", implementation);
    writer.alters = true;
    write_whole(&writer, "SPEC", other % 8 == 0 ? other : implementation);
    if (shape.assertions)
        write_assertions(&writer);
    return g_string_free(writer.text, FALSE);
}

struct script *random_script_load(const char *text, bool timed, struct budget *budget)
{
    struct diagnostics *diagnostics = diagnostics_new();
    struct script_options options = {.timed = timed, .budget = budget};
    struct script *script =
        script_load(source_from_text(timed ? "random.cspt" : "random.csp", text), &options, diagnostics);
    if (script == NULL) {
        g_autofree char *errors = diagnostics_text(diagnostics);
        g_printerr("%s%s", text, errors);
    }
    diagnostics_free(diagnostics);
    return script;
}
