/* What each tool's way of writing XMI is read as. The files in dialects/ are ours, in the manner of each
 * tool. */
#include <string.h>

#include "tests/support/suite.h"
#include "tests/umlrt-import/model_text.h"

#define FOLDER "tests/umlrt-import/dialects/"

/* Each line of `lines` must be a whole line of the model's text, or with a leading `!` be no part of it. */
static void expect_lines(const char *name, struct source *source, const char *lines)
{
    g_autofree char *text = model_text(source, NULL);
    g_auto(GStrv) found = g_strsplit(text, "\n", -1), wanted = g_strsplit(lines, "\n", -1);
    for (char **line = found; *line != NULL; line++)
        g_strchug(*line);
    for (char **line = wanted; *line != NULL; line++)
        EXPECT(**line == '!' ? strstr(text, *line + 1) == NULL
                             : g_strv_contains((const char *const *)found, *line),
               "%s: %s, in:\n%s", name, *line, text);
}

static void expect_file(const char *name, const char *lines)
{
    g_autofree char *path = g_strconcat(FOLDER, name, NULL);
    struct diagnostics *diagnostics = diagnostics_new();
    expect_lines(name, source_read(path, NO_SPAN, diagnostics), lines);
    diagnostics_free(diagnostics);
}

static void test_papyrus_rt_structure(void)
{
    /* The interface `Work~` holds the incoming messages: its stereotype counts, and not its name. */
    expect_file("papyrus_rt.uml", "tool Papyrus-RT\n"
                                  "counts 5 1 3 7 0 6 5 5 0\n"
                                  "port work[1]: Work ?job(size: integer int) !done ?!ping\n"
                                  "port workers[4]: Work !job(size: integer int) ?done ?!ping\n"
                                  "boss.workers[0] -- pool.regular[0].work[0]\n"
                                  "boss.workers[1] -- pool.regular[1].work[0]\n"
                                  "boss.workers[2] -- nothing\n"
                                  "boss.workers[3] -- pool.extra.work[0]\n"
                                  "boss.customer[0] -- environment.outside[0]\n"
                                  "boss.desk[1] -- pool.regular[1].help[0]\n"
                                  "pool.extra.help[0] -- no place\n"
                                  "instance pool.regular[1]: Worker on Crew\n"
                                  "instance pool.extra: Trainee optional on Main\n"
                                  "!instance pool.spare\n"
                                  "!regular[2]");
}

static void test_papyrus_rt_behaviour(void)
{
    expect_file("papyrus_rt.uml",
                "attribute mode: enumeration Mode Off=0 Slow=5 Fast=6 = {Slow}\n"
                "Idle -> Busy on work.job provided {return size < 3;} on work.ping on help.ping "
                "if {return mode != Off;}\n"
                "state Busy entry {fast();}\n"
                "Busy -> Resting on help.*\n"
                "state Busy entry {slow();} over {fast();}\n"
                "Busy -> Asking on timer.timeout");
}

static void test_excluded_elements_are_gone(void)
{
    struct diagnostics *diagnostics = diagnostics_new();
    g_autofree char *text = model_text(source_read(FOLDER "papyrus_rt.uml", NO_SPAN, diagnostics), NULL);
    const char *heir = strstr(text, "class Trainee");
    EXPECT(heir != NULL && strstr(heir, "Resting") == NULL && strstr(heir, "attribute file") == NULL &&
               strstr(heir, "Busy -> Idle") == NULL,
           "%s", text);
    diagnostics_free(diagnostics);
}

static void test_rtist(void)
{
    expect_file("rtist.emx", "tool RSARTE, RTist or Model RealTime\n"
                             "counts 3 0 1 0 0 1 2 1 0\n"
                             "port power[1]: Power ?on !lit\n"
                             "port contact[1]: Power !on ?lit\n"
                             "lamp.power[0] -- button.contact[0]\n"
                             "attribute level: integer unsigned short\n"
                             "attribute label: string string = {\"hall\"}\n"
                             "operation glow/0 {soft();} over {hard();}\n"
                             "state Lit\n"
                             "Lit -internal-> Lit on timer.timeout\n"
                             "Dark -> Lit on power.on / {CALLSUPER; level = 1;} over {power.lit().send();}\n"
                             "!warning");
}

static void test_plain_uml(void)
{
    static const struct {
        const char *name, *lines;
    } rows[] = {
        {"papyrus.uml",
         "counts 0 0 2 5 1 7 0 0 2\nstate Off defers stop defers panic\nOff -> Top.boost on go\n"
         "Top.boost -> Top.Hot\nstate Bottom.Warm\nTop -> Bottom on after 0.5s\n"
         "Bottom -> Off on stop on panic\nOff -> Scrapped on at 90s\n!instance Heater"},
        {"magicdraw.mdxml",
         "tool MagicDraw or Cameo\nstate Boiling entry name{heat()}\nCold -> Boiling on press\n"
         "Boiling -> Cold on after 8s / {cool()\n;whistle}"},
        {"enterprise_architect.xmi",
         "tool Enterprise Architect\nZu -> Zu on drücken if {locked} / {beep()}\n"
         "Zu -> Öffnen on drücken\nÖffnen -> Zu\ninstance Tür: Tür\n!instance Öffnen"},
        {"visual_paradigm.xmi", "tool Visual Paradigm\n<initial point> -> Waiting\n"
                                "state Waiting entry name{ring}\nWaiting -> <final state> on after 30"},
        {"staruml.xmi", "tool StarUML\nstate Locked entry name{bolt\n;show_red}\n"
                        "Locked -internal-> Locked on COIN if {is_fake}"},
        {"modelio.xmi", "tool Modelio\nOpen -> Paid on pay if {items > 0}\ninstance Order: Order"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        expect_file(rows[i].name, rows[i].lines);
}

static void test_times(void)
{
    static const struct {
        const char *written, *read;
    } rows[] = {
        {"250 ms", "at 0.25s"},
        {"after(2 Minutes)", "after 120s"},
        {"7", "at 7"},
        {"after 3us", "after 3e-06s"},
        {"at(1h)", "at 3600s"},
        {"5 ticks", "time{5 ticks}"},
        {"1,5 s", "time{1,5 s}"},
        {"0.5 ns", "time{0.5 ns}"},
    };
    g_autofree char *text = NULL;
    g_file_get_contents(FOLDER "papyrus.uml", &text, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GString) changed = g_string_new(text);
        g_string_replace(changed, "1.5 min", rows[i].written, 1);
        g_autofree char *line = g_strconcat("Off -> Scrapped on ", rows[i].read, NULL);
        expect_lines(rows[i].written, source_from_text("times.uml", changed->str), line);
    }
}

SUITE(TEST(test_papyrus_rt_structure), TEST(test_papyrus_rt_behaviour), TEST(test_excluded_elements_are_gone),
      TEST(test_rtist), TEST(test_plain_uml), TEST(test_times))
