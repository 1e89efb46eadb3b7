#include "umlrt-import/chart/internal.h"
#include "umlrt-import/names/atom.h"

static void declare_completions(struct chart *chart)
{
    const struct uml_vertex *host;
    UML_EACH (struct uml_vertex, state, chart->machine->vertices) {
        struct state_notes *notes = notes_of(chart, state);
        if (state->kind == UML_STATE && state->deferred->len > 0)
            g_ptr_array_add(chart->deferring, state);
        UML_EACH (const struct uml_transition, transition, notes->transitions)
            if (chart->runtime == UML_RUNTIME_PLAIN && notes->is_complete == NULL &&
                is_completion(chart, transition) && find_host(chart, state, &host))
                notes->is_complete = builder_flag(
                    chart->builder, pool_format(chart->pool, "complete %s", notes->name), SORT_BOOLEAN);
    }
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
                          .labels = pool_table(pool),
                          .jobs = uml_pool_list(pool)};
    shape_survey(&chart);
    declare_completions(&chart);
    alarms_declare(&chart);
    if (behaviour->may_crash)
        build_crashed(&chart);
    if (behaviour->is_optional || translation->settings.single_scheduler)
        await_start(&chart);
    frame_start(chart.builder);
    build_set(chart.builder, chart.builder->changed, true);
    chart.builder->like.name = "start";
    enter_regions(&chart, NULL, NULL, NULL);
    run_chart_jobs(&chart);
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
