#include "fcva/draw/graph.h"

#include <fcntl.h>
#include <gvc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void graph_set(void *object, const char *attribute, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* Declared on the root, or a cluster would pass the value on to those inside it. */
    int kind = agobjkind(object) == AGRAPH || agobjkind(object) == AGNODE ? agobjkind(object) : AGEDGE;
    if (agattr(agroot(object), kind, (char *)attribute, NULL) == NULL)
        agattr(agroot(object), kind, (char *)attribute, "");
    agset(object, (char *)attribute, value);
}

/* Graphviz reads backslashes and character entities in a label. */
static void set_label(void *object, const char *label)
{
    g_autofree char *valid = g_utf8_make_valid(label, -1);
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *at = valid; *at != '\0'; at++) {
        const char *escape = *at == '\\' ? "\\\\" : *at == '&' ? "&amp;" : *at == '\n' ? "\\n" : NULL;
        if (escape != NULL)
            g_string_append(escaped, escape);
        else
            g_string_append_c(escaped, g_ascii_iscntrl(*at) ? ' ' : *at);
    }
    graph_set(object, "label", "%s", escaped->str);
}

Agraph_t *graph_new(const char *id, const char *direction)
{
    Agraph_t *graph = agopen((char *)id, Agdirected, NULL);
    static const int kinds[] = {AGRAPH, AGNODE, AGEDGE};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        agattr(graph, kinds[i], "fontname", "Helvetica");
        agattr(graph, kinds[i], "fontsize", kinds[i] == AGEDGE ? "10" : "11");
    }
    agattr(graph, AGNODE, "height", "0.35");
    agattr(graph, AGEDGE, "arrowsize", "0.7");
    graph_set(graph, "id", "%s", id);
    graph_set(graph, "rankdir", "%s", direction);
    return graph;
}

Agnode_t *graph_node(Agraph_t *graph, const char *label, const char *shape)
{
    g_autofree char *name = g_strdup_printf("n%d", agnnodes(agroot(graph)));
    Agnode_t *node = agnode(graph, name, 1);
    set_label(node, label);
    graph_set(node, "shape", "%s", shape);
    graph_set(node, "id", "%s-%s", agnameof(agroot(graph)), name);
    return node;
}

Agedge_t *graph_edge(Agnode_t *from, Agnode_t *to, const char *label)
{
    Agedge_t *edge = agedge(agroot(from), from, to, NULL, 1);
    set_label(edge, label);
    graph_set(edge, "id", "%s-e%u", agnameof(agroot(from)), (unsigned)AGSEQ(edge));
    return edge;
}

Agraph_t *graph_cluster(Agraph_t *parent, const char *label)
{
    g_autofree char *name = g_strdup_printf("cluster_%s_%d", agnameof(parent), agnsubg(parent));
    Agraph_t *cluster = agsubg(parent, name, 1);
    set_label(cluster, label);
    /* Ranked one cluster at a time, a labelled edge can end up within a rank, where Graphviz corrupts its
     * heap. */
    graph_set(agroot(parent), "newrank", "true");
    graph_set(cluster, "id", "%s", name);
    return cluster;
}

char *graph_finish_dot(Agraph_t *graph)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (stream != NULL) {
        agwrite(graph, stream);
        fclose(stream);
    }
    agclose(graph);
    return text;
}

/* The element without the prologue, and without the comments and tool tips that name our nodes. */
static char *bare_svg(const char *document)
{
    const char *start = strstr(document, "<svg");
    if (start == NULL)
        return NULL;
    g_autoptr(GRegex) noise =
        g_regex_new("^(<!--.*-->|<title>.*</title>)\n", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(noise, start, -1, 0, "", 0, NULL);
}

static _Noreturn void lay_out_and_exit(Agraph_t *graph, int output)
{
    struct rlimit no_core = {0, 0}, seconds = {GRAPH_MOST_SECONDS, GRAPH_MOST_SECONDS};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_CPU, &seconds);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    GVC_t *context = gvContext();
    FILE *stream = fdopen(output, "w");
    _exit(stream == NULL || gvLayout(context, graph, "dot") != 0 ||
          gvRender(context, graph, "svg", stream) != 0 || fclose(stream) != 0);
}

/* Graphviz can crash or loop on a graph that is quite valid. In a child process, that costs only the drawing.
 */
static char *lay_out_in_child(Agraph_t *graph)
{
    int ends[2];
    if (pipe(ends) != 0)
        return NULL;
    pid_t child = fork();
    if (child == 0)
        lay_out_and_exit(graph, ends[1]);
    close(ends[1]);
    g_autoptr(GString) document = g_string_new(NULL);
    char block[BUFSIZ];
    for (ssize_t length; (length = read(ends[0], block, sizeof block)) > 0;)
        g_string_append_len(document, block, length);
    close(ends[0]);
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0 ? bare_svg(document->str) : NULL;
}

char *graph_finish_svg(Agraph_t *graph)
{
    char *svg = agnnodes(graph) + agnedges(graph) <= GRAPH_MOST_DRAWN ? lay_out_in_child(graph) : NULL;
    agclose(graph);
    return svg;
}

char *graph_wrap(const char *text, int width, int most_lines)
{
    GString *wrapped = g_string_new(NULL);
    int column = 0, lines = 1;
    for (const char *at = text; *at != '\0'; at = g_utf8_next_char(at)) {
        bool blank = g_ascii_isspace(*at);
        if (*at == '\n' || (blank && column + (int)strcspn(at + 1, " \n") >= width) || column >= 2 * width) {
            if (++lines > most_lines) {
                g_string_append(wrapped, " \u2026");
                break;
            }
            g_string_append_c(wrapped, '\n');
            column = 0;
        }
        if (!blank || column > 0) {
            g_string_append_len(wrapped, at, g_utf8_next_char(at) - at);
            column++;
        }
    }
    return g_string_free(wrapped, FALSE);
}
