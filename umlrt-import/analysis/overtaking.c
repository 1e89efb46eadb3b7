/* A controller takes in what other threads have sent, and then runs a batch of steps for the messages that it
 * has. What these steps send within the thread overtakes what arrives meanwhile. No step of the batch was
 * caused by such an arrival, so the sender's steps could as well have come before it, and then nothing is
 * overtaken. This file finds where moving them could be noticed. */
#include "umlrt-import/analysis/overtaking.h"

#include "umlrt-import/settings/atom.h"

struct survey {
    const struct translation *translation;
    GHashTable *mentioned; /* the actors that a claim or an assumption speaks of */
    GHashTable *contested; /* those whose queue has several senders */
    bool has_priorities;   /* so a step may be caused by another capsule's in the same batch */
    bool is_timeless;      /* messages take time, but nothing depends on how much */
    const struct atom *atom;
    bool is_placed; /* the atom has named an actor */
};

/* In `b.c@Idle` the actor is `b.c`, and not `b`. */
static void mention_path(struct survey *survey, const GPtrArray *path)
{
    unsigned most = 0, words;
    UML_EACH (const struct actor, actor, survey->translation->actors)
        if (atom_starts_with(survey->atom, path, actor->instance, false, &words))
            most = MAX(most, words);
    UML_EACH (struct actor, actor, survey->translation->actors)
        if (atom_starts_with(survey->atom, path, actor->instance, false, &words) &&
            (words == most || words == 0)) {
            g_hash_table_add(survey->mentioned, actor);
            survey->is_placed = true;
        }
}

static void mention_operand(const struct action_expression *expression, void *data)
{
    struct survey *survey = data;
    const struct actor *any = survey->translation->actors->pdata[0];
    const GPtrArray *path = atom_operand_path(any->behaviour->translation, expression);
    if (path != NULL)
        mention_path(survey, path);
}

/* Where the system comes to rest does not depend on the order in which it got there. */
static bool is_of_rest(const struct translation *translation, const struct atom *atom)
{
    struct span span = atom->written->span;
    UML_EACH (const struct directive, directive, translation->directives)
        if (directive->kind == DIRECTIVE_REST && directive->span.source == span.source &&
            directive->span.start == span.start)
            return true;
    return false;
}

static void note_mentions(struct survey *survey)
{
    const struct translation *translation = survey->translation;
    bool mentions_all = translation->watches_all_states;
    UML_EACH (const struct atom, atom, translation->atoms) {
        if (is_of_rest(translation, atom))
            continue;
        survey->atom = atom;
        survey->is_placed = false;
        if (atom->kind != ATOM_CONDITION)
            mention_path(survey, atom->path);
        else if (atom->whole != NULL)
            action_visit_expression(atom->whole, mention_operand, survey);
        mentions_all |= !survey->is_placed;
    }
    UML_EACH (struct actor, actor, translation->actors)
        if (mentions_all)
            g_hash_table_add(survey->mentioned, actor);
}

static void note_queue(struct survey *survey, struct actor *actor)
{
    const struct actor *first = NULL;
    survey->is_timeless &= actor->latency.low == 0 && !behaviour_uses(actor->behaviour, ROLE_BUSY);
    UML_EACH (const struct link, link, actor->inward) {
        if (link->kind != LINK_QUEUED)
            continue;
        first = first != NULL ? first : link->from.actor;
        if (link->from.actor != first)
            g_hash_table_add(survey->contested, actor);
        survey->has_priorities |=
            link->from.channel->role == ROLE_SEND && link->from.channel->priority != PRIORITY_NORMAL;
    }
}

/* Whether time, or anything but the receiver's queue, can tell when the actor takes its steps. */
static bool is_pinned(const struct survey *survey, const struct actor *actor, const struct actor *receiver)
{
    UML_EACH (const struct link, link, actor->outward)
        if (link->kind == LINK_DIRECT || (link->kind == LINK_QUEUED && link->to.actor != receiver &&
                                          g_hash_table_contains(survey->contested, link->to.actor)))
            return true;
    return (actor->latency.high > 0 && !survey->is_timeless) ||
           behaviour_uses(actor->behaviour, ROLE_CLAIM) || behaviour_uses(actor->behaviour, ROLE_PRESENT);
}

static bool shows_overtaking(const struct survey *survey, const struct actor *receiver)
{
    bool is_seen = g_hash_table_contains(survey->mentioned, receiver), has_seen_sender = false;
    g_autoptr(GHashTable) senders = g_hash_table_new(NULL, NULL);
    UML_EACH (const struct link, link, receiver->inward) {
        struct actor *sender = link->from.actor;
        if (link->kind != LINK_QUEUED || !g_hash_table_add(senders, sender) ||
            !actors_may_share_thread(sender, receiver))
            continue;
        if (is_pinned(survey, sender, receiver))
            return true;
        has_seen_sender |= g_hash_table_contains(survey->mentioned, sender);
    }
    guint others = g_hash_table_size(survey->mentioned) - is_seen;
    if (!has_seen_sender || others == 0)
        return survey->has_priorities;
    /* If only the receiver and one sender are seen, the steps of both can be moved together. */
    return survey->has_priorities || others > 1 ||
           (is_seen && (g_hash_table_contains(senders, receiver) || is_pinned(survey, receiver, receiver)));
}

GHashTable *receivers_that_show_overtaking(const struct translation *translation)
{
    g_autoptr(GHashTable) mentioned = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) contested = g_hash_table_new(NULL, NULL);
    struct survey survey = {translation, mentioned, contested,
                            .is_timeless = translation->timing.lacks_latency};
    GHashTable *receivers = uml_pool_table(translation->pool, NULL, NULL);
    UML_EACH (struct actor, actor, translation->actors)
        note_queue(&survey, actor);
    if (g_hash_table_size(contested) > 0)
        note_mentions(&survey);
    UML_EACH (struct actor, actor, translation->actors)
        if (g_hash_table_contains(contested, actor) && shows_overtaking(&survey, actor))
            g_hash_table_add(receivers, actor);
    return receivers;
}
