#include "cspt/reference/memory.h"

enum { MOST_REMEMBERED_WORDS = 1 << 20, BLOCK_BYTES = 32 << 10 };

struct question {
    const struct process *state;
    event_id event;
};

static guint hash_question(const void *key)
{
    const struct question *question = key;
    return question->state->number * 2654435761U + question->event;
}

static gboolean same_question(const void *first, const void *second)
{
    const struct question *left = first, *right = second;
    return left->state == right->state && left->event == right->event;
}

struct interpreter *interpreter_new(struct script *script, struct diagnostics *diagnostics)
{
    struct interpreter *interpreter = g_new(struct interpreter, 1);
    *interpreter = (struct interpreter){
        .script = script,
        .diagnostics = diagnostics,
        .subset_limit = SIZE_MAX,
        .moves = g_hash_table_new(hash_question, same_question),
        .candidates = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .blocks = g_ptr_array_new_with_free_func(g_free),
        .collected = g_ptr_array_new(),
        .subsets =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, subset_free),
        .closures = g_hash_table_new(NULL, NULL),
    };
    return interpreter;
}

void interpreter_free(struct interpreter *interpreter)
{
    g_hash_table_unref(interpreter->moves);
    g_hash_table_unref(interpreter->candidates);
    g_ptr_array_unref(interpreter->blocks);
    g_ptr_array_unref(interpreter->collected);
    g_hash_table_unref(interpreter->subsets);
    g_hash_table_unref(interpreter->closures);
    g_free(interpreter);
}

static void forget_moves(struct interpreter *interpreter)
{
    g_hash_table_remove_all(interpreter->moves);
    g_hash_table_remove_all(interpreter->candidates);
    g_ptr_array_set_size(interpreter->blocks, 0);
    interpreter->room = interpreter->remembered = 0;
}

void interpreter_chase_any(struct interpreter *interpreter)
{
    forget_moves(interpreter);
    interpreter->chases_any = true;
}

void interpreter_rest(struct interpreter *interpreter)
{
    if (!script_may_go_on(interpreter->script))
        interpreter->failed = true;
    if (interpreter->remembered > MOST_REMEMBERED_WORDS)
        forget_moves(interpreter);
}

void *memory_take(struct interpreter *interpreter, size_t bytes)
{
    if (bytes > interpreter->room) {
        interpreter->room = MAX(bytes, BLOCK_BYTES);
        g_ptr_array_add(interpreter->blocks, g_malloc(interpreter->room));
    }
    interpreter->remembered += bytes / sizeof(void *);
    interpreter->room -= bytes;
    return (char *)interpreter->blocks->pdata[interpreter->blocks->len - 1] + interpreter->room;
}

const struct moves *memory_recall(const struct interpreter *interpreter, const struct process *state,
                                  event_id event)
{
    return g_hash_table_lookup(interpreter->moves, &(struct question){state, event});
}

const struct moves *memory_gather(struct interpreter *interpreter, size_t first)
{
    GPtrArray *collected = interpreter->collected;
    struct moves *moves =
        memory_take(interpreter, sizeof *moves + (collected->len - first) * sizeof *moves->at);
    for (moves->count = 0; first + moves->count < collected->len; moves->count++)
        moves->at[moves->count] = collected->pdata[first + moves->count];
    g_ptr_array_set_size(collected, (gint)first);
    return moves;
}

const struct moves *memory_keep(struct interpreter *interpreter, const struct process *state, event_id event,
                                size_t first)
{
    const struct moves *moves = memory_gather(interpreter, first);
    struct question *question = memory_take(interpreter, sizeof *question);
    *question = (struct question){state, event};
    g_hash_table_insert(interpreter->moves, question, (void *)moves);
    return moves;
}
