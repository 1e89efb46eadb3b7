#include "cspt/evaluate/events.h"

#include "cspt/evaluate/set.h"
#include "cspt/evaluate/show.h"

enum { LARGEST_BLOCK = 1 << 17, MOST_EVENTS_IN_BLOCKS = 1 << 20, CHANNEL_FUEL = 16 << 20 };

/* The events from `first` up to the next block's: those of a channel, or else the single one `value`. */
struct block {
    event_id first;
    const struct symbol *channel;
    const struct value *value, *key;
};

struct event_table {
    struct block *blocks;
    size_t block_count;
    event_id next;
    size_t declarations_seen;
    GHashTable *names;
};

struct event_table *event_table_new(void)
{
    struct event_table *table = g_new0(struct event_table, 1);
    table->next = EVENT_FIRST_DECLARED;
    table->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return table;
}

void event_table_free(struct event_table *table)
{
    budget_release(table->blocks);
    g_hash_table_unref(table->names);
    g_free(table);
}

static event_id add_block(struct script *script, struct block block, size_t size)
{
    struct event_table *table = script->events;
    reserve(script, &table->blocks, table->block_count + 1, sizeof *table->blocks);
    block.first = table->next;
    table->blocks[table->block_count++] = block;
    table->next += size;
    return table->next - size;
}

static void number_channel(struct script *script, void *argument)
{
    const struct symbol *symbol = argument;
    struct constructor *channel = (struct constructor *)constructor_of(script, symbol);
    size_t size = 1;
    for (size_t i = 0; i < channel->arity; i++)
        size = MIN(size * set_size(script, channel->fields[i]), SET_ENDLESS);
    if (size == 0 || size > LARGEST_BLOCK ||
        (size > 1 && script->events->next + size > MOST_EVENTS_IN_BLOCKS))
        return;
    size = 1;
    for (size_t i = 0; i < channel->arity; i++) {
        channel->fields[i] = set_listed(script, channel->fields[i]);
        size *= channel->fields[i]->count;
    }
    channel->first_event = symbol == program_tock(script->program)
                               ? EVENT_TOCK
                               : add_block(script, (struct block){.channel = symbol}, size);
}

/* A channel whose type is in error gets no block, and the error waits until the channel is used. */
void number_channels(struct script *script)
{
    struct event_table *table = script->events;
    struct context outer = script->context;
    struct budget *turn = g_steal_pointer(&script->turn); /* each channel gets one attempt */
    script->context.step_limit = UINT64_MAX;
    script->context.speculating = false;
    while (table->declarations_seen < script->declaration_count) {
        const struct node *declaration = program_declaration(script->program, table->declarations_seen++);
        if (declaration->kind == NODE_CHANNEL)
            attempt(script, CHANNEL_FUEL, number_channel, declaration->symbol);
    }
    script->turn = turn;
    script->context = outer;
    script->checkpoint = MIN(script->checkpoint, outer.step_limit);
}

size_t event_count(struct script *script)
{
    return script->events->next;
}

struct event_cursor event_begin(struct script *script, const struct value *first_atom)
{
    if (kind_of(first_atom) != VALUE_SYMBOL || first_atom->symbol->kind != SYMBOL_CHANNEL)
        fail_about(script, NULL, "expected an event, but %s is not a channel", first_atom, NULL);
    if (script->events->declarations_seen < script->declaration_count)
        number_channels(script);
    return (struct event_cursor){.channel = constructor_of(script, first_atom->symbol), .start = 1};
}

bool event_advance(struct script *script, struct event_cursor *cursor, struct atoms atoms)
{
    while (cursor->start < atoms.count) {
        if (cursor->field == cursor->channel->arity)
            return false;
        size_t end = field_end(script, atoms, cursor->start);
        if (end == NOT_FOUND)
            break;
        const struct value *type = cursor->channel->fields[cursor->field];
        const struct value *field = dot_of(script, atoms.at + cursor->start, end - cursor->start);
        if (cursor->channel->first_event != 0) {
            size_t position = set_position(script, type, field);
            if (position == NOT_FOUND)
                return false;
            cursor->rank = cursor->rank * type->count + position;
        } else if (!set_has(script, type, field)) {
            return false;
        }
        cursor->field++;
        cursor->start = end;
    }
    return true;
}

/* The number that `key` has, or a new one that reads as `value`. The key is a normal dot or tuple, whose memo
 * is free for this. */
static event_id single_event(struct script *script, const struct value *key, const struct value *value)
{
    if (key->memo == NULL)
        value_notes(key)->memo =
            value_integer(add_block(script, (struct block){.value = value, .key = key}, 1));
    return integer_of(key->memo);
}

event_id event_finish(struct script *script, const struct event_cursor *cursor, struct atoms atoms)
{
    const struct constructor *channel = cursor->channel;
    bool whole = cursor->field == channel->arity && cursor->start == atoms.count;
    if (whole && channel->first_event != 0)
        return channel->first_event + cursor->rank;
    const struct value *value = dot_of(script, atoms.at, atoms.count);
    if (whole)
        return single_event(script, value, value);
    if (cursor->field == channel->arity)
        fail_about(script, NULL, "%s has more fields than its channel", value, NULL);
    if (field_end(script, atoms, cursor->start) == NOT_FOUND)
        fail_about(script, "give every field of the channel, with ! or ?", "the event %s is incomplete",
                   value, NULL);
    fail_about(script, "widen the channel's type, or guard the value",
               "%s is not an event: a field is outside its type, %s", value, channel->fields[cursor->field]);
}

event_id event_of(struct script *script, const struct value *value)
{
    value = normalise(script, value);
    struct atoms atoms = atoms_of(&value);
    struct event_cursor cursor = event_begin(script, atoms.at[0]);
    event_advance(script, &cursor, atoms);
    return event_finish(script, &cursor, atoms);
}

event_id event_for_link(struct script *script, event_id first, event_id second)
{
    const struct value *key = value_pair(script, value_integer(first), value_integer(second));
    return single_event(script, key, event_value(script, first));
}

const struct value *event_value(struct script *script, event_id event)
{
    if (event == EVENT_TOCK)
        return value_symbol(script, program_tock(script->program));
    const struct block *block = script->events->blocks;
    for (size_t count = script->events->block_count; count > 1; count -= count / 2)
        if (block[count / 2].first <= event)
            block += count / 2;
    if (block->channel == NULL)
        return block->value;
    const struct constructor *channel = constructor_of(script, block->channel);
    size_t rank = event - block->first, stride = 1;
    for (size_t i = 0; i < channel->arity; i++)
        stride *= channel->fields[i]->count;
    struct list *atoms = list_open(script);
    list_add(script, atoms, value_symbol(script, block->channel));
    for (size_t i = 0; i < channel->arity; i++) {
        stride /= channel->fields[i]->count;
        add_atoms(script, atoms, channel->fields[i]->items[rank / stride]);
        rank %= stride;
    }
    const struct value *value = dot_of(script, atoms->values, atoms->count);
    list_close(script, atoms);
    return value;
}

const char *event_name(struct script *script, event_id event)
{
    static const char *const reserved[] = {"tau", "tick", "timeout", "tock", "other"};
    if (event < EVENT_FIRST_DECLARED)
        return reserved[event];
    char *name = g_hash_table_lookup(script->events->names, GUINT_TO_POINTER(event));
    if (name == NULL) {
        const struct value *value = event_value(script, event);
        GString *text = g_string_new(NULL);
        show_value(script, value, text);
        name = g_string_free(text, FALSE);
        g_hash_table_insert(script->events->names, GUINT_TO_POINTER(event), name);
    }
    return name;
}

uint64_t event_order(struct script *script)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < script->events->block_count; i++) {
        const struct block *block = &script->events->blocks[i];
        hash = hash_step(hash, block->first);
        if (block->channel != NULL)
            continue;
        g_autoptr(GString) name = g_string_new(NULL);
        show_value(script, block->key, name);
        hash = hash_step(hash, g_str_hash(name->str));
    }
    return hash;
}

const struct value *all_events(struct script *script, size_t declaration_count)
{
    struct list *sets = list_open(script);
    for (size_t i = 0; i < declaration_count; i++) {
        const struct node *declaration = program_declaration(script->program, i);
        if (declaration->kind == NODE_CHANNEL)
            list_add(script, sets, productions(script, value_symbol(script, declaration->symbol)));
    }
    return set_union(script, sets);
}

const struct event_set *events_copy(struct script *script, const struct event_set *events)
{
    return intern_bytes(script, events, sizeof *events + events->count * sizeof *events->items);
}

const struct event_set *events_from(struct script *script, struct list *events)
{
    bool ascending = true;
    for (size_t i = 1; i < events->count; i++)
        ascending &= integer_of(events->values[i - 1]) < integer_of(events->values[i]);
    struct list *space = list_open(script);
    list_reserve(script, space, events->count + 1);
    struct event_set *set = (struct event_set *)space->at;
    set->count = events->count;
    for (size_t i = 0; i < events->count; i++)
        set->items[i] = integer_of(events->values[i]);
    if (!ascending) {
        g_autofree struct event_set *sorted = event_set_new(set->items, set->count);
        memcpy(set, sorted, sizeof *sorted + sorted->count * sizeof *sorted->items);
    }
    const struct event_set *interned = events_copy(script, set);
    list_close(script, events);
    return interned;
}

const struct event_set *events_union(struct script *script, const struct event_set *first,
                                     const struct event_set *second)
{
    if (event_set_is_subset(second, first))
        return first;
    struct list *events = list_open(script);
    for (size_t i = 0, j = 0; i < first->count || j < second->count;) {
        event_id left = i < first->count ? first->items[i] : UINT32_MAX;
        event_id right = j < second->count ? second->items[j] : UINT32_MAX;
        list_add(script, events, value_integer(MIN(left, right)));
        i += left <= right;
        j += right <= left;
    }
    return events_from(script, events);
}

const struct event_set *events_of(struct script *script, const struct value *set)
{
    set = set_listed(script, set);
    if (set->memo != NULL)
        return set->memo;
    spend(script, set->count);
    struct list *events = list_open(script);
    for (size_t i = 0; i < set->count; i++) {
        struct atoms atoms = atoms_of(&set->items[i]);
        if (field_end(script, atoms, 0) != NOT_FOUND) {
            list_add(script, events, value_integer(event_of(script, set->items[i])));
            continue;
        }
        const struct event_set *completions = events_of(script, productions(script, set->items[i]));
        for (size_t j = 0; j < completions->count; j++)
            list_add(script, events, value_integer(completions->items[j]));
    }
    return value_notes(set)->memo = events_from(script, events);
}
