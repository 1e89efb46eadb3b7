/* `fcva translate`: the refinements that verify stands on, as a script for `fcva refine`. */
#include "verify/definition.h"
#include "verify/entries.h"

struct writer {
    const struct verifier *verifier;
    GString *text;
    /* Names that the script did not have: of a component by number, its alphabet, and the system. */
    char *part, *alphabet, *system;
};

static char *fresh_name(struct script *script, const char *stem)
{
    GString *name = g_string_new(stem);
    while (script_declares(script, name->str))
        g_string_append_c(name, '_');
    return g_string_free(name, FALSE);
}

/* Control characters would end the comment. */
static void append_comment(GString *text, const char *before, const char *words)
{
    g_string_append_printf(text, "\n-- %s", before);
    for (; *words != '\0'; words++)
        g_string_append_c(text, g_ascii_iscntrl(*words) ? ' ' : *words);
    g_string_append_c(text, '\n');
}

static void append_events(const struct writer *writer, const struct event_set *events)
{
    g_string_append(writer->text, "{tock");
    for (size_t i = 0; i < events->count; i++)
        g_string_append_printf(writer->text, ", %s",
                               script_event_name(writer->verifier->script, events->items[i]));
    g_string_append_c(writer->text, '}');
}

static void append_model(const struct writer *writer)
{
    const struct system *system = writer->verifier->system;
    const struct source *source = script_source(system->script, 0);
    for (const char *const *setting = system->settings; setting != NULL && *setting != NULL; setting++)
        append_comment(writer->text, "Run this with --set ", *setting);
    if (script_source(system->script, 1) == NULL) {
        g_string_append_len(writer->text, source->text + source->start,
                            (gssize)(source->length - source->start));
        return;
    }
    /* Its own includes are found from where it lies. */
    g_autofree char *path = g_canonicalize_filename(source->path, NULL), *escaped = g_strescape(path, NULL);
    g_string_append_printf(writer->text, "include \"%s\"\n", escaped);
}

/* A component is not a process of the language, so its body is repeated. */
static void append_component(const struct writer *writer, size_t index)
{
    const struct verifier *verifier = writer->verifier;
    const struct component *component = &verifier->architecture->components[index];
    const struct node *declaration = definition_of(verifier->script, component);
    append_comment(writer->text, "", component->name.full);
    g_string_append_printf(writer->text, "%s(%zu) = ", writer->part, index);
    for (size_t i = 0, argument = 0; i < declaration->statements.count; i++) {
        const struct node *statement = declaration->statements.at[i];
        if (statement->kind != NODE_GENERATOR)
            continue;
        g_autofree char *name = span_text(statement->left->span);
        g_autofree char *value =
            script_show(verifier->script, component->name.arguments[argument++], verifier->diagnostics);
        g_string_append_printf(writer->text, "let %s = %s within ", name, value != NULL ? value : "");
    }
    g_autofree char *body = span_text(declaration->right->span);
    g_string_append_printf(writer->text, "(%s)\n", body);
}

static void append_system(const struct writer *writer)
{
    const struct architecture *architecture = writer->verifier->architecture;
    for (size_t i = 0; i < architecture->component_count; i++)
        append_component(writer, i);
    g_string_append_c(writer->text, '\n');
    for (size_t i = 0; i < architecture->component_count; i++) {
        g_string_append_printf(writer->text, "%s(%zu) = ", writer->alphabet, i);
        append_events(writer, architecture->components[i].alphabet);
        g_string_append_c(writer->text, '\n');
    }
    g_autofree char *index = fresh_name(writer->verifier->script, "index");
    g_string_append_printf(writer->text, "\n%s = || %s : {0..%zu} @ [%s(%s)] %s(%s)\n", writer->system, index,
                           architecture->component_count - 1, writer->alphabet, index, writer->part, index);
}

/* The process that a claim is about, within the assumptions that bear on it. Termination is followed by
 * idling. */
static void append_subject(const struct writer *writer, const struct claim *claim)
{
    const struct verifier *verifier = writer->verifier;
    bool local = claim->role == CLAIM_GUARANTEE;
    size_t start = writer->text->len;
    if (local)
        g_string_append_printf(writer->text, "%s(%zu)", writer->part, claim->owner_index);
    else
        g_string_append(writer->text, writer->system);
    bool can_end = local ? verifier->architecture->components[claim->owner_index].ending !=
                               verifier->architecture->components[claim->owner_index].process
                         : verifier->can_end;
    if (can_end)
        g_string_append(g_string_insert_c(writer->text, (gssize)start, '('), " ; STOP)");
    for (size_t i = 0; i < verifier->entry_count; i++) {
        const struct entry *entry = &verifier->entries[i];
        bool bears = local ? entry->claim->role == CLAIM_ASSUME && entry->claim->owner == OWNER_COMPONENT &&
                                 entry->claim->owner_index == claim->owner_index
                           : entry_is_environment(entry);
        if (!bears || !entry_can_restrict(entry))
            continue;
        g_string_append(g_string_insert_c(writer->text, (gssize)start, '('), " [| ");
        g_string_append_printf(writer->text, "%s_events |] %s)",
                               entry->result->specification.translation->specification,
                               entry->result->specification.translation->monitor);
    }
}

static void append_refinement(const struct writer *writer, const struct entry *entry, const char *relation)
{
    const char *specification = entry->result->specification.translation->specification;
    if (entry->claim->role == CLAIM_GUARANTEE) {
        g_string_append_printf(writer->text, "assert %s", specification);
    } else {
        g_autofree char *stem = g_strconcat(specification, "_others", NULL);
        g_autofree char *name = fresh_name(writer->verifier->script, stem);
        g_autofree struct event_set *others = event_set_difference(writer->verifier->events, entry->alphabet);
        g_string_append_printf(writer->text, "%s = ", name);
        append_events(writer, others);
        g_string_append_printf(writer->text, "\nassert %s ||| RUN(%s)", specification, name);
    }
    g_string_append_printf(writer->text, " %s ", relation);
    append_subject(writer, entry->claim);
    g_string_append_c(writer->text, '\n');
}

static void append_claim(const struct writer *writer, const struct entry *entry)
{
    const struct claim *claim = entry->claim;
    g_autofree char *heading = g_strdup_printf("%s %s: ", claim_role_name(claim->role), claim->name);
    g_autofree char *line = g_strconcat(heading, claim->written, NULL);
    append_comment(writer->text, "", line);
    bool progress =
        claim->kind == CLAIM_TIMELOCK_FREE ||
        (claim->kind == CLAIM_DEADLOCK_FREE && claim->owner == OWNER_SYSTEM && !writer->verifier->can_end);
    if (entry_is_environment(entry)) {
        g_string_append(writer->text, "-- This is trusted.\n");
    } else if (progress) {
        g_string_append(writer->text, "assert ");
        append_subject(writer, claim);
        g_string_append_printf(writer->text, " :[%s free]\n",
                               claim->kind == CLAIM_TIMELOCK_FREE ? "timelock" : "deadlock");
    } else if (entry->result->specification.translation == NULL ||
               entry->result->specification.translation->broken_at_start) {
        g_string_append(writer->text, "-- No refinement decides this; `fcva verify` does.\n");
    } else {
        append_refinement(writer, entry, "[T=");
        if (claim->role == CLAIM_GUARANTEE)
            append_refinement(writer, entry, "[F=");
    }
}

char *verify_translate(const struct system *system, struct claims *claims, struct diagnostics *diagnostics)
{
    g_autoptr(GString) text = g_string_new(NULL), generated = g_string_new(NULL);
    struct verifier verifier = {.system = system,
                                .script = system->script,
                                .architecture = system->architecture,
                                .budget = budget_new(0, 0),
                                .diagnostics = diagnostics,
                                .verification = verification_new(),
                                .claims = claims};
    struct writer writer = {.verifier = &verifier, .text = text};
    append_model(&writer);
    bool ok = entries_prepare(&verifier, generated);
    if (ok) {
        g_autofree char *part = fresh_name(system->script, "Component"),
                        *whole = fresh_name(system->script, "System"),
                        *alphabet = fresh_name(system->script, "Alphabet");
        writer = (struct writer){&verifier, text, part, alphabet, whole};
        g_string_append_printf(text, "\n\n%s", generated->str);
        append_system(&writer);
        for (size_t i = 0; i < verifier.entry_count; i++)
            append_claim(&writer, &verifier.entries[i]);
    }
    entries_clear(&verifier);
    verification_free(verifier.verification);
    budget_free(verifier.budget);
    return ok && !verifier_has_errors(&verifier) ? g_strdup(text->str) : NULL;
}
