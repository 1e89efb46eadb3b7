#include "umlrt-import/chart/internal.h"
#include "umlrt-import/settings/atom.h"

struct term *both(struct chart *chart, struct term *left, struct term *right)
{
    return term_operation(chart->pool, ACTION_AND, left, right);
}

struct term *either(struct chart *chart, struct term *left, struct term *right)
{
    return term_operation(chart->pool, ACTION_OR, left, right);
}

void build_pick(struct chart *chart, const char *text)
{
    build_event(chart->builder, behaviour_channel(chart->behaviour, ROLE_PICK, text, NULL));
}

struct node *build_either(struct chart *chart, const char *first, const char *second)
{
    struct builder *builder = chart->builder;
    struct node *pick = build_node(builder, NODE_PICK), *onward = build_label(builder, NULL);
    node_add_arm(chart->behaviour, pick, onward);
    node_add_arm(chart->behaviour, pick, builder->at);
    build_pick(chart, second);
    struct node *other = builder->at;
    builder->at = onward;
    build_pick(chart, first);
    return other;
}

struct term *follows_reference(struct chart *chart)
{
    if (chart->reading == NULL)
        chart->reading = builder_flag(chart->builder, "strict", SORT_BOOLEAN);
    return builder_read(chart->builder, chart->reading);
}

/* One reading holds for the whole run: a mixture could leave a join waiting where neither does. */
static void pick_reading(struct chart *chart, struct node *start)
{
    bool is_plain = chart->runtime == UML_RUNTIME_PLAIN;
    if (chart->reading != NULL) {
        struct node *other = build_either(chart, is_plain ? "follows PSSM" : "takes `else` literally",
                                          is_plain ? "follows UML 2.5" : "takes any open way");
        build_set(chart->builder, chart->reading, true);
        build_at(chart->builder, other);
    }
    build_jump(chart->builder, start);
}

static void build_crashed(struct chart *chart)
{
    struct builder *builder = chart->builder;
    struct node *at = builder->at;
    chart->crashed = build_idle(chart, "crashed", false, &builder->crashed);
    builder->at = at;
}

/* An optional part drops what reaches it before it is incarnated. The single scheduler starts each in turn.
 */
static void await_start(struct chart *chart)
{
    struct builder *builder = chart->builder;
    struct node *from = builder->at, *after_step;
    struct node *wait = chart->behaviour->is_optional ? build_idle(chart, "unborn", true, &after_step)
                                                      : build_node(builder, NODE_WAIT);
    if (chart->behaviour->is_optional)
        from->next = wait;
    else
        wait->name = "unstarted";
    builder->like.name = "start";
    add_step(chart, wait, event_new(behaviour_channel(chart->behaviour, ROLE_START, "", NULL)), NULL);
}

static void build_machine(struct behaviour *behaviour)
{
    struct translation *translation = behaviour->translation;
    struct uml_pool *pool = translation->pool;
    struct chart chart = {.builder = builder_new(behaviour),
                          .pool = pool,
                          .behaviour = behaviour,
                          .machine = behaviour->class->machine,
                          .runtime = translation->model->runtime,
                          .alarms = uml_pool_list(pool),
                          .windows = uml_pool_list(pool),
                          .deferring = uml_pool_list(pool),
                          .acting = pool_map(pool),
                          .labels = pool_table(pool),
                          .jobs = uml_pool_list(pool)};
    chart_disarm_joins(&chart);
    chart_survey(&chart);
    if (!chart_vet(&chart))
        return;
    strands_declare(&chart);
    alarms_declare(&chart);
    if (behaviour->is_mortal)
        chart.perished = frame_build_end(chart.builder);
    if (behaviour->may_crash)
        build_crashed(&chart);
    if (behaviour->is_optional || translation->settings.single_scheduler)
        await_start(&chart);
    frame_start(chart.builder);
    build_set(chart.builder, chart.builder->changed, true);
    chart.builder->like.name = "start";
    struct node *opening = chart.builder->at, *start = chart.builder->at = build_label(chart.builder, NULL);
    build_chance_of_crash(chart.builder);
    enter_regions(&chart, NULL, NULL);
    run_chart_jobs(&chart);
    strands_finish(&chart);
    chart.builder->at = opening;
    chart.builder->like.name = "start";
    pick_reading(&chart, start);
    alarms_finish(&chart);
    builder_finish(chart.builder);
    atoms_observe_payloads(behaviour);
}

/* A replacement for some instances of a class stands in the model only while their graph is built. */
void chart_build(struct behaviour *behaviour)
{
    g_autoptr(GHashTable) originals = g_hash_table_new(NULL, NULL);
    UML_EACH (struct directive, directive, behaviour->directives) {
        if (directive->kind != DIRECTIVE_REPLACE || directive->class != NULL)
            continue;
        struct action_code **slot =
            directive_instance_slot(behaviour->translation, directive, behaviour->class);
        if (slot == NULL)
            return;
        if (!g_hash_table_contains(originals, slot))
            g_hash_table_insert(originals, slot, *slot);
        *slot = &directive->code;
        directive->is_applied = true;
    }
    if (translation_goes_on(behaviour->translation))
        build_machine(behaviour);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, originals);
    for (void *slot, *original; g_hash_table_iter_next(&iterator, &slot, &original);)
        *(struct action_code **)slot = original;
}
