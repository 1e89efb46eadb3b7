/* A client asks, and no answer comes in time. What the client did matters, and so does whatever was sent to
 * it. But the cause may be that the server dropped the question, which sends nothing to anybody. So there are
 * two sweeps. Going forwards, all whom the client's messages reach are drawn in. Going backwards, so are all
 * who have sent to those, up to their last such message. */
#include "fcva/output/cause.h"

#include <string.h>

static const json_t *about_step(const json_t *run, size_t index)
{
    return json_object_get(field_item(run, "steps", index), "about");
}

bool cause_names_time(const json_t *run, const json_t *step)
{
    const char *time = field_text(step, "at");
    size_t length = strlen(time);
    FOR_ITEMS (sentence, run, "explanation")
        for (const char *text = text_of(sentence), *at = text; length > 0 && (at = strstr(at, time)) != NULL;
             at++)
            if (at > text && at[-1] == ' ' && !g_ascii_isalnum(at[length]))
                return true;
    return false;
}

/* A step of these kinds acts on others without sending them anything. */
static bool acts_on_all(const json_t *about)
{
    return field_is(about, "kind", "incarnate") || field_is(about, "kind", "quit") ||
           field_has(about, "holds_up");
}

static void draw_in(json_t *instances, const char *instance)
{
    if (*instance != '\0')
        json_object_set_new(instances, instance, json_true());
}

static void draw_in_receivers(const json_t *run, json_t *instances)
{
    FOR_ITEMS (step, run, "steps") {
        const json_t *about = json_object_get(step, "about");
        if (field_has(instances, field_text(about, "instance")))
            draw_in(instances, field_text(about, "peer"));
    }
}

/* False unless the run ends in a fault or has a loop. */
static bool draw_in_ending(const json_t *run, json_t *instances)
{
    size_t count = field_count(run, "steps");
    const json_t *last = about_step(run, count - 1);
    bool is_fault = field_is(last, "kind", "range") || field_is(last, "kind", "overflow");
    size_t first = field_has(run, "loop_start") ? (size_t)field_number(run, "loop_start") : count - is_fault;
    for (size_t i = first; i < count; i++)
        draw_in(instances, field_text(about_step(run, i), "instance"));
    return json_object_size(instances) > 0 && !field_has(last, "of_all");
}

void cause_mark(json_t *run, const json_t *instances)
{
    g_autoptr(json_t) concerned = json_deep_copy(instances);
    if (json_object_size(concerned) > 0)
        draw_in_receivers(run, concerned);
    else if (!draw_in_ending(run, concerned))
        return;
    for (size_t i = field_count(run, "steps"); i-- > 0;) {
        const json_t *about = about_step(run, i);
        if (field_has(concerned, field_text(about, "peer")) || acts_on_all(about))
            draw_in(concerned, field_text(about, "instance"));
        else if (about != NULL && !field_has(concerned, field_text(about, "instance")))
            json_object_set_new(field_item(run, "steps", i), "aside", json_true());
    }
}
