/* The index is an object of objects. "result", "check" and "condition" give the number of the item with a
 * name, "component" that of the first with a path, and "definition" the numbers of all with a name. "users of
 * result" and "users of check" are for links_users. */
#include "fcva/report/page/links.h"

enum { MOST_UNFOLDED = 8, MOST_LINKS = 300, MOST_CHECKS_SPELLED_OUT = 2 };

static json_t *table(json_t *index, const char *name)
{
    if (json_object_get(index, name) == NULL)
        json_object_set_new(index, name, json_object());
    return json_object_get(index, name);
}

static void number_items(json_t *index, const char *kind, const json_t *report, const char *list,
                         const char *key)
{
    FOR_ITEMS (item, report, list) {
        g_autofree char *name = wording_key(json_object_get(item, key));
        json_object_set_new(table(index, kind), name, json_integer((json_int_t)item_index + 1));
    }
}

static void note_user(json_t *users, const json_t *result, const char *list)
{
    FOR_ITEMS (cited, json_object_get(result, "proof"), list) {
        g_autofree char *key = wording_key(cited);
        field_append(users, key, json_incref(json_object_get(result, "name")));
    }
}

char *links_without_indices(const char *path)
{
    GString *plain = g_string_new(NULL);
    int depth = 0;
    for (const char *at = path; *at != '\0'; at++) {
        depth += *at == '[' || *at == '(';
        if (depth == 0 && *at != '"')
            g_string_append_c(plain, *at);
        depth -= depth > 0 && (*at == ']' || *at == ')');
    }
    return g_string_free(plain, FALSE);
}

json_t *links_index(const json_t *report)
{
    json_t *index = json_object();
    number_items(index, "result", report, "results", "name");
    number_items(index, "check", report, "obligations", "id");
    number_items(index, "condition", report, "side_conditions", "name");
    FOR_ITEMS (result, report, "results") {
        note_user(table(index, "users of result"), result, "claims");
        note_user(table(index, "users of check"), result, "obligations");
    }
    FOR_ITEMS (definition, report, "definitions")
        field_append(table(index, "definition"), field_text(definition, "name"),
                     json_integer((json_int_t)definition_index + 1));
    FOR_ITEMS (component, report, "components") {
        g_autofree char *path = links_without_indices(field_text(component, "name"));
        if (!field_has(table(index, "component"), path))
            json_object_set_new(table(index, "component"), path,
                                json_integer((json_int_t)component_index + 1));
    }
    return index;
}

const json_t *links_users(const struct page *page, const char *kind, const json_t *key)
{
    g_autofree char *name = g_strconcat("users of ", kind, NULL), *text = wording_key(key);
    return json_object_get(json_object_get(page->index, name), text);
}

static void add_link(struct page *page, const char *kind, const json_t *key, bool spells_out)
{
    g_autofree char *name = wording_key(key);
    int64_t number = field_number(json_object_get(page->index, kind), name);
    bool is_check = g_str_equal(kind, "check");
    if (number == 0)
        markup(page->out, "%s", name);
    else if (is_check && spells_out)
        markup(page->out, "<a href=\"#check-%d\">#%s, <code>%s</code></a>", (int)number, name,
               field_text(field_item(page->report, "obligations", number - 1), "text"));
    else
        markup(page->out, "<a href=\"#%s-%d\">%s%s</a>", kind, (int)number, is_check ? "#" : "", name);
}

static void add_links(struct page *page, const char *kind, const json_t *keys)
{
    size_t count = json_array_size(keys);
    bool folds = count > MOST_UNFOLDED + 2;
    for (size_t i = 0; i < MIN(count, MOST_LINKS); i++) {
        if (folds && i == MOST_UNFOLDED)
            markup(page->out, " <details class=\"more\"><summary>and %zu more</summary>", count - i);
        else if (i > 0)
            g_string_append(page->out, ", ");
        add_link(page, kind, json_array_get(keys, i), count <= MOST_CHECKS_SPELLED_OUT);
    }
    g_string_append(page->out,
                    count > MOST_LINKS ? ", and the rest in <a href=\"report.json\">report.json</a>" : "");
    g_string_append(page->out, folds ? "</details>" : "");
}

void links_to_results(struct page *page, const json_t *names)
{
    add_links(page, "result", names);
}

void links_of_proof(struct page *page, const json_t *proof)
{
    static const struct {
        const char *list, *kind, *title;
    } parts[] = {{"obligations", "check", "check"},
                 {"claims", "result", "claim"},
                 {"side_conditions", "condition", "side condition"}};
    markup(page->out, "%s", field_text(proof, "text"));
    const char *joint = " It uses ";
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (!field_has(proof, parts[i].list))
            continue;
        markup(page->out, "%s%s%s ", joint, parts[i].title, field_count(proof, parts[i].list) > 1 ? "s" : "");
        add_links(page, parts[i].kind, json_object_get(proof, parts[i].list));
        joint = "; ";
    }
    g_string_append(page->out, *joint == ';' ? "." : "");
}

void links_to_place(struct page *page, const json_t *place)
{
    g_autofree char *text = wording_place(place),
                    *link = g_uri_escape_string(field_text(place, "file"), "/", FALSE);
    if (field_find(page->report, "inputs", "path", field_text(place, "file")) != NULL)
        markup(page->out, "<a href=\"%s\">%s</a>", link, text);
    else
        markup(page->out, "%s", text);
}

/* Blocks may each define a name, so the line says which is meant. */
static char *definition_anchor(const struct page *page, const json_t *owner, const char *name)
{
    int64_t line = field_number(json_object_get(owner, "place"), "line");
    FOR_ITEMS (number, json_object_get(page->index, "definition"), name) {
        const json_t *definition = field_item(page->report, "definitions", json_integer_value(number) - 1),
                     *block = json_object_get(definition, "block");
        if (definition != owner && (block == NULL || (field_number(block, "first_line") <= line &&
                                                      line <= field_number(block, "last_line"))))
            return g_strdup_printf("definition-%d", (int)json_integer_value(number));
    }
    return NULL;
}

/* The state machine or the component that a name of an imported model belongs to. */
static char *model_anchor(const struct page *page, const json_t *owner, const char *atom)
{
    const json_t *components = json_object_get(page->index, "component");
    g_autofree char *path = links_without_indices(atom),
                    *own = links_without_indices(field_text(owner, "owner"));
    size_t length = strcspn(path, "!?@");
    char mark = path[length];
    path[length] = '\0';
    for (char *dot; !field_has(components, path) && (dot = strrchr(path, '.')) != NULL;)
        *dot = '\0';
    int64_t number = field_number(components, field_has(components, path) || mark == '\0' ? path : own);
    const json_t *instance =
        field_find(json_object_get(page->report, "model"), "instances", "name",
                   field_text(field_item(page->report, "components", number - 1), "name"));
    if (number == 0)
        return mark == '\0' ? NULL : g_strdup("architecture");
    return mark == '@' && instance != NULL
               ? g_strdup_printf("machine-%d", (int)field_number(instance, "machine") + 1)
               : g_strdup_printf("component-%d", (int)number);
}

void links_in_formula(struct page *page, const json_t *owner, const char *formula)
{
#define WORD "(?:[^\\W\\d][\\w']*|\"[^\"]*\")"
#define PATH WORD "(?:\\[[^][]*\\])?(?:\\." WORD "(?:\\[[^][]*\\])?)*"
    bool is_imported = field_has(page->report, "model");
    g_autoptr(GRegex) names = g_regex_new(is_imported ? "(?<!\\w)(?:(?:" PATH ")?@" PATH "|" PATH "[!?]" WORD
                                                        "|" WORD "(?:(?:\\[[^][]*\\])?(?:\\." WORD ")+)?)"
                                                      : "(?<!\\w)" WORD,
                                          0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int done = 0, start = 0, end = 0;
    g_string_append(page->out, "<code>");
    for (g_regex_match(names, formula, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_autofree char *name = g_match_info_fetch(match, 0), *anchor = definition_anchor(page, owner, name);
        if (anchor == NULL && is_imported)
            anchor = model_anchor(page, owner, name);
        if (anchor == NULL)
            continue;
        g_autofree char *before = g_strndup(formula + done, start - done);
        markup(page->out, "%s<a href=\"#%s\">%s</a>", before, anchor, name);
        done = end;
    }
    markup(page->out, "%s</code>", formula + done);
}
