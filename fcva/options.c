#include "fcva/options.h"

#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_THREADS = 256 };

const struct option_description option_table[OPTION_COUNT] = {
    [OPTION_REPORT] = {"report", 0, "DIR", "write the evidence to this folder", false},
    [OPTION_ONLY] = {"only", 0, "NAME", "check only this claim, or this component alone", true},
    [OPTION_WHOLE] = {"whole", 0, NULL, "explore the whole system instead of composing", true},
    [OPTION_ANY] = {"any", 0, "CONSTANT", "decide for every number of replicas, which this constant counts",
                    true},
    [OPTION_SYMMETRY] = {"symmetry", 0, "N", "count alike replicas first if there are N or more (default 6)",
                         true},
    [OPTION_CONTRACTS] = {"contracts", 0, "FILE",
                          "infer lemmas first, and write them to this file as requirements", false},
    [OPTION_WITNESSES] = {"witnesses", 0, NULL,
                          "find a run that exercises each passed response, however large the system", true},
    [OPTION_MARGIN] = {"margin", 0, NULL, "find how long every step may take before each requirement fails",
                       true},
    [OPTION_TRACE] = {"trace", 0, "FILE", "match the claims to this list of requirements, in ReqIF or CSV",
                      false},
    [OPTION_CACHE] = {"cache", 0, "DIR", "keep results here (default: fcva in the user's cache folder)",
                      false},
    [OPTION_NO_CACHE] = {"no-cache", 0, NULL, "neither reuse nor keep results", false},
    [OPTION_TOLERANCE] = {"tolerance", 0, "DURATION", "how far a time in the log may be from the model's",
                          false},
    [OPTION_LANGUAGE] = {"language", 0, "umc|fmc|vmc|cmc|slmc",
                         "the language (default: by the ending of the file)", false},
    [OPTION_FORMULAS] = {"formulas", 0, "FILE", "decide the formulas of this file", false},
    [OPTION_COUNT_STATES] = {"count", 0, NULL, "count the reachable states and transitions", false},
    [OPTION_PRODUCTS] = {"products", 0, NULL,
                         "list a family's valid products, and say in which each formula holds", false},
    [OPTION_ASSERT] = {"assert", 0, "N", "run only the N-th assertion or formula, counting from 1", false},
    [OPTION_MODEL] = {"model", 0, "T|F|FD", "compare SPEC and IMPL in this model only", false},
    [OPTION_TO] = {"to", 0, "cspm|aut|dot|svg", "the format (default: by the ending of the output file)",
                   false},
    [OPTION_OBSERVE] = {"observe", 0, "EVENTS", "conceal all other events, and minimise", false},
    [OPTION_WITH] = {"with", 0, "FILE", "a .cctl file, for its model block, props and durations", false},
    [OPTION_REQUIREMENTS] = {"requirements", 0, NULL, "write a starter .cctl file instead of the CSP+T",
                             false},
    [OPTION_OUTPUT] = {"output", 'o', "FILE", "write to this file instead of standard output", false},
    [OPTION_TOP] = {"top", 0, "NAME", "the top capsule of an XMI model", true},
    [OPTION_INCLUDE] = {"include", 0, "DIR", "also look for C++ headers here; may be repeated", true},
    [OPTION_QUEUE] = {"queue", 0, "N",
                      "places in each queue (default 8, or as verify needs; 0 is rendezvous)", true},
    [OPTION_LATENCY] = {"latency", 0, "MIN..MAX", "how long a message waits at the head of its queue", true},
    [OPTION_SCHEDULER] = {"scheduler", 0, "any|free|single",
                          "the threads: as deployed, one for each capsule, or one", true},
    [OPTION_TIMERS] = {"timers", 0, "N", "timers that may run at once on a port (default 4)", true},
    [OPTION_TICK] = {"tick", 0, "DURATION", "assume that everything happens at multiples of this", true},
    [OPTION_SET] = {"set", 0, "NAME=VALUE", "replace a top-level constant; may be repeated", true},
    [OPTION_JSON] = {"json", 0, NULL, "answer with one JSON object", false},
    [OPTION_VERBOSE] = {"verbose", 'v', NULL,
                        "show every warning, every step of a run, and the runs behind passes", false},
    [OPTION_THREADS] = {"threads", 0, "N", "threads to use (default: all cores)", false},
    [OPTION_MEMORY] = {"memory", 0, "SIZE",
                       "give up beyond this, as in 500M or 8G (default: 80% of the machine's)", true},
    [OPTION_TIMEOUT] = {"timeout", 0, "SECONDS", "give up after this long", true},
    [OPTION_NO_REDUCE] = {"no-reduce", 0, NULL,
                          "no reductions but those the script asks for: true state counts", true},
    [OPTION_HELP] = {"help", 'h', NULL, "show this help", false},
};

const char *options_text(const struct options *options, enum option option)
{
    char **values = options->values[option];
    return values == NULL ? NULL : values[g_strv_length(values) - 1];
}

static bool refuse(const struct options *options, enum option option, const char *wanted,
                   struct diagnostics *diagnostics)
{
    diagnostics_error(diagnostics, NO_SPAN, "--%s takes %s, not '%s'", option_table[option].name, wanted,
                      options_text(options, option));
    return false;
}

bool options_number(const struct options *options, enum option option, unsigned most, unsigned *number,
                    struct diagnostics *diagnostics)
{
    const char *text = options_text(options, option);
    guint64 value = *number;
    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, 1, most, &value, NULL)) {
        g_autofree char *wanted = g_strdup_printf("a whole number from 1 to %u", most);
        return refuse(options, option, wanted, diagnostics);
    }
    *number = (unsigned)value;
    return true;
}

bool options_choice(const struct options *options, enum option option, unsigned *index,
                    struct diagnostics *diagnostics)
{
    const char *text = options_text(options, option);
    g_auto(GStrv) choices = g_strsplit(option_table[option].value, "|", 0);
    for (unsigned i = 0; text != NULL && choices[i] != NULL; i++) {
        if (g_ascii_strcasecmp(text, choices[i]) == 0) {
            *index = i;
            return true;
        }
    }
    return text == NULL || refuse(options, option, option_table[option].value, diagnostics);
}

/* Leaves room for what is not counted, so that we give up before the system does it for us. */
static size_t default_memory(void)
{
    guint64 bytes = (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE);
    g_autofree char *container = NULL;
    guint64 granted = 0;
    if (g_file_get_contents("/sys/fs/cgroup/memory.max", &container, NULL, NULL) &&
        g_ascii_string_to_unsigned(g_strchomp(container), 10, 1, G_MAXUINT64, &granted, NULL))
        bytes = MIN(bytes, granted);
    static const int resources[] = {RLIMIT_DATA, RLIMIT_AS};
    for (size_t i = 0; i < G_N_ELEMENTS(resources); i++) {
        struct rlimit limit;
        if (getrlimit(resources[i], &limit) == 0)
            bytes = MIN(bytes, limit.rlim_cur);
    }
    return bytes / 5 * 4;
}

static bool read_memory(struct options *options, struct diagnostics *diagnostics)
{
    const char *text = options_text(options, OPTION_MEMORY);
    if (text == NULL) {
        options->memory = default_memory();
        return true;
    }
    char *unit = NULL;
    double bytes = g_ascii_strtod(text, &unit);
    static const char prefixes[] = "KMGT";
    const char *prefix = *unit == '\0' ? NULL : strchr(prefixes, g_ascii_toupper(*unit));
    if (prefix != NULL) {
        bytes *= (double)(UINT64_C(1024) << 10 * (prefix - prefixes));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    unit += g_ascii_toupper(*unit) == 'B';
    if (*unit != '\0' || !(bytes >= 1 && bytes < 1e18))
        return refuse(options, OPTION_MEMORY, "a size such as 500M or 8G", diagnostics);
    options->memory = (size_t)bytes;
    return true;
}

static bool read_timeout(struct options *options, struct diagnostics *diagnostics)
{
    const char *text = options_text(options, OPTION_TIMEOUT);
    if (text == NULL)
        return true;
    char *unit = NULL;
    options->timeout = g_ascii_strtod(text, &unit);
    return (options->timeout > 0 && (*unit == '\0' || g_str_equal(unit, "s"))) ||
           refuse(options, OPTION_TIMEOUT, "a positive number of seconds", diagnostics);
}

bool options_parse(struct options *options, char **words, uint64_t allowed, struct diagnostics *diagnostics)
{
    *options = (struct options){.threads = MIN(g_get_num_processors(), MOST_THREADS)};
    GOptionEntry entries[OPTION_COUNT + 2] = {{.long_name = G_OPTION_REMAINING,
                                               .arg = G_OPTION_ARG_FILENAME_ARRAY,
                                               .arg_data = &options->arguments}};
    for (size_t i = 0, count = 1; i < OPTION_COUNT; i++) {
        bool is_switch = option_table[i].value == NULL;
        /* File names are GLib's word for bytes that no locale is applied to. */
        if (allowed & OPTION_BIT(i))
            entries[count++] = (GOptionEntry){
                .long_name = option_table[i].name,
                .short_name = option_table[i].letter,
                .arg = is_switch ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
                .arg_data = is_switch ? (void *)&options->given[i] : (void *)&options->values[i],
            };
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) copy = g_strdupv(words);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse_strv(context, &copy, &error)) {
        diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "%s", error->message), "see 'fcva %s --help'",
                        words[0]);
        return false;
    }
    for (size_t i = 0; i < OPTION_COUNT; i++)
        options->given[i] |= options->values[i] != NULL;
    options->argument_count = options->arguments == NULL ? 0 : g_strv_length(options->arguments);
    return options_number(options, OPTION_THREADS, MOST_THREADS, &options->threads, diagnostics) &&
           read_memory(options, diagnostics) && read_timeout(options, diagnostics);
}

void options_clear(struct options *options)
{
    g_strfreev(options->arguments);
    for (size_t i = 0; i < OPTION_COUNT; i++)
        g_strfreev(options->values[i]);
}
