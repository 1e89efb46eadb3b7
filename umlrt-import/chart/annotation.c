/* Labels in the notation of the FCVA paper: `e1 >< t1`, `I(T, t1).e2` and the timeout `I(T, t1)`. */
#include <string.h>

#include "umlrt-import/chart/internal.h"

static const char LABEL[] =
    "^\\s*(?:I\\s*\\(\\s*(?<length>[^,()]+?)\\s*,\\s*(?<since>\\w+)\\s*(?:\\+\\s*(?<offset>[^()]+?)\\s*)?\\)"
    "\\s*)?"
    "(?:(?:->|→)\\s*\\w*|\\.?\\s*(?<event>\\w+))?\\s*(?:(?:><|⋈)\\s*(?<marker>\\w+))?\\s*$";

static const char *group(struct translation *translation, const GMatchInfo *match, const char *name)
{
    char *text = pool_keep(translation->pool, g_match_info_fetch_named(match, name));
    return text != NULL && *text != '\0' ? text : NULL;
}

static const struct uml_message *signal_named(struct translation *translation, const char *name,
                                              struct span span)
{
    UML_EACH (const struct uml_message, signal, translation->model->signals)
        if (strcmp(signal->name, name) == 0)
            return signal;
    struct uml_message *signal = UML_NEW(translation->pool, struct uml_message);
    *signal = (struct uml_message){
        .name = name, .span = span, .direction = UML_IN_OUT, .parameters = uml_pool_list(translation->pool)};
    g_ptr_array_add(translation->model->signals, signal);
    return signal;
}

static struct annotation *parse(struct translation *translation, const GRegex *pattern, const char *label,
                                struct span span, const char **event)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, label, 0, &match))
        return NULL;
    struct annotation *annotation = UML_NEW(translation->pool, struct annotation);
    *annotation = (struct annotation){
        .marker = group(translation, match, "marker"),
        .since = group(translation, match, "since"),
        .length = {
            .text = group(translation, match, "length"), .language = "C++", .owner = label, .span = span}};
    if (annotation->marker == NULL && annotation->since == NULL)
        return NULL;
    const char *offset = group(translation, match, "offset");
    struct interval interval = {0};
    if (offset != NULL && (!settings_read_interval(translation, &offset, span, &interval) || *offset != '\0'))
        diagnostics_error(translation->diagnostics, span,
                          "in '%s', what is added to the marker must be a number", label);
    annotation->offset = interval.low;
    *event = group(translation, match, "event");
    return annotation;
}

static void read_label(struct translation *translation, const GRegex *pattern,
                       struct uml_transition *transition)
{
    const char *event = NULL;
    struct uml_trigger *trigger = transition->triggers->len == 1 ? transition->triggers->pdata[0] : NULL;
    struct annotation *annotation =
        trigger != NULL && trigger->kind == UML_ON_MESSAGE
            ? parse(translation, pattern, trigger->message->name, trigger->span, &event)
            : NULL;
    if (annotation != NULL)
        g_ptr_array_set_size(transition->triggers, 0);
    else
        annotation = parse(translation, pattern, transition->name, transition->span, &event);
    if (annotation == NULL)
        return;
    if (event != NULL && transition->triggers->len == 0 && translation->model->runtime == UML_RUNTIME_PLAIN) {
        trigger = UML_NEW(translation->pool, struct uml_trigger);
        *trigger = (struct uml_trigger){.span = transition->span,
                                        .message = signal_named(translation, event, transition->span)};
        g_ptr_array_add(transition->triggers, trigger);
    }
    annotation->is_timeout = annotation->since != NULL && event == NULL && transition->triggers->len == 0;
    g_hash_table_insert(translation->annotations, transition, annotation);
}

static void check_markers(struct translation *translation, const struct uml_machine *machine)
{
    g_autoptr(GHashTable) markers = g_hash_table_new(g_str_hash, g_str_equal);
    for (int is_reading = 0; is_reading < 2; is_reading++)
        UML_EACH (const struct uml_transition, transition, machine->transitions) {
            const struct annotation *annotation = g_hash_table_lookup(translation->annotations, transition);
            if (annotation != NULL && annotation->marker != NULL)
                g_hash_table_add(markers, (char *)annotation->marker);
            if (is_reading && annotation != NULL && annotation->since != NULL &&
                !g_hash_table_contains(markers, annotation->since))
                diagnostic_hint(diagnostics_error(translation->diagnostics, transition->span,
                                                  "no transition of '%s' sets the marker '%s'", machine->name,
                                                  annotation->since),
                                "label one `event >< %s`", annotation->since);
        }
}

void chart_read_annotations(struct translation *translation)
{
    g_autoptr(GRegex) pattern = g_regex_new(LABEL, 0, 0, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    UML_EACH (const struct uml_instance, instance, translation->system->instances) {
        const struct uml_machine *machine = instance->class->machine;
        if (machine == NULL || !g_hash_table_add(seen, (void *)machine))
            continue;
        UML_EACH (struct uml_transition, transition, machine->transitions)
            read_label(translation, pattern, transition);
        check_markers(translation, machine);
        lift_forks_and_joins(machine);
    }
}
