/* Variables that are copied to one another form a class. If a class is only ever compared with constants,
 * values between the same two constants behave alike, and one can stand for them all. That is exact, and it
 * is how reals, and numbers and strings from outside, become finite. */
#include "umlrt-import/analysis/analysis.h"
#include "umlrt-import/flow/points.h"

struct splitter {
    struct translation *translation;
    unsigned *parent; /* union-find, by index */
};

static struct variable *class_of(const struct splitter *splitter, const struct variable *variable)
{
    unsigned index = variable->index;
    while (splitter->parent[index] != index)
        index = splitter->parent[index] = splitter->parent[splitter->parent[index]];
    return splitter->translation->variables->pdata[index];
}

static void unite(struct splitter *splitter, const struct variable *left, const struct variable *right)
{
    splitter->parent[class_of(splitter, left)->index] = class_of(splitter, right)->index;
}

static bool is_enumerated(const struct variable *variable)
{
    return variable->type != NULL && variable->type->kind == UML_TYPE_ENUMERATION &&
           variable->type->literals->len > 0 && !variable->is_open;
}

bool variable_is_guessable(const struct variable *variable)
{
    return !variable->is_volatile &&
           (variable->sort == SORT_BOOLEAN || variable->is_ranged || is_enumerated(variable) ||
            variable->is_split || variable->fallback_count > 0);
}

static int compare_numbers(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

static void add_guess(GArray *guesses, int64_t value)
{
    if (guesses->len == 0 || g_array_index(guesses, int64_t, guesses->len - 1) < value)
        g_array_append_val(guesses, value);
}

/* Each point, and one number from each gap beside one. */
static void add_representatives(const struct variable *variable, GArray *guesses)
{
    const GArray *points = variable->points;
    for (unsigned i = 0; i < points->len; i++) {
        int64_t point =
            (int64_t)CLAMP(g_array_index(points, double, i), -(double)INT32_MAX, (double)INT32_MAX);
        if (variable->sort == SORT_STRING) {
            add_guess(guesses, -1);
            add_guess(guesses, point);
            continue;
        }
        for (int64_t near = point - (i == 0); near <= point + 1; near++)
            add_guess(guesses, CLAMP(near, variable->minimum, variable->maximum));
    }
    if (guesses->len == 0)
        add_guess(guesses, 0);
}

GArray *variable_guesses(const struct variable *variable)
{
    GArray *guesses = g_array_new(FALSE, FALSE, sizeof(int64_t));
    int64_t low = variable->is_ranged ? variable->minimum : 0;
    int64_t high = variable->is_ranged              ? MIN(variable->maximum, low + MOST_EVENTS)
                   : variable->sort == SORT_BOOLEAN ? 1
                   : variable->sort == SORT_REAL    ? 2 * (int64_t)variable->points->len
                   : variable->fallback_count > 0   ? (int64_t)variable->fallback_count
                                                    : -1;
    for (int64_t value = low; value <= high; value++)
        add_guess(guesses, value);
    if (guesses->len == 0 && is_enumerated(variable)) {
        UML_EACH (const struct uml_literal, literal, variable->type->literals)
            g_array_append_val(guesses, literal->value);
        g_array_sort(guesses, compare_numbers);
    } else if (guesses->len == 0) {
        add_representatives(variable, guesses);
    }
    return guesses;
}

/* Every variable read here, unless it is compared with a constant, must keep its exact value. */
static void note_uses(struct splitter *splitter, const struct term *term)
{
    if (term == NULL)
        return;
    if (term_is_comparison(term)) {
        bool is_left = term->left->kind == TERM_VARIABLE;
        const struct term *subject = is_left ? term->left : term->right,
                          *other = is_left ? term->right : term->left;
        if (subject->kind == TERM_VARIABLE &&
            (other->kind == TERM_CONSTANT || other->kind == TERM_INSTANCE)) {
            for (unsigned i = 0; i < MAX(other->table_length, 1); i++)
                variable_add_point(subject->variable,
                                   other->table != NULL ? (double)other->table[i] : other->real);
            subject->variable->tells_beyond_ascii |=
                other->value < (term->operation < ACTION_EQUAL) || other->value >= INT8_MAX;
            return;
        }
    }
    if (term->variable != NULL)
        term->variable->needs_exact = true;
    note_uses(splitter, term->condition);
    note_uses(splitter, term->left);
    note_uses(splitter, term->right);
}

/* Then a stand-in could fit where some value that it stands for does not. */
static bool is_narrower(const struct variable *target, const struct variable *source)
{
    return target->is_ranged || target->maximum < source->maximum || target->minimum > source->minimum;
}

static void note_copy(struct splitter *splitter, struct variable *target, const struct term *value)
{
    if (value->kind == TERM_CONDITIONAL) {
        note_uses(splitter, value->condition);
        note_copy(splitter, target, value->left);
        note_copy(splitter, target, value->right);
    } else if (value->kind == TERM_VARIABLE && !is_narrower(target, value->variable)) {
        unite(splitter, target, value->variable);
    } else {
        note_uses(splitter, value);
    }
}

static void note_event(struct splitter *splitter, const struct event *event)
{
    for (unsigned i = 0; event != NULL && i < event->channel->fields->len; i++) {
        struct variable *field = event->channel->fields->pdata[i];
        field->needs_exact |= i < event->channel->payload_start || event->channel->role == ROLE_CANCEL;
        if (event->given[i] != NULL)
            note_copy(splitter, field, event->given[i]);
        if (event->bound[i] != NULL)
            unite(splitter, field, event->bound[i]);
    }
}

static void note_behaviour(struct splitter *splitter, const struct behaviour *behaviour)
{
    UML_EACH (const struct node, node, behaviour->nodes) {
        if (node->kind == NODE_ASSIGN)
            note_copy(splitter, node->variable, node->term);
        else if (!node->is_overflow)
            note_uses(splitter, node->term);
        note_event(splitter, node->event);
        for (unsigned i = 0; node->arms != NULL && i < node->arms->len; i++) {
            const struct arm *arm = node->arms->pdata[i];
            note_event(splitter, arm->event);
            note_uses(splitter, arm->condition);
            note_uses(splitter, arm->duration);
        }
    }
    UML_EACH (const struct channel, channel, behaviour->channels)
        UML_EACH (const struct channel, target, channel->targets)
            for (unsigned i = 0; i < target->fields->len; i++)
                if (channel_source_field(channel, target, i) != NULL)
                    unite(splitter, channel_source_field(channel, target, i), target->fields->pdata[i]);
}

static void share_within_classes(struct splitter *splitter)
{
    const GPtrArray *variables = splitter->translation->variables;
    UML_EACH (struct variable, variable, variables) {
        struct variable *class = class_of(splitter, variable);
        class->needs_exact |= variable->needs_exact;
        class->is_open |= variable->is_open;
        class->tells_beyond_ascii |= variable->tells_beyond_ascii;
        for (unsigned i = 0; class != variable && variable->points != NULL && i < variable->points->len; i++)
            variable_add_point(class, g_array_index(variable->points, double, i));
    }
    /* A plain char holds only what a signed and an unsigned one both do, so no stand-in lies beyond that. */
    UML_EACH (struct variable, variable, variables) {
        struct variable *class = class_of(splitter, variable);
        class->needs_exact |=
            class->tells_beyond_ascii && variable->minimum == 0 && variable->maximum == INT8_MAX;
    }
    UML_EACH (struct variable, variable, variables) {
        struct variable *class = class_of(splitter, variable);
        variable->points = variable_points(class);
        variable->class = class;
        variable->is_open = class->is_open;
        variable->is_split =
            variable->sort == SORT_REAL || (variable->sort != SORT_BOOLEAN && !class->needs_exact);
    }
}

static struct term *encode(struct uml_pool *pool, const struct variable *variable, double real)
{
    return term_constant(pool, SORT_REAL, variable_region(variable, real));
}

struct term *compare_regions(struct uml_pool *pool, enum action_operator operation, struct term *left,
                             struct term *right)
{
    struct term *plain = term_operation(pool, operation, left, right);
    if (!term_orders_reals(plain) || plain->operation > ACTION_LESS_EQUAL ||
        !plain->left->variable->behaviour->translation->may_make_nan)
        return plain;
    return term_operation(
        pool, ACTION_AND, plain,
        term_operation(pool, ACTION_NOT_EQUAL, plain->left, term_constant(pool, SORT_REAL, NAN_REGION)));
}

static struct term *replace_doubt(struct term *term, void *pool)
{
    return term->kind == TERM_UNKNOWN && g_strcmp0(term->text, IS_A_NUMBER) == 0 ? term_boolean(pool, true)
                                                                                 : NULL;
}

void rule_out_nan(struct behaviour *behaviour)
{
    struct translation *translation = behaviour->translation;
    if (translation->may_make_nan)
        return;
    UML_EACH (struct node, node, behaviour->nodes)
        if (node->kind == NODE_BRANCH && node->term->kind == TERM_UNKNOWN)
            node_rewrite_terms(translation->pool, node, replace_doubt, translation->pool);
    graph_tidy(behaviour);
}

static const char *real_name(const struct term *term)
{
    if (term == NULL || term->kind == TERM_UNKNOWN || term->kind == TERM_VARIABLE)
        return term == NULL ? NULL : term->kind == TERM_UNKNOWN ? term->text : term->variable->name;
    const char *name = real_name(term->left);
    return name != NULL ? name : real_name(term->right);
}

static struct term *replace_real(struct term *term, void *data)
{
    struct uml_pool *pool = data;
    if (term_is_comparison(term) && term->left->kind == TERM_VARIABLE && term->left->sort == SORT_REAL &&
        term->right->kind == TERM_CONSTANT)
        return compare_regions(pool, term->operation, term->left,
                               encode(pool, term->left->variable, term->right->real));
    if (term->sort != SORT_REAL || term->kind == TERM_UNKNOWN)
        return NULL;
    return term_unknown(pool, SORT_REAL,
                        pool_format(pool, "a computation with the real %s",
                                    real_name(term) != NULL ? real_name(term) : "numbers"));
}

static struct term *encode_copy(struct uml_pool *pool, const struct variable *target, struct term *value)
{
    if (value->kind == TERM_CONDITIONAL)
        return term_conditional(pool, term_rewrite(pool, value->condition, replace_real, pool),
                                encode_copy(pool, target, value->left),
                                encode_copy(pool, target, value->right));
    if (value->sort == SORT_REAL && value->kind == TERM_CONSTANT)
        return encode(pool, target, value->real);
    return value->kind == TERM_VARIABLE ? value : term_rewrite(pool, value, replace_real, pool);
}

static void encode_reals(struct uml_pool *pool, struct node *node)
{
    if (node->kind == NODE_ASSIGN) {
        node->term = encode_copy(pool, node->variable, node->term);
    } else if (node->kind == NODE_EMIT && node->term == NULL) {
        for (unsigned i = 0; i < node->event->channel->fields->len; i++)
            if (node->event->given[i] != NULL)
                node->event->given[i] =
                    encode_copy(pool, node->event->channel->fields->pdata[i], node->event->given[i]);
    } else {
        node_rewrite_terms(pool, node, replace_real, pool);
    }
}

void split_values(struct translation *translation)
{
    g_autofree unsigned *parent = g_new(unsigned, translation->variables->len + 1);
    struct splitter splitter = {translation, parent};
    for (unsigned i = 0; i < translation->variables->len; i++)
        parent[i] = i;
    UML_EACH (const struct behaviour, behaviour, translation->behaviours)
        note_behaviour(&splitter, behaviour);
    share_within_classes(&splitter);
    UML_EACH (const struct behaviour, behaviour, translation->behaviours)
        UML_EACH (struct node, node, behaviour->nodes)
            encode_reals(translation->pool, node);
}
