/* Which components or subsystems the header of a block speaks of: `client(i)`, `client(0)` or `client` in a
 * script, and `door.lock[i]`, `door.lock[0]` or `door.lock` in an imported model. */
#include <string.h>

#include "cctl2cspt/bind/binder.h"

/* An argument or an index in a header: a variable, or else a value as the script shows it. */
struct slot {
    const char *variable;
    char *value;
};

static void clear_slot(void *slot)
{
    g_free(((struct slot *)slot)->value);
}

static void free_member(void *pointer)
{
    struct member *member = pointer;
    g_free(member->suffix);
    g_ptr_array_unref(member->bindings);
    g_free(member);
}

static struct member *new_member(size_t index)
{
    struct member *member = g_new0(struct member, 1);
    member->index = index;
    member->bindings = g_ptr_array_new_with_free_func(g_free);
    return member;
}

static void bind_variable(struct member *member, const char *name, const struct value *value)
{
    struct entry entry = {.name = name, .kind = ENTRY_VALUE, .value = value};
    g_ptr_array_add(member->bindings, g_memdup2(&entry, sizeof entry));
}

static bool read_slot(struct binder *binder, struct phrase phrase, GArray *slots)
{
    struct slot slot = {0};
    const char *name = phrase.first->text;
    /* In an imported model the script's names are not the user's, so they hide no variable. */
    if (phrase.first + 1 == phrase.end && phrase.first->kind == TOKEN_NAME &&
        !token_is_one_of(phrase.first, "true false") && binder_find(binder, NULL, name) == NULL &&
        (binder->vocabulary != NULL || !script_declares(binder->script, name))) {
        slot.variable = name;
    } else {
        const struct value *value = binder_evaluate(binder, NULL, phrase);
        if (value == NULL || (slot.value = script_show(binder->script, value, binder->diagnostics)) == NULL)
            return false;
    }
    g_array_append_val(slots, slot);
    return true;
}

static GArray *read_slots(struct binder *binder, struct phrase header)
{
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(struct slot));
    g_array_set_clear_func(slots, clear_slot);
    for (const struct token *token = header.first; token < header.end; token = token_skip(token)) {
        g_autoptr(GArray) items = token->length > 0 ? phrase_items(token) : NULL;
        for (guint i = 0; items != NULL && i < items->len; i++)
            if (!read_slot(binder, g_array_index(items, struct phrase, i), slots))
                return NULL;
    }
    return g_steal_pointer(&slots);
}

/* Adds the index that `*path` begins with to the member, or finds that it is not the one in `slot`. */
static bool match_index(struct binder *binder, const char **path, const struct slot *slot,
                        struct member *member, GString *indices)
{
    const char *end = strchr(*path, ']');
    if (**path != '[' || end == NULL)
        return slot == NULL;
    g_autofree char *index = g_strndup(*path + 1, end - *path - 1);
    *path = end + 1;
    if (slot != NULL && slot->variable == NULL)
        return strcmp(slot->value, index) == 0;
    g_string_append_printf(indices, "%s%s", indices->len == 0 ? "" : ",", index);
    const struct value *value =
        slot == NULL ? NULL : script_evaluate_text(binder->script, index, binder->diagnostics);
    if (value != NULL)
        bind_variable(member, slot->variable, value);
    return slot == NULL || value != NULL;
}

static bool match_path(struct binder *binder, struct phrase header, const GArray *slots, const char *path,
                       struct member *member)
{
    g_autoptr(GString) indices = g_string_new(NULL);
    guint used = 0;
    for (const struct token *token = header.first; token < header.end; token++) {
        g_autofree char *text = token_unquoted(token);
        if (!g_str_has_prefix(path, text))
            return false;
        path += strlen(text);
        const struct slot *slot = NULL;
        if (token + 1 < header.end && token_is(token + 1, "[") && used < slots->len) {
            slot = &g_array_index(slots, struct slot, used++);
            token = token_skip(token + 1) - 1;
        }
        if (!match_index(binder, &path, slot, member, indices))
            return false;
    }
    member->suffix = indices->len == 0 ? g_strdup("") : g_strdup_printf("(%s)", indices->str);
    return *path == '\0';
}

static void match_instances(struct binder *binder, const struct architecture *architecture,
                            struct phrase header, const GArray *slots, GPtrArray *members)
{
    for (size_t i = 0; i < binder->vocabulary->instance_count; i++) {
        const struct vocabulary_instance *instance = &binder->vocabulary->instances[i];
        struct member *member = new_member(0);
        member->instance = instance->path;
        bool matches = match_path(binder, header, slots, instance->path, member);
        while (matches && member->index < architecture->component_count &&
               strcmp(architecture->components[member->index].name.full, instance->component) != 0)
            member->index++;
        if (matches && member->index < architecture->component_count)
            g_ptr_array_add(members, member);
        else
            free_member(member);
    }
}

static bool match_arguments(struct binder *binder, const struct instance_name *name, const GArray *slots,
                            struct member *member)
{
    if (slots->len != 0 && slots->len != name->argument_count)
        return false;
    for (guint i = 0; i < slots->len; i++) {
        const struct slot *slot = &g_array_index(slots, struct slot, i);
        if (slot->variable != NULL) {
            bind_variable(member, slot->variable, name->arguments[i]);
            continue;
        }
        g_autofree char *shown = script_show(binder->script, name->arguments[i], binder->diagnostics);
        if (g_strcmp0(shown, slot->value) != 0)
            return false;
    }
    bool family = slots->len == 0 || member->bindings->len > 0;
    member->suffix = g_strdup(family ? name->full + strlen(name->family) : "");
    return true;
}

/* NULL past the end. */
static const struct instance_name *name_at(const struct architecture *architecture, enum claim_owner owner,
                                           size_t index)
{
    if (owner == OWNER_COMPONENT)
        return index < architecture->component_count ? &architecture->components[index].name : NULL;
    return index < architecture->subsystem_count ? &architecture->subsystems[index].name : NULL;
}

static char *family_of(struct phrase header)
{
    struct phrase family = {header.first, header.first};
    while (family.end < header.end && !token_is(family.end, "("))
        family.end++;
    return phrase_text(family);
}

static void match_declared(struct binder *binder, const struct architecture *architecture,
                           const struct block *block, const GArray *slots, GPtrArray *members)
{
    g_autofree char *family = family_of(block->header);
    const struct instance_name *name = NULL;
    for (size_t i = 0; (name = name_at(architecture, block->owner, i)) != NULL; i++) {
        if (strcmp(name->family, family) != 0)
            continue;
        struct member *member = new_member(i);
        if (match_arguments(binder, name, slots, member))
            g_ptr_array_add(members, member);
        else
            free_member(member);
    }
}

static void refuse_header(struct binder *binder, const struct architecture *architecture,
                          const struct block *block)
{
    enum { LISTED = 12 };
    const char *what = block->owner == OWNER_COMPONENT ? "component" : "subsystem";
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    const struct instance_name *name = NULL;
    if (binder->vocabulary != NULL && block->owner == OWNER_COMPONENT)
        for (size_t i = 0; i < binder->vocabulary->instance_count; i++)
            g_ptr_array_add(known, (void *)binder->vocabulary->instances[i].path);
    else
        for (size_t i = 0; (name = name_at(architecture, block->owner, i)) != NULL; i++)
            g_ptr_array_add(known, (void *)name->full);

    g_autofree char *written = phrase_text(block->header);
    struct diagnostic *error = diagnostics_error(binder->diagnostics, phrase_span(block->header),
                                                 "the model has no %s '%s'", what, written);
    const char *near = diagnostics_near_name(written, (const char *const *)known->pdata, known->len);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < MIN(known->len, LISTED); i++)
        g_string_append_printf(list, "%s%s", i == 0 ? "" : ", ", (const char *)known->pdata[i]);
    if (near != NULL)
        diagnostic_hint(error, "did you mean '%s'?", near);
    else if (known->len > 0)
        diagnostic_hint(error, "it has %s%s", list->str, known->len > LISTED ? ", ..." : "");
    else
        diagnostic_hint(error, "it declares no %s at all", what);
}

GPtrArray *bind_members(struct binder *binder, const struct block *block)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(free_member);
    if (block->owner == OWNER_SYSTEM) {
        struct member *system = new_member(0);
        system->suffix = g_strdup("");
        g_ptr_array_add(members, system);
        return g_steal_pointer(&members);
    }
    const struct architecture *architecture = script_architecture(binder->script, binder->diagnostics);
    g_autoptr(GArray) slots = architecture == NULL ? NULL : read_slots(binder, block->header);
    if (slots == NULL)
        return NULL;
    if (binder->vocabulary != NULL && block->owner == OWNER_COMPONENT)
        match_instances(binder, architecture, block->header, slots, members);
    if (members->len == 0)
        match_declared(binder, architecture, block, slots, members);
    if (members->len > 0)
        return g_steal_pointer(&members);
    refuse_header(binder, architecture, block);
    return NULL;
}
