#include "tests/support/random_clocks.h"

enum { STATES = 3, EVENTS = 4, LARGEST_CONSTANT = 6 };

struct writer {
    GRand *random;
    GString *text;
    char name;
    bool gentle; /* deadlines are only on events of its own, so that time seldom stops */
};

static int below(struct writer *writer, int count)
{
    return g_rand_int_range(writer->random, 0, count);
}

static void add_bounds(struct writer *writer, char form)
{
    g_string_append_printf(writer->text, "%c(%d * K", form, below(writer, LARGEST_CONSTANT));
    int marker = below(writer, 3);
    if (marker < 2)
        g_string_append_printf(writer->text, ", %c + %d * K", "uv"[marker],
                               below(writer, 2) * below(writer, 4));
    g_string_append_c(writer->text, ')');
}

static void add_branch(struct writer *writer)
{
    GString *text = writer->text;
    int form = below(writer, 12), event = below(writer, EVENTS);
    if (form == 0) {
        g_string_append_printf(text, "(WAIT(%d * K) ; ", 1 + below(writer, LARGEST_CONSTANT));
    } else if (form == 1) {
        g_string_append_printf(text, "((%d * K).* -> e.%d -> ", below(writer, LARGEST_CONSTANT), event);
    } else {
        g_string_append_c(text, '(');
        if (form < 9)
            add_bounds(writer, form < 7 ? 'I' : 'D');
        if (form >= 7 && form < 9 && writer->gentle)
            g_string_append_printf(text, ".own%c", writer->name);
        else if (form >= 4)
            g_string_append_printf(text, "%se.%d", form < 9 ? "." : "", event);
        int marker = below(writer, 3);
        if (marker < 2)
            g_string_append_printf(text, " >< %c", "uv"[marker]);
        g_string_append(text, " -> ");
    }
    g_string_append_printf(text, "%c%d)", writer->name, below(writer, STATES));
}

static void add_automaton(struct writer *writer, char name)
{
    writer->name = name;
    g_string_append_printf(writer->text, "channel own%c\n%c = * >< u -> * >< v -> %c0\n", name, name, name);
    for (int state = 0; state < STATES; state++) {
        g_string_append_printf(writer->text, "%c%d = ", name, state);
        for (int count = 1 + below(writer, 3); count > 0; count--) {
            add_branch(writer);
            g_string_append(writer->text, count == 1 ? "\n" : below(writer, 8) == 0 ? " |~| " : " [] ");
        }
    }
}

/* It does `bad` if one event follows another within some bounds. */
static void add_observer(struct writer *writer)
{
    int first = below(writer, EVENTS), second = below(writer, EVENTS);
    int opens = below(writer, 2 * LARGEST_CONSTANT), length = below(writer, 3);
    g_string_append_printf(writer->text,
                           "Calm = e?x -> Calm [] e.%d >< w -> Alert\n"
                           "Alert = e?x:diff(Fields, {%d}) -> Alert [] e.%d -> Calm\n"
                           "  [] I(%d * K, w + %d * K).e.%d -> bad -> STOP\n",
                           first, second, second, length, opens, second);
}

char *random_clocks_text(uint32_t seed, struct clock_shape shape)
{
    static const char *const wrappers[] = {"Net", "Net \\ {e.0}", "Net \\ {e.1, ownA, ownB}",
                                           "prioritise(Net, <{}, {e.0}, {e.1, e.2}>)",
                                           "Net [[e.0 <- e.1]] \\ {e.2}"};
    static const char *const specifications[] = {"A ||| RUN({ownB, ownC, e.2, e.3})",
                                                 "A ||| B ||| CHAOS({ownC})", "IMPL",
                                                 "A ||| CHAOS(diff(Events, {ownA, tock}))"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct writer writer = {random, g_string_new(NULL), .gentle = seed % 2 == 0};
    g_string_append_printf(writer.text,
                           "external prioritise\nK = %" G_GINT64_FORMAT
                           "\nFields = {0..%d}\nchannel e : Fields\nchannel bad\n",
                           shape.scale, EVENTS - 1);
    for (const char *name = "ABC"; *name != '\0'; name++)
        add_automaton(&writer, *name);
    add_observer(&writer);
    g_string_append_printf(writer.text, "Net = %s\n",
                           below(&writer, 3) == 0 ? "(A [| {e.0, e.1} |] B) [| {e.1, e.2} |] C"
                                                  : "A [| {e.0, e.1} |] B");
    g_string_append_printf(writer.text, "IMPL = %s\n",
                           wrappers[shape.closed ? 0 : below(&writer, G_N_ELEMENTS(wrappers))]);
    g_string_append_printf(writer.text, "SPEC = %s\n",
                           specifications[below(&writer, G_N_ELEMENTS(specifications))]);
    g_string_append(writer.text, "assert SPEC [T= IMPL\nassert SPEC [F= IMPL\nassert IMPL :[deadlock free]\n"
                                 "assert IMPL :[timelock free]\n"
                                 "assert RUN(diff(Events, {bad})) [T= IMPL [| {| e |} |] Calm\n"
                                 "assert IMPL :[divergence free]\n");
    return g_string_free(writer.text, FALSE);
}
