/* The definitions of pieces and of states. */
#include "cspt/export/exporter.h"
#include "cspt/process/process.h"

enum { MOST_DESCRIBED_PARTS = 8 };

/* Whether the piece does no more than its operand. Compressions change no verdict, so they are left out. */
static bool is_transparent(const struct piece *piece)
{
    const struct process *term = piece->term;
    if (piece->operands == NULL || term->kind != PROCESS_HIDE)
        return piece->operands != NULL && term->kind == PROCESS_COMPRESS;
    return term->details->set->count == (size_t)event_set_has(term->details->set, EVENT_TIMEOUT);
}

const char *export_piece_name(struct exporter *exporter, struct piece *piece, const char *hint)
{
    while (is_transparent(piece))
        piece = piece->operands[0];
    if (piece->name != NULL)
        return piece->name;
    if (piece->operands == NULL && !piece->has_internal_steps)
        return piece->name = export_state_name(exporter, piece->term);
    const char *component = piece->term->kind != PROCESS_MENU ? piece->term->details->component : NULL;
    piece->stem = g_string_chunk_insert_const(exporter->strings, component != NULL ? component : hint);
    piece->name = export_fresh_name(exporter, piece->stem);
    g_queue_push_tail(&exporter->unwritten_pieces, piece);
    return piece->name;
}

const char *export_state_name(struct exporter *exporter, const struct process *state)
{
    const char *name = g_hash_table_lookup(exporter->state_names, state);
    if (name != NULL)
        return name;
    g_autoptr(GArray) parts = reference_parts(exporter->script, state);
    const char *called =
        parts != NULL && parts->len > 0 ? g_array_index(parts, struct reference_part, 0).state : NULL;
    name = export_fresh_name(exporter, called != NULL && called[0] != '\0' ? called : "State");
    g_hash_table_insert(exporter->state_names, (void *)state, (void *)name);
    g_queue_push_tail(&exporter->unwritten_states, (void *)state);
    return name;
}

/* A comment that ties the state to the script: where each of its parts stands, and the ages of its markers.
 */
static void describe_state(struct exporter *exporter, const struct process *state)
{
    g_autoptr(GArray) parts = reference_parts(exporter->script, state);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; parts != NULL && i < MIN(parts->len, MOST_DESCRIBED_PARTS); i++) {
        const struct reference_part *part = &g_array_index(parts, struct reference_part, i);
        if (part->state == NULL || part->state[0] == '\0')
            continue;
        g_string_append_printf(text, "%s%s", text->len > 0 ? "; " : "", part->state);
        if (part->place.source != NULL)
            g_string_append_printf(text, ", line %u", span_position(part->place).line);
        if (part->markers[0] != '\0')
            g_string_append_printf(text, ", %s", part->markers);
    }
    if (text->len > 0)
        export_comment(exporter, text->str);
}

static void write_state(struct exporter *exporter, const struct process *state)
{
    GString *out = exporter->out;
    const GArray *steps = g_hash_table_lookup(exporter->steps, state);
    describe_state(exporter, state);
    g_string_append_printf(out, "%s = %s", export_state_name(exporter, state), steps->len == 0 ? "STOP" : "");
    for (guint i = 0; i < steps->len; i++) {
        struct reference_step step = g_array_index(steps, struct reference_step, i);
        g_string_append(out, i > 0 ? "\n    [] " : "");
        if (step.step.event == EVENT_TICK) {
            g_string_append(out, "SKIP");
            continue;
        }
        export_event(exporter, step.step.event);
        g_string_append_printf(out, " -> %s", export_state_name(exporter, step.target));
    }
    g_string_append_c(out, '\n');
}

static const char *operand_name(struct exporter *exporter, const struct piece *piece, size_t index)
{
    g_autofree char *name = process_operand_name(exporter->script, piece->term, index);
    return export_piece_name(exporter, piece->operands[index], name != NULL ? name : piece->stem);
}

static void write_operand(struct exporter *exporter, const struct piece *piece, size_t index,
                          const char *after)
{
    g_string_append_printf(exporter->out, "%s%s", operand_name(exporter, piece, index), after);
}

static void write_synchronisation(struct exporter *exporter, const struct event_set *set)
{
    if (set->count == 0) {
        g_string_append(exporter->out, "||| ");
        return;
    }
    g_string_append(exporter->out, "[| ");
    export_event_set(exporter, set);
    g_string_append(exporter->out, " |] ");
}

static void write_parallel(struct exporter *exporter, const struct piece *piece)
{
    GString *out = exporter->out;
    const struct process_details *details = piece->term->details;
    uint32_t count = piece->term->count;
    if (count == 2 && details->alphabets == NULL) {
        write_operand(exporter, piece, 0, " ");
        write_synchronisation(exporter, details->set);
        write_operand(exporter, piece, 1, "");
        return;
    }
    const char *part = exporter->own[OWN_PART], *alphabet = exporter->own[OWN_ALPHABET],
               *index = exporter->own[OWN_INDEX];
    g_string_append(out, "let");
    for (uint32_t i = 0; i < count; i++)
        g_string_append_printf(out, "\n    %s(%u) = %s", part, i, operand_name(exporter, piece, i));
    for (uint32_t i = 0; details->alphabets != NULL && i < count; i++) {
        g_string_append_printf(out, "\n    %s(%u) = ", alphabet, i);
        export_event_set(exporter, details->alphabets[i]);
    }
    g_string_append(out, "\n  within ");
    if (details->alphabets != NULL) {
        g_string_append_printf(out, "|| %s : {0..%u} @ [%s(%s)] %s(%s)", index, count - 1, alphabet, index,
                               part, index);
    } else {
        write_synchronisation(exporter, details->set);
        g_string_append_printf(out, "%s : {0..%u} @ %s(%s)", index, count - 1, part, index);
    }
}

static void write_renaming(struct exporter *exporter, const struct process_details *details)
{
    for (size_t i = 0; i < details->pair_count; i++) {
        g_string_append(exporter->out, i == 0 ? " [[" : ",");
        export_gap(exporter);
        export_event(exporter, details->pairs[i].from);
        g_string_append(exporter->out, " <- ");
        export_event(exporter, details->pairs[i].to);
    }
    g_string_append(exporter->out, details->pair_count > 0 ? " ]]" : "");
}

static void write_operator(struct exporter *exporter, const struct piece *piece)
{
    const struct process_details *details = piece->term->details;
    switch (piece->term->kind) {
    case PROCESS_PARALLEL:
        write_parallel(exporter, piece);
        break;
    case PROCESS_SEQUENCE:
        write_operand(exporter, piece, 0, " ; ");
        write_operand(exporter, piece, 1, "");
        break;
    case PROCESS_RENAME:
        write_operand(exporter, piece, 0, "");
        write_renaming(exporter, details);
        break;
    case PROCESS_PRIORITY:
        g_string_append(exporter->out, "prioritise(");
        write_operand(exporter, piece, 0, ", <");
        export_event_set(exporter, details->rules[0].higher);
        g_string_append(exporter->out, ", ");
        export_event_set(exporter, details->rules[0].lower);
        g_string_append(exporter->out, ">)");
        break;
    default:
        write_operand(exporter, piece, 0, piece->term->kind == PROCESS_HIDE ? " \\ " : " |\\ ");
        export_event_set(exporter, details->set);
    }
}

static void write_piece(struct exporter *exporter, const struct piece *piece)
{
    g_string_append_printf(exporter->out, "%s = ", piece->name);
    if (piece->operands != NULL)
        write_operator(exporter, piece);
    else
        g_string_append_printf(exporter->out, "%s \\ {%s, %s}", export_state_name(exporter, piece->term),
                               exporter->own[OWN_TAU], exporter->own[OWN_TIMEOUT]);
    g_string_append_c(exporter->out, '\n');
}

static bool write_states(struct exporter *exporter, const struct process *first)
{
    for (const struct process *state = first; state != NULL;
         state = g_queue_pop_head(&exporter->unwritten_states)) {
        size_t before = exporter->out->len;
        write_state(exporter, state);
        if (!export_charge(exporter, 2 * (exporter->out->len - before)))
            return false;
    }
    return true;
}

bool export_definitions(struct exporter *exporter)
{
    GString *out = exporter->out;
    if (exporter->unwritten_pieces.length > 0)
        g_string_append(out, "\n-- How the parts are put together.\n");
    while (exporter->unwritten_pieces.length > 0) {
        size_t before = out->len;
        write_piece(exporter, g_queue_pop_head(&exporter->unwritten_pieces));
        if (!export_charge(exporter, 2 * (out->len - before)))
            return false;
    }
    /* Each machine is finished before the next is begun. */
    GQueue starts = exporter->unwritten_states;
    g_queue_init(&exporter->unwritten_states);
    bool ok = true;
    for (const GList *start = starts.head; ok && start != NULL; start = start->next) {
        g_string_append(out, start == starts.head ? "\n-- The states of the sequential parts.\n" : "\n");
        ok = write_states(exporter, start->data);
    }
    g_queue_clear(&starts);
    if (exporter->link_count > 0)
        g_string_append_printf(out, "\n-- The links of linked parallels.\nchannel %s : {1..%u}\n",
                               exporter->own[OWN_LINK], exporter->link_count);
    return ok;
}
