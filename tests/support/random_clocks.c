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

void random_watchdogs(guint32 seed, GString *model, GString *requirements)
{
    static const char *const stirred[] = {
        "note?_ -> Stirred [] slip?_ -> Stirred", "note.1 -> Stirred [] slip?_ -> Ear",
        "note.0 -> Stirred [] note.1 -> odd -> Ear [] slip?_ -> Stirred", "STOP"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct writer writer = {random, .text = model};
    for (int i = 0; i < 2; i++) {
        int period = 2 + below(&writer, 3);
        g_string_append_printf(model, "settings(%d) = (%d, %d, %s)\n", i, period, period + below(&writer, 7),
                               below(&writer, 3) == 0 ? "true" : "false");
    }
    g_string_append_printf(
        model,
        "channel beat, note, slip, bark : {0, 1}\nchannel odd, halt\n"
        "Node(i) = let (period, _, slips) = settings(i) within\n"
        "  * >< t -> (D(0, t + period).beat.i -> D(0).note.i -> Node(i)\n"
        "    [] slips & I(0, t + 1).slip.i -> I(1) -> Node(i))\n"
        "Dog(i) = let (_, patience, _) = settings(i) within\n"
        "  * >< w -> (beat.i -> Dog(i) [] D(0, w + patience).bark.i -> RUN({beat.i}))\n"
        "Boss = bark?_ -> D(2).halt -> %s\nEar = note?_ -> Ear [] slip?_ -> Stirred\nStirred = %s\n"
        "component node(i : {0, 1}) = Node(i) outputs {beat.i, note.i, slip.i}\n"
        "component dog(i : {0, 1}) = Dog(i) inputs {beat.i} outputs {bark.i}\n"
        "component boss = Boss inputs {| bark |} labels {halt}\n"
        "component ear = Ear inputs {| note, slip |} labels {odd}\n",
        below(&writer, 2) == 0 ? "Boss" : "STOP", stirred[below(&writer, G_N_ELEMENTS(stirred))]);
    g_string_append_printf(requirements,
                           "system {\n require Quiet: never halt\n require Even: never odd\n"
                           " require Live: deadlock free\n require Beats: beat.0 recurs every %d\n"
                           " require Again: AG EF beat.1\n require Ends: AG (bark.0 -> AF halt)\n"
                           " query Gap: max delay from beat.0 to beat.0\n}\n",
                           2 + below(&writer, 5));
}
