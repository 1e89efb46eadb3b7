/* Time events of plain UML. No notation is standard: `6`, `8s`, `after(1.5 min)`, `{value=500, unit=ms}`. */
#include "umlrt-import/xmi/reader.h"

enum { BILLION = 1000000000 };

/* The first release of MagicDraw that we have seen write isRelative on a delay. */
static const double MAGICDRAW_WRITES_SENSE = 16.8;

static bool unit_in_nanoseconds(const char *unit, int64_t *nanoseconds)
{
    static const struct {
        const char *names;
        int64_t nanoseconds;
    } units[] = {
        {" ns nsec nanosecond nanoseconds ", 1},
        {" us µs μs usec microsecond microseconds ", 1000},
        {" ms msec msecs millisec millis millisecond milliseconds ", 1000000},
        {" s sec secs second seconds ", BILLION},
        {" min mins minute minutes ", INT64_C(60) * BILLION},
        {" h hr hrs hour hours ", INT64_C(3600) * BILLION},
        {" d day days ", INT64_C(86400) * BILLION},
    };
    g_autofree char *lower = g_ascii_strdown(unit, -1);
    g_autofree char *word = g_strdup_printf(" %s ", lower);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (strstr(units[i].names, word) != NULL) {
            *nanoseconds = units[i].nanoseconds;
            return true;
        }
    return false;
}

/* Exactly, or not at all. */
static bool scale_decimal(const char *number, int64_t scale, int64_t *result)
{
    int64_t digits = 0, divisor = 1;
    bool is_fraction = false;
    for (const char *at = number; *at != '\0'; at++)
        if (*at == '.')
            is_fraction = true;
        else if (__builtin_mul_overflow(digits, 10, &digits) ||
                 __builtin_add_overflow(digits, *at - '0', &digits) ||
                 (is_fraction && __builtin_mul_overflow(divisor, 10, &divisor)))
            return false;
    __int128 product = (__int128)digits * scale;
    *result = (int64_t)(product / divisor);
    return product % divisor == 0 && product / divisor <= INT64_MAX;
}

static void read_amount(struct uml_time *time, bool *says_sense)
{
    g_autoptr(GRegex) notation =
        g_regex_new("^\\s*+(after|at)?[\\s({]*+(?:value\\s*+=\\s*+)?(\\d++(?:\\.\\d++)?)[\\s,]*+"
                    "(?:unit\\s*+=\\s*+)?(\\pL*+)[\\s)};]*+$",
                    G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(notation, time->code->text, 0, &match))
        return;
    g_autofree char *sense = g_match_info_fetch(match, 1), *number = g_match_info_fetch(match, 2),
                    *unit = g_match_info_fetch(match, 3);
    int64_t scale = BILLION;
    *says_sense = *sense != '\0';
    if (*says_sense)
        time->is_relative = g_ascii_strcasecmp(sense, "after") == 0;
    time->has_unit = *unit != '\0';
    time->is_literal = (!time->has_unit || unit_in_nanoseconds(unit, &scale)) &&
                       scale_decimal(number, scale, &time->billionths);
}

bool xmi_read_time(struct xmi_reader *reader, const struct xmi_element *event, const char *owner,
                   struct uml_time *time)
{
    *time = (struct uml_time){.is_relative = xmi_flag(event, "isRelative", false),
                              .code = xmi_feature_text(reader, event, "when", owner)};
    /* Where a tool does not export the time, the event's name may still be one. */
    bool is_name = time->code == NULL, says_sense = false;
    if (is_name)
        time->code = xmi_code(reader, xmi_name(reader, event), event->span, owner);
    if (time->code != NULL)
        read_amount(time, &says_sense);
    if (is_name && !time->is_literal) {
        diagnostic_hint(xmi_error(reader, event, "%s is a time event with no time", owner),
                        "give it one, such as `5s`");
        return false;
    }
    if (!says_sense && !xmi_has(event, "isRelative") && reader->tool == XMI_MAGICDRAW &&
        reader->tool_version < MAGICDRAW_WRITES_SENSE)
        time->is_relative = time->is_sense_assumed = true;
    return true;
}
