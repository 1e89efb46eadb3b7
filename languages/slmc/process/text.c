#include "languages/slmc/process/text.h"

enum { PREFIXES_SHOWN = 3, PARTS_SHOWN = 6 };

struct pi_namer {
    struct pi_space *space;
    GHashTable *texts;  /* by name, without PI_PRIVATE */
    GHashTable *counts; /* by spelling */
};

struct pi_namer *pi_namer_new(struct pi_space *space)
{
    struct pi_namer *namer = g_new(struct pi_namer, 1);
    *namer = (struct pi_namer){space, g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free),
                               g_hash_table_new(NULL, NULL)};
    return namer;
}

void pi_namer_free(struct pi_namer *namer)
{
    g_hash_table_unref(namer->texts);
    g_hash_table_unref(namer->counts);
    g_free(namer);
}

const char *pi_name_text(struct pi_namer *namer, pi_name name)
{
    name &= ~(pi_name)PI_PRIVATE;
    char *text = g_hash_table_lookup(namer->texts, &name);
    if (text == NULL) {
        void *spelling = GUINT_TO_POINTER(pi_spelling(name));
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(namer->counts, spelling)) + 1;
        g_hash_table_insert(namer->counts, spelling, GUINT_TO_POINTER(count));
        const char *word = slmc_word(namer->space->file, pi_spelling(name));
        text = count == 1 ? g_strdup(word) : g_strdup_printf("%s'%u", word, count);
        g_hash_table_insert(namer->texts, g_memdup2(&name, sizeof name), text);
    }
    return text;
}

void pi_name_all(struct pi_namer *namer, const struct pi_state *state)
{
    struct pool_mark mark = namer->space->pool.top;
    for (int private = 0; private <= 1; private ++) {
        struct pi_names names = pi_names_of(namer->space, state, private, (struct pi_names){0});
        for (uint32_t i = 0; i < names.count; i++)
            pi_name_text(namer, names.items[i]);
    }
    namer->space->pool.top = mark;
}

struct writer {
    struct pi_namer *namer;
    const struct pi_thread *thread;
    GString *out;
};

/* A variable that the thread does not hold is bound inside it, or else never used. */
static const char *variable_text(const struct writer *writer, const struct pi_variable *variable)
{
    const struct pi_form *form = writer->thread->form;
    for (uint32_t i = 0; i < form->variables.count; i++)
        if (form->variables.items[i] == variable)
            return pi_name_text(writer->namer, writer->thread->names[form->places[i]]);
    return variable->is_used ? slmc_word(writer->namer->space->file, variable->spelling) : "_";
}

static void write_variables(const struct writer *writer, struct pi_variables variables, const char *between)
{
    for (uint32_t i = 0; i < variables.count; i++)
        g_string_append_printf(writer->out, "%s%s", i == 0 ? "" : between,
                               variable_text(writer, variables.items[i]));
}

static void write_call(const struct writer *writer, const struct pi_definition *callee,
                       struct pi_variables arguments)
{
    g_string_append(writer->out, slmc_word(writer->namer->space->file, callee->spelling));
    for (uint32_t i = 0; i < arguments.count; i++)
        g_string_append_printf(
            writer->out, "%s%s", i == 0 ? "(" : ",",
            callee->parameters.items[i]->is_used ? variable_text(writer, arguments.items[i]) : "_");
    g_string_append(writer->out, arguments.count > 0 ? ")" : "");
}

static void write_part(const struct writer *writer, const struct pi_part *part, unsigned depth);

static void write_continuation(const struct writer *writer, const struct pi_process *next, unsigned depth)
{
    GString *out = writer->out;
    if (next->count == 0)
        return;
    g_string_append_c(out, '.');
    if (next->count > PARTS_SHOWN ||
        (depth >= PREFIXES_SHOWN && (next->count > 1 || !next->parts[0]->is_call))) {
        g_string_append(out, "(...)");
        return;
    }
    if (next->private.count > 0) {
        g_string_append(out, "new ");
        write_variables(writer, next->private, ",");
        g_string_append(out, " in ");
    }
    for (uint32_t i = 0; i < next->count; i++) {
        g_string_append(out, i > 0 ? " | " : next->count > 1 ? "(" : "");
        write_part(writer, next->parts[i], depth);
    }
    g_string_append(out, next->count > 1 ? ")" : "");
}

static void write_branch(const struct writer *writer, const struct pi_branch *branch, unsigned depth)
{
    GString *out = writer->out;
    if (branch->prefix == PI_TAU) {
        g_string_append(out, "tau");
    } else if (branch->channel == NULL) {
        g_string_append_c(out, '[');
        write_variables(writer, branch->names, branch->prefix == PI_EQUAL ? "=" : "!=");
        g_string_append_c(out, ']');
    } else {
        g_string_append_printf(out, "%s%c(", variable_text(writer, branch->channel),
                               branch->prefix == PI_OUTPUT ? '!' : '?');
        write_variables(writer, branch->names, ",");
        g_string_append_c(out, ')');
    }
    write_continuation(writer, &branch->next, depth + 1);
}

static void write_part(const struct writer *writer, const struct pi_part *part, unsigned depth)
{
    if (part->is_call) {
        write_call(writer, part->callee, part->arguments);
    } else if (part->branch_count == 1) {
        write_branch(writer, part->branches, depth);
    } else {
        for (uint32_t i = 0; i < MIN(part->branch_count, PARTS_SHOWN); i++) {
            g_string_append(writer->out, i == 0 ? "select { " : "; ");
            write_branch(writer, &part->branches[i], depth + 1);
        }
        g_string_append(writer->out, part->branch_count > PARTS_SHOWN ? "; ... }" : " }");
    }
}

char *pi_thread_text(struct pi_namer *namer, const struct pi_thread *thread)
{
    struct writer writer = {namer, thread, g_string_new(NULL)};
    const struct pi_part *part = thread->form->part;
    const struct pi_definition *owner = part->owner;
    if (owner->body.count == 1 && owner->body.parts[0] == part) {
        write_call(&writer, owner, owner->parameters);
        for (uint32_t i = 0; i < owner->body.private.count; i++)
            g_string_append_printf(writer.out, "%s%s", i == 0 ? "{" : ",",
                                   variable_text(&writer, owner->body.private.items[i]));
        g_string_append(writer.out, owner->body.private.count > 0 ? "}" : "");
    } else {
        write_part(&writer, part, 0);
    }
    return g_string_free(writer.out, false);
}

char *pi_state_text(struct pi_namer *namer, const struct pi_state *state, uint32_t most_threads)
{
    if (state->count == 0)
        return g_strdup("0");
    struct pi_state shown = {state->threads, MIN(state->count, most_threads), state->next_index};
    pi_name_all(namer, &shown);
    struct pool_mark mark = namer->space->pool.top;
    struct pi_names private = pi_names_of(namer->space, &shown, true, (struct pi_names){0});
    bool has_brackets = private.count > 0 && state->count > 1;
    GString *out = g_string_new(NULL);
    for (uint32_t i = 0; i < private.count; i++)
        g_string_append_printf(out, "%s%s", i == 0 ? "new " : ",", pi_name_text(namer, private.items[i]));
    g_string_append(out, has_brackets ? " in (" : private.count > 0 ? " in " : "");
    for (uint32_t i = 0; i < shown.count; i++) {
        g_autofree char *text = pi_thread_text(namer, shown.threads[i]);
        g_string_append_printf(out, "%s%s", i == 0 ? "" : " | ", text);
    }
    if (shown.count < state->count)
        g_string_append_printf(out, " | ... %u more", state->count - shown.count);
    g_string_append(out, has_brackets ? ")" : "");
    namer->space->pool.top = mark;
    return g_string_free(out, false);
}

char *pi_action_text(struct pi_namer *namer, const struct pi_step *step)
{
    if (step->prefix == PI_TAU)
        return g_strdup("tau");
    if (step->prefix == PI_EQUAL || step->prefix == PI_UNEQUAL)
        return g_strdup_printf(
            "[%s%s%s]", pi_name_text(namer, step->names.items[0]),
            step->prefix == PI_EQUAL ? "=" : "!=", pi_name_text(namer, step->names.items[1]));
    GString *out = g_string_new(pi_name_text(namer, step->channel));
    g_string_append(out, step->prefix == PI_OUTPUT ? "!(" : "?(");
    for (uint32_t i = 0; i < step->names.count; i++)
        g_string_append_printf(out, "%s%s", i == 0 ? "" : ",", pi_name_text(namer, step->names.items[i]));
    g_string_append_c(out, ')');
    return g_string_free(out, false);
}

static const char *owner_of(const struct pi_namer *namer, const struct pi_thread *thread)
{
    return slmc_word(namer->space->file, thread->form->part->owner->spelling);
}

char *pi_step_text(struct pi_namer *namer, const struct pi_step *step)
{
    g_autofree char *action = pi_action_text(namer, step);
    const char *actor = owner_of(namer, step->actor);
    if (step->receiver != NULL)
        return g_strdup_printf("%s from %s to %s", action, actor, owner_of(namer, step->receiver));
    if (step->prefix == PI_OUTPUT)
        return g_strdup_printf("%s from %s to the outside", action, actor);
    return g_strdup_printf(step->prefix == PI_INPUT ? "%s from the outside to %s" : "%s in %s", action,
                           actor);
}

char *slmc_quote(struct span span, size_t longest)
{
    g_autofree char *text = span_text(span);
    GString *out = g_string_new(NULL);
    for (const char *next = text; *next != '\0'; next = g_utf8_next_char(next)) {
        if (out->len >= longest) {
            g_string_append(out, "...");
            break;
        }
        if (!g_ascii_isspace(*next))
            g_string_append_len(out, next, g_utf8_next_char(next) - next);
        else if (!g_ascii_isspace(next[1]))
            g_string_append_c(out, ' ');
    }
    return g_string_free(out, false);
}
