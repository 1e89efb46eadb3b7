/* The component that knows which optional parts have been incarnated and which ports have registered, for the
 * capsules that cannot know it themselves. A fact is (instance, 0), or (instance, 1 + the port's index); or
 * (instance, -1 - the port's index) if code has switched its notification; or (-1, the number of a plug). */
#include <string.h>

#include "umlrt-import/lower/builder.h"
#include "umlrt-import/settings/atom.h"
#include "umlrt-import/write/write.h"

static const char *const REGISTRY[] = {
    "-- `claims` holds (event, capsule, facts gained, facts lost, those that must hold, those that must",
    "-- not, faults). The capsule then has the registry to itself until one of `releases`. `questions`",
    "-- holds (event, capsule, sets of facts, whether all of some set hold).",
    "Registry(claims, releases, questions) =",
    "  let",
    "    Knowing(facts, holder) =",
    "         ([] (event, capsule, gained, lost, needed, barred, faults) : claims @ (holder < 0) & event ->",
    "            if needed <= facts and empty(inter(barred, facts))",
    "            then Knowing(union(diff(facts, lost), gained), capsule)",
    "            else ([] fault : faults @ Fault(fault)))",
    "      [] ([] (event, capsule) : releases @ (holder == capsule) & event -> Knowing(facts, -1))",
    "      [] ([] (event, capsule, wanted, answer) : questions @",
    "            ((holder < 0 or holder == capsule) and empty({w | w <- wanted, w <= facts}) != answer) &",
    "              event -> Knowing(facts, holder))",
    "      [] tock -> Knowing(facts, holder)",
    "  within Knowing({}, -1)",
    NULL};

static const char OUT_OF_TURN[] =
    "it registers with a service ahead of a client that was given an earlier index "
    "(see --scheduler single)";

static const char TAKEN[] =
    "it imports a capsule whose port is connected through another plug-in part, which is not followed";

static char *fact_text(struct writer *writer, const struct uml_instance *instance,
                       const struct uml_port *port)
{
    return pool_format(writer->pool, "(%u, %u)", instance->index, port != NULL ? port->index + 1 : 0);
}

/* A capsule with no state machine registers as it comes into being. */
static void add_fact(struct writer *writer, GPtrArray *facts, const struct uml_instance *instance,
                     const struct uml_port *port)
{
    if (port != NULL && instance->class->machine != NULL)
        g_ptr_array_add(facts, pool_format(writer->pool, "{%s}", fact_text(writer, instance, port)));
    else if (uml_born_with(instance) != NULL)
        g_ptr_array_add(facts,
                        pool_format(writer->pool, "{%s}", fact_text(writer, uml_born_with(instance), NULL)));
}

static bool is_named_with_index(const struct translation *translation, const struct uml_port *port)
{
    size_t length = strlen(port->name);
    UML_EACH (const struct atom, atom, translation->atoms)
        for (unsigned i = 0; atom->kind <= ATOM_TAKE && i < atom->path->len; i++) {
            const char *word = atom->path->pdata[i];
            if (g_str_has_prefix(word, port->name) && word[length] == '[')
                return true;
        }
    return false;
}

static bool reads_any(const struct term *term, const GPtrArray *variables)
{
    UML_EACH (const struct variable, variable, variables)
        if (term != NULL && term_reads(term, variable))
            return true;
    return false;
}

static void add_once(GPtrArray *variables, struct variable *variable)
{
    if (variable != NULL && !g_ptr_array_find(variables, variable, NULL))
        g_ptr_array_add(variables, variable);
}

/* The variables that rest on the index at which a message came in on that port. */
static GPtrArray *index_holders(const struct behaviour *behaviour, const struct uml_port *port)
{
    GPtrArray *holders = g_ptr_array_new();
    UML_EACH (const struct node, node, behaviour->nodes)
        for (unsigned i = 0; node->kind == NODE_WAIT && i < node->arms->len; i++) {
            const struct event *event = ((const struct arm *)node->arms->pdata[i])->event;
            if (event != NULL && event->channel->port == port && channel_has_index(event->channel))
                add_once(holders, event->bound[0]);
        }
    for (unsigned known = 0; known < holders->len;) {
        known = holders->len;
        UML_EACH (const struct node, node, behaviour->nodes)
            if (node->kind == NODE_ASSIGN && reads_any(node->term, holders))
                add_once(holders, node->variable);
    }
    return holders;
}

/* What the event, which may be NULL, puts in a variable is an index at which a message came in, or is not. */
static void note_bindings(const struct event *event, const struct uml_port *port, uint64_t *others)
{
    for (unsigned i = 0; event != NULL && i < event->channel->fields->len; i++)
        if (event->bound[i] != NULL)
            bits_put(others, event->bound[i]->position,
                     i > 0 || event->channel->port != port || !channel_has_index(event->channel));
}

static bool may_be_other(const struct term *term, const uint64_t *others)
{
    return term->kind != TERM_VARIABLE || bits_has(others, term->variable->position);
}

/* For each node, the variables that may hold anything else on arrival, such as their initial value. */
static uint64_t *find_others(const struct behaviour *behaviour, const struct uml_port *port, size_t words)
{
    uint64_t *others = g_new0(uint64_t, words * (behaviour->nodes->len + 1)),
             *after = others + words * behaviour->nodes->len;
    memset(others + words * behaviour->start->number, 0xff, words * sizeof *others);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        UML_EACH (struct node, node, behaviour->nodes) {
            struct node **next;
            for (unsigned i = 0; (next = node_successor(node, i)) != NULL; i++) {
                const struct arm *arm =
                    node->arms != NULL && i < node->arms->len ? node->arms->pdata[i] : NULL;
                memcpy(after, others + words * node->number, words * sizeof *others);
                if (node->kind == NODE_ASSIGN)
                    bits_put(after, node->variable->position, may_be_other(node->term, after));
                note_bindings(arm != NULL ? arm->event : node->event, port, after);
                has_grown |= bits_join(others + words * (*next)->number, after, words);
            }
        }
    }
    return others;
}

/* Whether each such send goes to an index at which a message came in. */
static bool only_answers(const struct channel *send)
{
    size_t words = bits_words(send->behaviour->variables->len);
    g_autofree uint64_t *others = find_others(send->behaviour, send->port, words);
    UML_EACH (const struct node, node, send->behaviour->nodes)
        if (node->kind == NODE_EMIT && node->event->channel == send && channel_has_index(send) &&
            node->event->given[0] != NULL &&
            may_be_other(node->event->given[0], others + words * node->number))
            return false;
    return true;
}

/* Whether the code does more with that index than to answer at it: it tests it, waits by it or sends it. */
static bool acts_on_index(const struct behaviour *behaviour, const struct uml_port *port)
{
    g_autoptr(GPtrArray) holders = index_holders(behaviour, port);
    bool acts = false;
    UML_EACH (const struct node, node, behaviour->nodes) {
        acts |= node->kind != NODE_ASSIGN && reads_any(node->term, holders);
        for (unsigned i = 0; node->kind == NODE_PICK && i < node->arms->len; i++)
            acts |= reads_any(((const struct arm *)node->arms->pdata[i])->condition, holders);
        const struct channel *channel = node->kind == NODE_EMIT ? node->event->channel : NULL;
        for (unsigned i = 0; channel != NULL && i < channel->fields->len; i++)
            acts |= (channel->port != port || i >= channel->payload_start) &&
                    ((const struct variable *)channel->fields->pdata[i])->is_relevant &&
                    reads_any(node->event->given[i], holders);
    }
    return acts;
}

/* Whether it can matter which client has which index: the provider's code or a requirement names one, or the
 * code asks where a message came in and acts on that, or a requirement can see a value that it computes. */
static bool is_addressed(const struct translation *translation, const struct uml_end *provider)
{
    const struct actor *actor = translation->actor_of[provider->instance->index];
    if (actor == NULL)
        return false;
    bool asks = false, shows = false;
    UML_EACH (const struct channel, channel, actor->behaviour->channels) {
        if (!channel->is_used)
            continue;
        if (channel->port == provider->port && channel->has_one_index &&
            (channel->role != ROLE_SEND || !only_answers(channel)))
            return true;
        asks |= channel->port == provider->port && channel->role == ROLE_TAKE && channel_has_index(channel) &&
                ((const struct variable *)channel->fields->pdata[0])->is_relevant;
        UML_EACH (const struct variable, field, channel->fields)
            shows |= field->is_observed && field->sort == SORT_INTEGER;
    }
    return (asks && (shows || acts_on_index(actor->behaviour, provider->port))) ||
           is_named_with_index(translation, provider->port);
}

/* RTist may start even the capsules of one thread in any order. */
static bool may_start_in_either_order(const struct actor *one, const struct actor *other)
{
    return one->behaviour->translation->model->runtime == UML_RUNTIME_RTIST ||
           actors_may_run_apart(one, other);
}

/* A client for which no place is left would get one if it came before these. */
static void add_placed_clients(struct writer *writer, GPtrArray *facts, const struct uml_instance *client,
                               const struct uml_port *port)
{
    const struct translation *translation = writer->translation;
    UML_EACH (const struct actor, rival, translation->actors)
        UML_EACH (const struct uml_port, other, rival->instance->class->ports)
            if (uml_port_registers(other) && !other->is_published &&
                strcmp(other->service, port->service) == 0 &&
                uml_far_end(rival->instance, other, 0)->kind == UML_END_PEER &&
                (port->is_registered_by_code || other->is_registered_by_code ||
                 may_start_in_either_order(rival, translation->actor_of[client->index])))
                add_fact(writer, facts, rival->instance, other);
}

/* What must hold before a client registers, if it is to get the index that the wiring has given it. Clients
 * that register by themselves race only as they start, which counts if their indices can be told apart. */
static GPtrArray *earlier_clients(struct writer *writer, const struct uml_instance *client,
                                  const struct uml_port *port)
{
    GPtrArray *facts = uml_pool_list(writer->pool);
    const struct translation *translation = writer->translation;
    const struct uml_end *provider = uml_far_end(client, port, 0);
    if (provider->kind == UML_END_NO_PLACE)
        add_placed_clients(writer, facts, client, port);
    for (unsigned i = 0; !port->is_published && provider->kind == UML_END_PEER && i < provider->index; i++) {
        const struct uml_end *earlier = uml_far_end(provider->instance, provider->port, i);
        const struct actor *rival = translation->actor_of[earlier->instance->index];
        bool is_strict =
            port->is_registered_by_code || earlier->port->is_registered_by_code ||
            (rival != NULL && may_start_in_either_order(rival, translation->actor_of[client->index]) &&
             is_addressed(translation, provider));
        /* Replicas that are incarnated in order need no check. */
        bool is_in_order = client->is_filled_in_order && earlier->instance->part == client->part &&
                           earlier->instance->container == client->container;
        if (is_strict || !is_in_order)
            add_fact(writer, facts, earlier->instance, is_strict ? earlier->port : NULL);
    }
    return facts;
}

/* What may be wrong with a claim; NULL if nothing, or if it is none. */
static const char *hazard_of(struct writer *writer, const struct actor *actor, const struct channel *claim)
{
    if (claim->role != ROLE_CLAIM || claim->withdraws || claim->is_about_switch)
        return NULL;
    if (claim->plug != NULL)
        return plug_of(writer->translation, actor->instance, claim->plug)->rivals->len > 0 ? TAKEN : NULL;
    return claim->port != NULL && earlier_clients(writer, actor->instance, claim->port)->len > 0 ? OUT_OF_TURN
                                                                                                 : NULL;
}

void registry_plan(struct writer *writer)
{
    UML_EACH (const struct actor, actor, writer->translation->actors) {
        writer->has_registry |= behaviour_uses(actor->behaviour, ROLE_PRESENT);
        UML_EACH (const struct channel, claim, actor->behaviour->channels)
            if (claim->is_used && hazard_of(writer, actor, claim) != NULL) {
                writer->has_registry = true;
                plan_channel(actor->behaviour, ROLE_HAZARD, hazard_of(writer, actor, claim));
            }
    }
}

static char *switch_text(struct writer *writer, const struct uml_instance *instance,
                         const struct uml_port *port)
{
    return pool_format(writer->pool, "{(%u, -%u)}", instance->index, port->index + 1);
}

static char *plug_text(struct writer *writer, const struct uml_plug *plug)
{
    return pool_format(writer->pool, "{(-1, %u)}", plug->number);
}

static const struct uml_instance *subject_of(struct writer *writer, const struct actor *actor,
                                             const struct channel *channel)
{
    return writer->translation->system->instances->pdata[actor->instance->index + channel->offset];
}

/* A new incarnation's ports start as the model declares them. */
static void add_switches(struct writer *writer, GPtrArray *facts, const struct uml_instance *root)
{
    UML_EACH (const struct uml_instance, instance, writer->translation->system->instances)
        UML_EACH (const struct uml_port, port, instance->class->ports)
            if (port->is_switched && instance->is_mortal && uml_born_with(instance) == root)
                g_ptr_array_add(facts, switch_text(writer, instance, port));
}

static char *claim_text(struct writer *writer, const struct actor *actor, const struct channel *claim)
{
    struct uml_pool *pool = writer->pool;
    const struct uml_instance *instance = subject_of(writer, actor, claim);
    GPtrArray *gained = uml_pool_list(pool), *lost = uml_pool_list(pool), *needed = uml_pool_list(pool),
              *barred = uml_pool_list(pool), *changed = claim->withdraws ? lost : gained;
    const char *hazard = hazard_of(writer, actor, claim);
    if (claim->plug != NULL) {
        const struct uml_plug *plug = plug_of(writer->translation, actor->instance, claim->plug);
        g_ptr_array_add(changed, plug_text(writer, plug));
        for (unsigned i = 0; hazard != NULL && i < plug->rivals->len; i++)
            g_ptr_array_add(barred, plug_text(writer, plug->rivals->pdata[i]));
    } else if (claim->is_about_switch) {
        g_ptr_array_add(changed, switch_text(writer, instance, claim->port));
    } else {
        g_ptr_array_add(changed, pool_format(pool, "{%s}", fact_text(writer, instance, claim->port)));
        if (claim->port != NULL)
            needed = earlier_clients(writer, instance, claim->port);
        else
            add_switches(writer, lost, instance);
    }
    return pool_format(pool, "{(%s, %u, %s, %s, %s, %s, {%s})}", prefix_text(writer, actor, claim, -1),
                       actor->instance->index, union_text(writer, gained), union_text(writer, lost),
                       union_text(writer, needed), union_text(writer, barred),
                       hazard != NULL ? own_prefix(writer, actor, ROLE_HAZARD, hazard) : "");
}

/* The set of the facts that open the way to that end, which may be NULL. */
static const char *route_text(struct writer *writer, const struct uml_instance *instance,
                              const struct uml_port *port, const struct uml_end *end)
{
    g_autoptr(GPtrArray) facts = g_ptr_array_new();
    if (end != NULL && end->kind == UML_END_PEER && uml_port_registers(port)) {
        add_fact(writer, facts, instance, port);
        add_fact(writer, facts, end->instance, end->port);
    } else if (end != NULL) {
        g_autoptr(GPtrArray) parts = end_awaited_parts(instance, end);
        UML_EACH (const struct uml_instance, part, parts)
            add_fact(writer, facts, part, NULL);
        for (unsigned i = 0; end->plugs != NULL && i < end->plugs->len; i++)
            g_ptr_array_add(facts, plug_text(writer, end->plugs->pdata[i]));
    }
    return pool_format(writer->pool, "{%s}", union_text(writer, facts));
}

static char *question_text(struct writer *writer, const struct actor *actor, const struct channel *question,
                           unsigned index)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    const struct uml_instance *instance = subject_of(writer, actor, question);
    const struct uml_port *port = question->port;
    bool answer = question->role == ROLE_PRESENT;
    if (question->is_about_switch) {
        const struct uml_end *far = uml_far_end(instance, port, question->bound_index);
        bool is_far = question->tells_peer && far->kind == UML_END_PEER;
        port = is_far ? far->port : port;
        answer = answer == port->starts_silent;
        g_ptr_array_add(sets, pool_format(writer->pool, "{%s}",
                                          switch_text(writer, is_far ? far->instance : instance, port)));
    } else if (port == NULL) {
        g_ptr_array_add(sets, (char *)route_text(writer, instance, NULL, NULL));
    } else {
        for (const struct uml_end *end = uml_route(instance, port, index, question->route); end != NULL;
             end = question->has_route ? NULL : end->other)
            g_ptr_array_add(sets, (char *)route_text(writer, instance, port, end));
    }
    return pool_format(writer->pool, "{(%s, %u, %s, %s)}", prefix_text(writer, actor, question, (int)index),
                       actor->instance->index, union_text(writer, sets), answer ? "true" : "false");
}

void write_registry(struct writer *writer)
{
    struct uml_pool *pool = writer->pool;
    struct alphabet alphabet = alphabet_new(writer);
    GPtrArray *claims = uml_pool_list(pool), *releases = uml_pool_list(pool),
              *questions = uml_pool_list(pool);
    UML_EACH (const struct actor, actor, writer->translation->actors) {
        UML_EACH (const struct channel, channel, actor->behaviour->channels) {
            if (!channel->is_used || channel->role < ROLE_CLAIM || channel->role > ROLE_ABSENT)
                continue;
            char *event = (char *)prefix_text(writer, actor, channel, -1);
            g_ptr_array_add(alphabet.inputs, event);
            if (channel->role == ROLE_CLAIM)
                g_ptr_array_add(claims, claim_text(writer, actor, channel));
            else if (channel->role == ROLE_RELEASE)
                g_ptr_array_add(releases, pool_format(pool, "{(%s, %u)}", event, actor->instance->index));
            for (unsigned i = 0; channel->role >= ROLE_PRESENT && i < channel_index_count(channel); i++)
                g_ptr_array_add(questions, question_text(writer, actor, channel, i));
        }
        for (size_t i = 0; i < 2; i++) {
            const char *fault = own_prefix(writer, actor, ROLE_HAZARD, i == 0 ? OUT_OF_TURN : TAKEN);
            if (fault != NULL)
                g_ptr_array_add(alphabet.labels, (char *)fault);
        }
    }
    g_string_append_c(writer->out, '\n');
    const char *claim_set = define_set(writer, "all", "claims", claims);
    const char *release_set = define_set(writer, "all", "releases", releases);
    write_service(writer, "registry",
                  pool_format(pool, "Registry(%s, %s, %s)", claim_set, release_set,
                              define_set(writer, "all", "questions", questions)),
                  &alphabet);
}

void write_registry_library(struct writer *writer)
{
    if (writer->has_registry)
        write_lines(writer, REGISTRY, "");
}
