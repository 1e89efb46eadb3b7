#include "fcva/command/language_file.h"

#include "fcva/languages/table.h"

bool path_has_ending(const char *path, const char *ending)
{
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length && g_ascii_strcasecmp(path + length - ending_length, ending) == 0;
}

const struct language *language_by_ending(const char *path)
{
    const struct language *const *language = language_table;
    while (*language != NULL && !path_has_ending(path, (*language)->ending))
        language++;
    return *language;
}

bool language_is_meant(const struct invocation *invocation)
{
    return invocation->options.given[OPTION_LANGUAGE] || invocation->options.given[OPTION_FORMULAS] ||
           language_by_ending(invocation_argument(invocation, 0)) != NULL;
}

static const struct language *choose_language(struct invocation *invocation, const char *path)
{
    unsigned index = 0;
    if (!options_choice(&invocation->options, OPTION_LANGUAGE, &index, invocation->diagnostics))
        return NULL;
    const char *name = options_text(&invocation->options, OPTION_LANGUAGE);
    for (const struct language *const *language = language_table; *language != NULL; language++)
        if (name != NULL ? g_ascii_strcasecmp(name, (*language)->name) == 0
                         : path_has_ending(path, (*language)->ending))
            return *language;
    diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN,
                                      "the ending of '%s' does not say which language it is in", path),
                    "add --language %s; for a CSP script use 'fcva refine FILE', and for XMI 'fcva verify'",
                    option_table[OPTION_LANGUAGE].value);
    return NULL;
}

/* A user who sets a constant or a queue length must not take the answer to be about that setting. */
static bool refuse_foreign_options(struct invocation *invocation, const char *path)
{
    uint64_t foreign = OPTIONS_IMPORT | OPTION_BIT(OPTION_SET) | OPTION_BIT(OPTION_WITH);
    for (enum option option = 0; option < OPTION_COUNT; option++) {
        if (invocation->options.given[option] && (foreign & OPTION_BIT(option))) {
            diagnostic_hint(diagnostics_error(invocation->diagnostics, NO_SPAN, "--%s does not apply to '%s'",
                                              option_table[option].name, path),
                            "it is for CSP scripts or XMI models; leave it out");
            return true;
        }
    }
    return false;
}

struct language_file *language_file_load(struct invocation *invocation, const char *path,
                                         const struct language *language)
{
    if (language == NULL)
        language = choose_language(invocation, path);
    if (language == NULL || refuse_foreign_options(invocation, path))
        return NULL;
    struct source *source = source_read(path, NO_SPAN, invocation->diagnostics);
    if (source == NULL)
        return NULL;
    struct language_file *file = g_new(struct language_file, 1);
    *file = (struct language_file){
        .path = path,
        .language = language,
        .budget = budget_share(invocation->search.budget, 0, 0),
        .later = diagnostics_new(),
        .sources = g_ptr_array_new_with_free_func((GDestroyNotify)source_free),
    };
    g_ptr_array_add(file->sources, source);
    file->model = language->load(source, file->budget, invocation->diagnostics);
    file->loaded_bytes = budget_used(file->budget);
    invocation_flush(invocation);
    if (file->model == NULL)
        g_clear_pointer(&file, language_file_free);
    return file;
}

void language_file_free(struct language_file *file)
{
    if (file == NULL)
        return;
    if (file->model != NULL)
        file->model->operations->free(file->model);
    budget_free(file->budget);
    diagnostics_free(file->later);
    g_ptr_array_unref(file->sources);
    g_free(file);
}

bool language_file_is_fresh(const struct language_file *file)
{
    enum { NEGLIGIBLE_SHARE = 64 };
    return budget_is_open(file->budget) &&
           budget_used(file->budget) <= file->loaded_bytes + budget_room(file->budget) / NEGLIGIBLE_SHARE;
}

bool language_file_renew(struct language_file *file, struct invocation *invocation)
{
    size_t count = file->model->questions->len;
    file->model->operations->free(file->model);
    budget_free(file->budget);
    file->budget = budget_share(invocation->search.budget, 0, 0);
    file->model = file->language->load(file->sources->pdata[0], file->budget, file->later);
    for (guint i = 1; file->model != NULL && i < file->sources->len; i++)
        file->model->operations->add_formulas(file->model, file->sources->pdata[i]);
    struct diagnostics *repeated = diagnostics_new();
    diagnostics_move(repeated, file->later);
    diagnostics_free(repeated);
    if (file->model != NULL && file->model->questions->len != count) {
        file->model->operations->free(file->model);
        file->model = NULL;
    }
    return file->model != NULL;
}

/* Takes `source`, which is NULL after an error. */
static bool add_given(struct language_file *file, struct source *source, struct diagnostics *diagnostics)
{
    if (source == NULL)
        return false;
    g_ptr_array_add(file->sources, source);
    size_t before = file->model->questions->len;
    if (!file->model->operations->add_formulas(file->model, source))
        return false;
    if (file->model->questions->len > before)
        return true;
    diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN, "'%s' holds no formula", source->path),
                    "it is empty, or all of it is a comment");
    return false;
}

static bool add_files_of_formulas(struct language_file *file, char *const *paths,
                                  struct diagnostics *diagnostics)
{
    bool added = true;
    for (; paths != NULL && *paths != NULL; paths++)
        added &= add_given(file, source_read(*paths, NO_SPAN, diagnostics), diagnostics);
    return added;
}

bool language_file_add_given_formulas(struct language_file *file, struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    if (options->argument_count > 1 || options->given[OPTION_FORMULAS])
        file->first_question = file->model->questions->len;
    bool added = true;
    for (unsigned i = 1; i < options->argument_count; i++) {
        g_autofree char *name = g_strdup_printf("formula %u", i);
        added &= add_given(file, source_from_text(name, options->arguments[i]), invocation->diagnostics);
    }
    added &= add_files_of_formulas(file, options->values[OPTION_FORMULAS], invocation->diagnostics);
    invocation_flush(invocation);
    return added;
}

struct search_options language_file_search(const struct language_file *file,
                                           const struct invocation *invocation)
{
    struct search_options options = invocation->search;
    options.budget = file->budget;
    if (!file->model->is_thread_safe)
        options.threads = 1;
    /* A front end numbers its states and events as it meets them, so ranks would not agree on them. */
    options.cluster = NULL;
    return options;
}

enum status language_lint(struct invocation *invocation)
{
    struct language_file *file = language_file_load(invocation, invocation_argument(invocation, 0), NULL);
    if (file == NULL)
        return invocation_give_up(invocation);
    add_files_of_formulas(file, invocation->options.arguments + 1, invocation->diagnostics);
    add_files_of_formulas(file, invocation->options.values[OPTION_FORMULAS], invocation->diagnostics);
    language_file_free(file);
    return invocation_status(invocation);
}
