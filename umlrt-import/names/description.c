/* The model as doc/reference/report-format.md describes it under "model". */
#include "umlrt-import/names/names.h"

enum { LONGEST_GUARD_SHOWN = 120 };

/* Its code on one line, cut short if need be. `return x;` shows as `x`. Free with g_free. */
static char *guard_text(const struct uml_transition *transition)
{
    if (transition->is_else)
        return g_strdup("else");
    g_autoptr(GString) code = g_string_new(NULL);
    for (const char *at = transition->guard->text; *at != '\0'; at++)
        if (!g_ascii_isspace(*at) || (code->len > 0 && code->str[code->len - 1] != ' '))
            g_string_append_c(code, g_ascii_isspace(*at) ? ' ' : *at);
    const char *start = g_strchomp(code->str);
    char *end = strchr(code->str, ';');
    if (end == NULL || end[1] == '\0') {
        words_accept(&start, "return");
        *(end != NULL ? end : code->str + strlen(code->str)) = '\0';
    }
    if (g_utf8_strlen(start, -1) <= LONGEST_GUARD_SHOWN)
        return g_strstrip(g_strdup(start));
    g_autofree char *head = g_utf8_substring(start, 0, LONGEST_GUARD_SHOWN);
    return g_strconcat(head, "…", NULL);
}

/* "port.message [count < 3]". Free with g_free. */
static char *label_of(const struct uml_transition *transition)
{
    GString *label = g_string_new(NULL);
    UML_EACH (const struct uml_trigger, trigger, transition->triggers) {
        g_string_append_printf(label, "%s%s%s", label->len > 0 ? ", " : "",
                               trigger->port != NULL ? trigger->port->name : "",
                               trigger->port != NULL ? "." : "");
        if (trigger->kind == UML_ON_TIME)
            g_string_append_printf(label, "%s(%s)", trigger->time.is_relative ? "after" : "at",
                                   trigger->time.code != NULL ? trigger->time.code->text : "");
        else
            g_string_append(label, trigger->kind == UML_ON_MESSAGE ? trigger->message->name
                                   : trigger->kind == UML_ON_ANY   ? "*"
                                                                   : "when");
    }
    if (transition->guard != NULL || transition->is_else) {
        g_autofree char *guard = guard_text(transition);
        g_string_append_printf(label, "%s[%s]", label->len > 0 ? " " : "", guard);
    }
    return g_string_free(label, FALSE);
}

static json_t *describe_machine(const struct uml_class *class)
{
    json_t *states = json_array(), *transitions = json_array();
    UML_EACH (const struct uml_vertex, vertex, class->machine->vertices)
        json_array_append_new(states,
                              json_pack("{ss ss ss ss* so*}", "id", vertex->id, "name", vertex->name, "kind",
                                        uml_vertex_kind_name(vertex->kind), "parent",
                                        vertex->parent != NULL ? vertex->parent->id : NULL, "region",
                                        vertex->region != NULL ? json_integer(vertex->region->index) : NULL));
    UML_EACH (const struct uml_transition, transition, class->machine->transitions) {
        g_autofree char *label = label_of(transition);
        json_array_append_new(transitions, json_pack("{ss ss ss ss ss}", "id", transition->id, "name",
                                                     transition->name, "source", transition->source->id,
                                                     "target", transition->target->id, "label", label));
    }
    return json_pack("{ss so so}", "name", class->name, "states", states, "transitions", transitions);
}

static bool is_symmetric(const struct behaviour *behaviour)
{
    const struct actor *first = behaviour_actor(behaviour, 0);
    for (unsigned i = 1; i < behaviour->instances->len; i++) {
        const struct actor *actor = behaviour_actor(behaviour, i);
        if (actor->inward->len != first->inward->len || actor->latency.high != first->latency.high)
            return false;
        for (unsigned k = 0; k < first->inward->len; k++) {
            const struct link *own = actor->inward->pdata[k], *model = first->inward->pdata[k];
            if (own->kind == LINK_DIRECT || own->to.channel != model->to.channel ||
                own->to.index != model->to.index)
                return false;
        }
    }
    return !behaviour->differs_by_instance;
}

static void describe_instances(const struct translation *translation, json_t *description)
{
    json_t *instances = json_array(), *machines = json_array();
    g_autoptr(GPtrArray) classes = g_ptr_array_new();
    bool symmetric = false;
    const struct behaviour *judged = NULL;
    UML_EACH (const struct actor, actor, translation->actors) {
        const struct uml_class *class = actor->instance->class;
        unsigned machine = classes->len;
        if (!g_ptr_array_find(classes, class, &machine)) {
            g_ptr_array_add(classes, (void *)class);
            json_array_append_new(machines, describe_machine(class));
        }
        if (judged == NULL || judged != actor->behaviour)
            symmetric = is_symmetric(judged = actor->behaviour);
        json_array_append_new(instances,
                              json_pack("{ss ss ss s[s*] si ss sb}", "name", actor->instance->path, "class",
                                        class->name, "component", actor->component, "queues", actor->queue,
                                        "machine", (int)machine, "definition",
                                        actor->behaviour->start->identifier, "symmetric", symmetric));
    }
    json_object_set_new(description, "instances", instances);
    json_object_set_new(description, "machines", machines);
}

static json_t *describe_connections(const struct translation *translation)
{
    json_t *connections = json_array();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    UML_EACH (const struct actor, actor, translation->actors)
        UML_EACH (const struct link, link, actor->outward) {
            const struct channel *from = link->from.channel, *to = link->to.channel;
            if (to == NULL || from->role > ROLE_REPLY || from->message == NULL)
                continue;
            const char *ports[] = {from->port != NULL ? from->port->name : from->message->name,
                                   to->port != NULL ? to->port->name : to->message->name};
            unsigned ends[] = {actor->instance->index, link->to.actor->instance->index};
            int first = ends[0] > ends[1];
            if (g_hash_table_add(seen, g_strdup_printf("%u %s %u %s", ends[first], ports[first], ends[!first],
                                                       ports[!first])))
                json_array_append_new(
                    connections,
                    json_pack("{ss ss ss ss ss}", "from", actor->instance->path, "from_port", ports[0], "to",
                              link->to.actor->instance->path, "to_port", ports[1], "protocol",
                              from->port != NULL ? from->port->protocol->name : from->message->name));
        }
    return connections;
}

static void add_if_used(struct writer *writer, GPtrArray *prefixes, const struct actor *actor,
                        const struct channel *channel)
{
    if (channel != NULL && channel->is_used)
        g_ptr_array_add(prefixes, (char *)prefix_text(writer, actor, channel, -1));
}

/* The events that show that control has come to `vertex`; NULL if it needs none. */
static const char *arrival_text(struct writer *writer, const struct actor *actor,
                                const struct uml_vertex *vertex)
{
    const struct behaviour *behaviour = actor->behaviour;
    while (vertex != NULL && behaviour->enters[vertex->index] == NULL &&
           (vertex->incoming->len == 0 || vertex->kind == UML_ENTRY_POINT))
        vertex = vertex->parent;
    if (vertex == NULL)
        return NULL;
    g_autoptr(GPtrArray) prefixes = g_ptr_array_new();
    add_if_used(writer, prefixes, actor, behaviour->enters[vertex->index]);
    if (behaviour->enters[vertex->index] == NULL)
        UML_EACH (const struct uml_transition, transition, vertex->incoming)
            add_if_used(writer, prefixes, actor, behaviour->fires[transition->index]);
    return closure_text(writer, prefixes);
}

/* Unless the events of `given` can occur, it is no news that those of the channel cannot. */
static json_t *element_probe(struct writer *writer, const struct actor *actor, const char *kind,
                             const struct channel *channel, const char *name, const char *given)
{
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    add_if_used(writer, own, actor, channel);
    return json_pack("{ss ss ss ss* ss ss ss*}", "kind", kind, "instance", actor->instance->path, "class",
                     actor->instance->class->name, "element", channel->element, "name", name, "events",
                     closure_text(writer, own), "given", given);
}

static json_t *instance_probe(struct writer *writer, const struct actor *actor, const char *kind,
                              const GPtrArray *prefixes)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    add_prefixes(writer, entries, actor, ROLE_ENTER);
    return json_pack("{ss ss ss ss}", "kind", kind, "instance", actor->instance->path, "events",
                     closure_text(writer, prefixes), "given", closure_text(writer, entries));
}

static void add_probes(struct writer *writer, json_t *probes, const struct actor *actor)
{
    const struct behaviour *behaviour = actor->behaviour;
    const struct uml_machine *machine = behaviour->class->machine;
    g_autoptr(GPtrArray) drops = g_ptr_array_new();
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    unsigned states = 0;
    UML_EACH (const struct uml_vertex, vertex, machine->vertices) {
        const struct channel *enter = behaviour->enters[vertex->index];
        states += vertex->kind <= UML_FINAL;
        if (enter != NULL)
            json_array_append_new(probes, element_probe(writer, actor, "state", enter, enter->text,
                                                        arrival_text(writer, actor, vertex->parent)));
    }
    UML_EACH (const struct uml_transition, transition, machine->transitions) {
        const struct channel *fire = behaviour->fires[transition->index];
        g_autofree char *label = label_of(transition);
        const char *name = *transition->name == '\0' && *label != '\0'
                               ? pool_format(writer->pool, "%s (%s)", fire->text, label)
                               : fire->text;
        json_array_append_new(probes, element_probe(writer, actor, "transition", fire, name,
                                                    arrival_text(writer, actor, transition->source)));
        if (transition->source->kind != UML_INITIAL)
            add_if_used(writer, steps, actor, fire);
    }
    add_prefixes(writer, drops, actor, ROLE_DROP);
    json_array_append_new(probes, instance_probe(writer, actor, "dropped", drops));
    /* A capsule with one state is as ready as it ever was, and one that may crash is known to stop. */
    json_array_append_new(
        probes,
        instance_probe(writer, actor, states > 1 && !behaviour->may_crash ? "step" : "service", steps));
}

static const char *latency_text(const struct translation *translation)
{
    struct interval latency = translation->settings.latency;
    if (!translation->settings.has_latency)
        latency.high = translation->usual_latency;
    return pool_format(translation->pool, "%s..%s", settings_time_text(translation, latency.low),
                       settings_time_text(translation, latency.high));
}

static const char *wait_text(const struct translation *translation)
{
    const char *latency = latency_text(translation);
    if (strcmp(latency, "0..0") == 0)
        return "no time";
    return pool_format(translation->pool, "%s%s", latency, translation->has_units ? "" : " units of time");
}

static bool has_racing_clients(const struct translation *translation)
{
    UML_EACH (const struct actor, actor, translation->actors)
        UML_EACH (const struct uml_port, port, actor->instance->class->ports) {
            if (!uml_port_registers(port) || port->is_published)
                continue;
            const struct uml_end *end = uml_far_end(actor->instance, port, 0);
            if (end->kind == UML_END_NO_PLACE || (end->kind == UML_END_PEER && end->index > 0))
                return true;
        }
    return false;
}

static json_t *describe_threads(const struct writer *writer)
{
    const struct translation *translation = writer->translation;
    const struct source *deployment = translation->model->deployment;
    if (translation->settings.single_scheduler)
        return json_string("One controller runs all capsules, one step at a time.");
    if (translation->settings.free_scheduler && writer->has_pauses)
        return json_string("Each capsule has a thread and a processor of its own, so a step that takes time "
                           "delays no other capsule.");
    if (translation->settings.free_scheduler)
        return json_string("Each capsule has a thread of its own.");
    g_autofree char *file = deployment != NULL ? g_filename_display_basename(deployment->path) : NULL;
    return json_sprintf("%s%s is covered. Each thread has a processor when it needs one.",
                        file != NULL ? "The assignment to threads in " : "Every assignment to threads",
                        file != NULL ? file : "");
}

/* What all action code is read under, whether or not a call of outside code draws a warning. */
static void add_code_assumptions(json_t *assumptions)
{
    static const char *const texts[] = {
        "Outside code and the libraries change only what they are handed, and write within the buffers that "
        "they "
        "are given. Unless known to, they neither end the program nor throw what is not caught.",
        "Values that the model does not follow are used validly: arithmetic on them does not overflow, "
        "pointers "
        "are valid, containers are indexed within bounds, and an enumeration or a real from outside is a "
        "literal or a number. What outside code yields fits the type of the variable that takes it.",
        "The code is built as C++17 or later, with an int of 32 bits and a long of 64, low byte first."};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        json_array_append_new(assumptions, json_string(texts[i]));
}

static json_t *describe_assumptions(const struct writer *writer)
{
    const struct translation *translation = writer->translation;
    const struct settings *settings = &translation->settings;
    json_t *assumptions = json_array();
    json_array_append_new(
        assumptions,
        json_string("A run-to-completion step takes no time, unless the model block or a sleep says so."));
    if (translation->model->runtime != UML_RUNTIME_PLAIN)
        json_array_append_new(assumptions, describe_threads(writer));
    if (translation->model->runtime != UML_RUNTIME_PLAIN || writer->has_queues) {
        json_array_append_new(assumptions,
                              settings->queue == 0
                                  ? json_string("There are no queues: a message is taken as it is sent.")
                                  : json_sprintf("Each queue has %u places for each priority, and a "
                                                 "message waits %s at its head.",
                                                 settings->queue, wait_text(translation)));
    }
    add_code_assumptions(assumptions);
    if (translation->drops_logging)
        json_array_append_new(assumptions,
                              json_string("Logging takes no time and has no effect, so it is left out."));
    if (has_racing_clients(translation))
        json_array_append_new(assumptions,
                              json_string("Clients of a service that start in one instant register "
                                          "in the order in which one thread would start them."));
    if (settings->tick != 0)
        json_array_append_new(assumptions,
                              json_sprintf("Everything happens at multiples of %s, as --tick says.",
                                           settings_time_text(translation, settings->tick)));
    if (writer->has_timers)
        json_array_append_new(assumptions,
                              json_sprintf("At most %u timers run at once on a port.", settings->timers));
    UML_EACH (const struct directive, directive, translation->directives)
        json_array_append_new(assumptions, json_sprintf("The model block says: %s", directive->text));
    return assumptions;
}

static void describe_behaviour(struct writer *writer, json_t *description)
{
    const struct translation *translation = writer->translation;
    json_t *abstractions = json_array(), *probes = json_array();
    g_autoptr(GPtrArray) outside = g_ptr_array_new();
    UML_EACH (const struct abstraction, abstraction, translation->abstractions)
        json_array_append_new(
            abstractions, json_pack("{ss ss}", "element", abstraction->element, "text", abstraction->text));
    UML_EACH (const struct actor, actor, translation->actors) {
        add_probes(writer, probes, actor);
        UML_EACH (const struct link, link, actor->inward)
            if (link->kind == LINK_OUTSIDE)
                g_ptr_array_add(outside, (char *)endpoint_text(writer, &link->to));
    }
    const char *hint =
        translation->model->runtime == UML_RUNTIME_PLAIN && translation->settings.queue > 0
            ? "Transitions can follow one another, or signals circulate, for ever in zero time."
        : translation->settings.queue == 0
            ? "With --queue 0 a send cannot wait, so two capsules that send to each other at "
              "once stop time, as do a send to a busy capsule and messages that circulate for ever."
            : "If messages circulate for ever in zero time, give them time to travel with "
              "--latency, such as --latency 0..1ms.";
    json_object_update_new(description,
                           json_pack("{so so ss ss ss so}", "abstractions", abstractions, "assumptions",
                                     describe_assumptions(writer), "bound_events",
                                     closure_text(writer, writer->bounds), "environment",
                                     closure_text(writer, outside), "timelock_hint", hint, "probes", probes));
}

json_t *names_description(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    const struct settings *settings = &translation->settings;
    const struct uml_instance *top = translation->system->top;
    const char *tick = settings_time_text(translation, translation->tick);
    json_t *files = json_array();
    UML_EACH (const struct source, source, translation->model->sources)
        json_array_append_new(files,
                              json_string(pool_keep(writer->pool, g_filename_display_name(source->path))));
    UML_EACH (const char, path, translation->headers)
        json_array_append_new(files, json_string(pool_keep(writer->pool, g_filename_display_name(path))));
    json_t *description = json_pack(
        "{ss so s{so ss} s{si ss ss si ss} so}", "top",
        top != NULL ? top->class->name : translation->model->name, "files", files, "tick",
        translation->has_units ? "nanoseconds" : "units",
        translation->has_units          ? json_integer(translation->tick)
        : translation->tick == ONE_UNIT ? json_integer(1)
                                        : json_real((double)translation->tick / ONE_UNIT),
        "text", tick, "options", "queue", (int)settings->queue, "latency", latency_text(translation),
        "scheduler",
        settings->single_scheduler ? "single"
        : settings->free_scheduler ? "free"
                                   : "any",
        "timers", (int)settings->timers, "tick", tick, "connections", describe_connections(translation));
    json_t *plain = json_object();
    UML_EACH (const char, queue, writer->plain_queues)
        json_object_set_new(plain, queue, json_integer(settings->queue));
    json_object_set_new(description, "plain_queues", plain);
    json_t *loose = json_object();
    UML_EACH (const char, queue, writer->loose_queues)
        json_object_set_new(loose, queue, json_integer(settings->queue));
    json_object_set_new(description, "loose_queues", loose);
    describe_instances(translation, description);
    describe_behaviour(writer, description);
    return description;
}
