/* Where the system is meant to stop. One more component follows the states and attributes that the `may rest`
 * lines speak of, and offers an event of its own for as long as one of their conditions holds. A system that
 * stops there can therefore still do something, and is not deadlocked. The component refuses nothing. */
#include "umlrt-import/settings/rest.h"

#include "cctl2cspt/vocabulary.h"
#include "umlrt-import/write/write.h"

static const char *const REST[] = {
    "-- `fluents` holds (number, from, until), and `first` the numbers of those that hold at first.",
    "Rest(events, fluents, first, rests) =",
    "  let",
    "    Watching(holding) =",
    "         ([] event : events @ event ->",
    "            Watching({i | (i, from, until) <- fluents,",
    "                          member(event, from) or member(i, holding) and not member(event, until)}))",
    "      [] may_rest(holding) & rests -> Watching(holding)",
    "      [] tock -> Watching(holding)",
    "  within Watching(first)",
    NULL};

static bool can_end(const struct behaviour *behaviour)
{
    UML_EACH (const struct node, node, behaviour->nodes)
        if (node->kind == NODE_END)
            return true;
    return false;
}

/* Since the new component never terminates, it has to know when all the others have. */
void rest_plan(struct writer *writer)
{
    const struct translation *translation = writer->translation;
    writer->has_rest = translation->may_rest && translation->actors->len > 0;
    if (!writer->has_rest)
        return;
    plan_channel(((const struct actor *)translation->actors->pdata[0])->behaviour, ROLE_REST, "system");
    bool all_end = true;
    UML_EACH (const struct behaviour, behaviour, translation->behaviours)
        all_end &= can_end(behaviour);
    UML_EACH (struct behaviour, behaviour, translation->behaviours)
        if (all_end)
            plan_channel(behaviour, ROLE_REST, "end");
}

bool rest_watches(const struct writer *writer, const struct channel *channel)
{
    const struct behaviour *behaviour = channel->behaviour;
    for (unsigned i = 0;
         writer->has_rest && channel->role == ROLE_ENTER && i < behaviour->class->machine->vertices->len; i++)
        if (behaviour->enters[i] == channel)
            return behaviour->exits[i] != NULL;
    return writer->has_rest && (channel->role == ROLE_EXIT || channel->role == ROLE_PUBLISH ||
                                channel->role == ROLE_CRASH || channel->role == ROLE_CLEAR ||
                                (channel->role == ROLE_REST && g_str_equal(channel->subject, "end")));
}

struct watch {
    struct writer *writer;
    const struct vocabulary *vocabulary;
    GPtrArray *fluents, *first; /* of sets */
};

static const char *add_fluent(struct watch *watch, const char *from, const char *until, bool initially)
{
    struct uml_pool *pool = watch->writer->pool;
    unsigned number = watch->fluents->len;
    g_ptr_array_add(watch->fluents, pool_format(pool, "{(%u, %s, %s)}", number, from, until));
    if (initially)
        g_ptr_array_add(watch->first, pool_format(pool, "{%u}", number));
    return pool_format(pool, "member(%u, holding)", number);
}

static const char *spell_one(struct watch *watch, const struct written_atom *written)
{
    struct translation *translation = watch->writer->translation;
    struct meaning meaning = watch->vocabulary->resolve(watch->vocabulary, written, translation->diagnostics);
    g_autofree char *from = meaning.events, *until = meaning.until;
    if (meaning.kind == MEANING_FLUENT)
        return add_fluent(watch, from, until, meaning.initially);
    if (meaning.kind != MEANING_ERROR)
        diagnostic_hint(diagnostics_error(translation->diagnostics, written->span,
                                          "'%s' is no state, and no condition on an attribute",
                                          written->text),
                        "write it like: may rest tester@Done & server.count == 0");
    return "false";
}

/* `worker@Done` says it of every replica, and so does `!worker@Busy`. */
static const char *spell(void *context, const struct written_atom *written, bool is_negated)
{
    struct watch *watch = context;
    struct uml_pool *pool = watch->writer->pool;
    const struct atom *atom = atom_read(watch->writer->translation, written);
    const char *all = NULL, *state = written->text;
    words_read(pool, &state);
    UML_EACH (const struct actor, actor, watch->writer->translation->actors) {
        if (atom->kind != ATOM_STATE || atom->path->len == 0 ||
            words_match_instance(atom->path, actor->instance) != atom->path->len)
            continue;
        const char *text = pool_format(pool, "%s%s", words_quote_path(pool, actor->instance->path), state);
        const char *own = spell_one(watch, &(struct written_atom){.span = written->span, .text = text});
        all = all == NULL ? own : pool_format(pool, "%s %s %s", all, is_negated ? "or" : "and", own);
        if (!translation_goes_on(watch->writer->translation))
            break;
    }
    return all != NULL ? pool_format(pool, "(%s)", all) : spell_one(watch, written);
}

void write_rest(struct writer *writer)
{
    struct uml_pool *pool = writer->pool;
    struct translation *translation = writer->translation;
    struct watch watch = {writer, writer->make_vocabulary(writer), uml_pool_list(pool), uml_pool_list(pool)};
    struct alphabet alphabet = alphabet_new(writer);
    writer->is_finished = true;
    const char *condition = rest_condition(translation, spell, &watch), *joint = "or";
    writer->is_finished = false;
    UML_EACH (const struct actor, actor, translation->actors) {
        UML_EACH (const struct channel, channel, actor->behaviour->channels)
            if (channel->is_used && rest_watches(writer, channel))
                g_ptr_array_add(alphabet.inputs, (char *)prefix_text(writer, actor, channel, -1));
        const char *end = own_prefix(writer, actor, ROLE_REST, "end");
        if (end != NULL)
            condition = pool_format(pool, "%s %s %s", condition, joint,
                                    add_fluent(&watch, pool_format(pool, "{%s}", end), "{}", false));
        joint = "and";
    }
    const char *rests = own_prefix(writer, translation->actors->pdata[0], ROLE_REST, "system");
    g_ptr_array_add(alphabet.outputs, (char *)rests);
    g_string_append_printf(writer->out, "\nmay_rest(holding) = %s\n", condition);
    const char *fluents = define_set(writer, "all", "fluents", watch.fluents);
    write_service(writer, "rest",
                  pool_format(pool, "Rest(%s, %s, %s, %s)", closure_text(writer, alphabet.inputs), fluents,
                              union_text(writer, watch.first), rests),
                  &alphabet);
}

void write_rest_library(struct writer *writer)
{
    if (writer->has_rest)
        write_lines(writer, REST, "");
}
