#include <math.h>
#include <string.h>

#include "cctl2cspt/formula.h"
#include "umlrt-import/flow/translation.h"
#include "umlrt-import/import.h"

static const struct {
    const char *name;
    int64_t nanoseconds;
} UNITS[] = {{"h", 3600 * ONE_UNIT}, {"min", 60 * ONE_UNIT}, {"s", ONE_UNIT}, {"ms", 1000000},
             {"us", 1000},           {"µs", 1000},           {"ns", 1}};

int64_t settings_unit(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
        if (strcmp(name, UNITS[i].name) == 0)
            return UNITS[i].nanoseconds;
    return 0;
}

char *settings_time_string(const struct translation *translation, int64_t billionths)
{
    if (!translation->has_units || billionths == 0)
        return formula_time_text(&(struct formula){.tock_nanoseconds = -1}, billionths);
    size_t unit = 2;
    while (billionths % UNITS[unit].nanoseconds != 0)
        unit++;
    return g_strdup_printf("%" PRId64 " %s", billionths / UNITS[unit].nanoseconds, UNITS[unit].name);
}

const char *settings_time_text(const struct translation *translation, int64_t billionths)
{
    return pool_keep(translation->pool, settings_time_string(translation, billionths));
}

static bool read_duration(struct translation *translation, const char **text, struct span span,
                          int64_t *billionths)
{
    size_t digits = strspn(*text, "0123456789");
    if (digits == 0)
        return false;
    if ((*text)[digits] == '.' && g_ascii_isdigit((*text)[digits + 1]))
        digits += 1 + strspn(*text + digits + 1, "0123456789");
    g_autofree char *number = g_strndup(*text, digits);
    *text += digits + strspn(*text + digits, " \t");
    int64_t unit = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(UNITS) && unit == 0; i++)
        if (words_accept(text, UNITS[i].name))
            unit = UNITS[i].nanoseconds;
    double value = g_ascii_strtod(number, NULL) * (double)(unit != 0 ? unit : ONE_UNIT);
    if (value > 1e18)
        return false;
    *billionths = llround(value);
    if (*billionths != 0)
        translation_note_time(translation, unit != 0, span);
    return true;
}

bool settings_read_interval(struct translation *translation, const char **text, struct span span,
                            struct interval *interval)
{
    if (!read_duration(translation, text, span, &interval->low))
        return false;
    interval->high = interval->low;
    return !words_accept(text, "..") ||
           (read_duration(translation, text, span, &interval->high) && interval->low <= interval->high);
}

static void reject(struct translation *translation, const char *option, const char *text, const char *wanted)
{
    diagnostics_error(translation->diagnostics, NO_SPAN, "--%s takes %s, not '%s'", option, wanted, text);
}

static unsigned read_count(struct translation *translation, const char *option, const char *text,
                           unsigned least, unsigned usual)
{
    guint64 count = usual;
    if (text != NULL && !g_ascii_string_to_unsigned(text, 10, least, IMPORT_MOST_PLACES, &count, NULL))
        reject(translation, option, text,
               pool_format(translation->pool, "a number from %u to %d", least, IMPORT_MOST_PLACES));
    return count;
}

bool settings_read(struct translation *translation, const struct import_options *options)
{
    struct settings *settings = &translation->settings;
    settings->queue = read_count(translation, "queue", options->queue, 0, 8);
    settings->has_queue = options->queue != NULL;
    settings->timers = read_count(translation, "timers", options->timers, 1, 4);
    settings->single_scheduler = g_strcmp0(options->scheduler, "single") == 0;
    settings->free_scheduler = g_strcmp0(options->scheduler, "free") == 0;
    if (options->scheduler != NULL && !settings->single_scheduler && !settings->free_scheduler &&
        strcmp(options->scheduler, "any") != 0)
        reject(translation, "scheduler", options->scheduler, "'any', 'free' or 'single'");
    if (settings->single_scheduler && settings->queue == 0)
        diagnostics_error(translation->diagnostics, NO_SPAN,
                          "--scheduler single runs one step at a time, so no capsule could take a message "
                          "while another sends it; give --queue at least one place");
    const char *text = options->latency;
    settings->has_latency = text != NULL;
    if (text != NULL &&
        (!settings_read_interval(translation, &text, NO_SPAN, &settings->latency) || *text != '\0'))
        reject(translation, "latency", options->latency, "an interval such as 0..2ms");
    settings->grid = options->grid;
    settings->step_time = options->step_time;
    text = options->tick;
    if (text != NULL && (!read_duration(translation, &text, NO_SPAN, &settings->tick) || *text != '\0' ||
                         settings->tick == 0))
        reject(translation, "tick", options->tick, "a duration above zero, such as 10ms");
    return translation_goes_on(translation);
}

void settings_check_threads(struct translation *translation)
{
    const struct uml_instance *first = NULL;
    UML_EACH (const struct uml_instance, instance, translation->system->instances) {
        if (!translation->settings.single_scheduler || instance->class->machine == NULL)
            continue;
        first = first != NULL ? first : instance;
        if (g_strcmp0(instance->controller, first->controller) == 0 &&
            instance->moved_with == first->moved_with)
            continue;
        translation_abstract(
            translation, &(struct origin){.owner = "the model's threads"}, NO_SPAN,
            pool_format(translation->pool,
                        "the model runs '%s' and '%s' on different threads, and "
                        "--scheduler single leaves out the runs in which their steps overlap",
                        first->path, instance->path));
        return;
    }
}
