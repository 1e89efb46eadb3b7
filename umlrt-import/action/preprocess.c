/* The C preprocessor, as far as a model can decide it. The build's -D flags and the headers that cannot be
 * found are not known, so a condition that needs them stays in the output for the parser to turn into a
 * choice, and a macro that is defined under such a condition is not expanded. */
#include "umlrt-import/action/tokens.h"

enum { MAXIMUM_EXPANSION_DEPTH = 100, MAXIMUM_INCLUDE_DEPTH = 40 };

struct range {
    const struct word *first, *end;
};

struct macro {
    GPtrArray *parameters; /* of names; NULL if it takes no brackets */
    struct range body;
    const struct macro *alternative; /* an earlier definition that may still hold, or NULL */
    bool is_variadic, is_uncertain, uses_service, is_being_expanded;
};

enum truth { TRUTH_NO, TRUTH_YES, TRUTH_UNKNOWN };

struct conditional {
    enum truth branch;  /* whether the current branch is compiled, given that the whole conditional is */
    bool is_settled;    /* no later branch can be */
    bool is_in_output;  /* a WORD_IF stands for it */
    enum truth context; /* whether the whole conditional is compiled */
};

struct preprocessor {
    GHashTable *macros;
    struct uml_pool *pool;
    GArray *conditionals;
    struct headers *headers;
    struct header *header; /* the one being read, or NULL */
    size_t work;
    unsigned depth, include_depth;
};

static void emit(GArray *out, enum word_kind kind, const char *text, struct span span)
{
    struct word word = {.kind = kind, .text = text, .span = span};
    g_array_append_val(out, word);
}

static struct range whole(const GArray *words)
{
    const struct word *first = (const void *)words->data;
    return (struct range){first, words->len > 0 ? first + words->len : first};
}

static const char *spell(struct preprocessor *preprocessor, struct range range)
{
    GString *text = g_string_new(NULL);
    for (const struct word *word = range.first; word < range.end; word++)
        g_string_append_printf(text, "%s%s", word > range.first && word->follows_blank ? " " : "",
                               word->text);
    return uml_pool_take(preprocessor->pool, g_string_free(text, FALSE));
}

/* Splits what follows `open`. Yields the word after the closing bracket, or NULL if there is none. */
static const struct word *split_arguments(const struct macro *macro, struct range rest, GArray *arguments)
{
    struct range argument = {rest.first + 1, NULL};
    unsigned depth = 0;
    for (const struct word *word = argument.first; word < rest.end; word++) {
        bool is_last = macro->is_variadic && arguments->len + 1 >= macro->parameters->len;
        if (depth == 0 && (word_is(word, ")") || (word_is(word, ",") && !is_last))) {
            argument.end = word;
            g_array_append_val(arguments, argument);
            if (word_is(word, ")"))
                return word + 1;
            argument.first = word + 1;
        } else {
            depth += word_is(word, "(") - word_is(word, ")");
        }
    }
    return NULL;
}

static const struct range *argument_for(const struct macro *macro, const GArray *arguments,
                                        const struct word *word)
{
    static const struct range nothing;
    guint index;
    if (macro->parameters == NULL || word->kind != WORD_NAME ||
        !g_ptr_array_find_with_equal_func(macro->parameters, word->text, g_str_equal, &index))
        return NULL;
    return index < arguments->len ? &g_array_index(arguments, struct range, index) : &nothing;
}

static void expand(struct preprocessor *preprocessor, struct range range, GArray *out);

/* Joins the word at `at` to the one before it, as ## asks. */
static void paste(struct preprocessor *preprocessor, GArray *words, guint at)
{
    if (at == 0 || at >= words->len)
        return;
    struct word *left = &g_array_index(words, struct word, at - 1);
    if (left->kind == WORD_SYMBOL && left[1].kind != WORD_SYMBOL)
        return;
    preprocessor->work += strlen(left->text) + strlen(left[1].text);
    left->text = uml_pool_take(preprocessor->pool, g_strconcat(left->text, left[1].text, NULL));
    g_array_remove_index(words, at);
}

static void substitute(struct preprocessor *preprocessor, const struct macro *macro, const GArray *arguments,
                       struct span use, GArray *out)
{
    for (const struct word *word = macro->body.first; word < macro->body.end; word++) {
        if (++preprocessor->work > ACTION_MAXIMUM_TOKENS)
            return;
        bool has_next = word + 1 < macro->body.end;
        const struct range *argument = argument_for(macro, arguments, word);
        const struct range *quoted =
            word_is(word, "#") && has_next ? argument_for(macro, arguments, word + 1) : NULL;
        bool is_pasted = word > macro->body.first && word_is(word - 1, "##");
        guint start = out->len;
        if (quoted != NULL) {
            emit(out, WORD_STRING, spell(preprocessor, *quoted), use);
            preprocessor->work += strlen(g_array_index(out, struct word, start).text);
            word++;
        } else if (argument != NULL && (is_pasted || (has_next && word_is(word + 1, "##")))) {
            preprocessor->work += (size_t)(argument->end - argument->first);
            g_array_append_vals(out, argument->first, (guint)(argument->end - argument->first));
        } else if (argument != NULL) {
            expand(preprocessor, *argument, out);
        } else if (!word_is(word, "##")) {
            emit(out, word->kind, word->text, use);
        }
        if (is_pasted)
            paste(preprocessor, out, start);
    }
}

/* Expands the use of `macro` with which `rest` starts. Yields the word after it, or NULL if it is no use. */
static const struct word *expand_use(struct preprocessor *preprocessor, struct macro *macro,
                                     struct range rest, GArray *out)
{
    g_autoptr(GArray) arguments = g_array_new(FALSE, FALSE, sizeof(struct range));
    const struct word *after = rest.first + 1;
    if (macro->parameters != NULL) {
        if (after == rest.end || !word_is(after, "("))
            return NULL;
        const struct word *open = after;
        after = split_arguments(macro, (struct range){open, rest.end}, arguments);
        preprocessor->work += (size_t)((after != NULL ? after : rest.end) - open);
        if (after == NULL)
            return NULL;
    }
    g_autoptr(GArray) replacement = g_array_new(FALSE, FALSE, sizeof(struct word));
    substitute(preprocessor, macro, arguments, rest.first->span, replacement);
    macro->is_being_expanded = true;
    expand(preprocessor, whole(replacement), out);
    macro->is_being_expanded = false;
    return after;
}

static void expand(struct preprocessor *preprocessor, struct range range, GArray *out)
{
    if (++preprocessor->depth > MAXIMUM_EXPANSION_DEPTH)
        preprocessor->work = ACTION_MAXIMUM_TOKENS;
    while (range.first < range.end && ++preprocessor->work <= ACTION_MAXIMUM_TOKENS) {
        const struct word *word = range.first, *after = NULL;
        struct macro *macro =
            word->kind == WORD_NAME ? g_hash_table_lookup(preprocessor->macros, word->text) : NULL;
        if (macro != NULL && macro->is_uncertain && macro->uses_service)
            emit(out, WORD_FAULT, "whether this macro sends or sets a timer depends on the build's flags",
                 word->span);
        if (macro != NULL && !macro->is_uncertain && !macro->is_being_expanded)
            after = expand_use(preprocessor, macro, range, out);
        if (after == NULL)
            g_array_append_vals(out, word, 1);
        range.first = after != NULL ? after : word + 1;
    }
    preprocessor->depth--;
}

/* Whether the text at this point is compiled. */
static enum truth in_force(const struct preprocessor *preprocessor)
{
    const GArray *open = preprocessor->conditionals;
    if (open->len == 0)
        return TRUTH_YES;
    const struct conditional *inner = &g_array_index(open, struct conditional, open->len - 1);
    if (inner->context == TRUTH_NO || inner->branch == TRUTH_NO)
        return TRUTH_NO;
    return inner->context == TRUTH_UNKNOWN || inner->is_in_output ? TRUTH_UNKNOWN : TRUTH_YES;
}

static const struct word *read_parameters(struct preprocessor *preprocessor, struct macro *macro,
                                          struct range rest)
{
    macro->parameters = uml_pool_list(preprocessor->pool);
    const struct word *word = rest.first;
    for (; word < rest.end && !word_is(word, ")"); word++) {
        macro->is_variadic |= word_is(word, "...");
        if (word->kind == WORD_NAME)
            g_ptr_array_add(macro->parameters, (char *)word->text);
        else if (word_is(word, "...") && word[-1].kind != WORD_NAME)
            g_ptr_array_add(macro->parameters, "__VA_ARGS__");
    }
    return word < rest.end ? word + 1 : word;
}

static void define(struct preprocessor *preprocessor, struct range line)
{
    const char *name = line.first++->text;
    const struct macro *earlier = g_hash_table_lookup(preprocessor->macros, name);
    struct macro *macro = UML_NEW(preprocessor->pool, struct macro);
    macro->is_uncertain = in_force(preprocessor) == TRUTH_UNKNOWN;
    macro->alternative = macro->is_uncertain ? earlier : NULL;
    macro->uses_service = macro->alternative != NULL && earlier->uses_service;
    if (line.first < line.end && word_is(line.first, "(") && !line.first->follows_blank)
        line.first = read_parameters(preprocessor, macro, line);
    GArray *body = uml_pool_keep(preprocessor->pool, g_array_new(FALSE, FALSE, sizeof(struct word)),
                                 (GDestroyNotify)g_array_unref);
    for (const struct word *word = line.first; word < line.end; word++) {
        macro->uses_service |= word_is_service(word);
        g_array_append_vals(body, word, 1);
    }
    macro->body = whole(body);
    g_hash_table_insert(preprocessor->macros, (char *)name, macro);
}

static void undefine(struct preprocessor *preprocessor, const char *name)
{
    struct macro *macro = g_hash_table_lookup(preprocessor->macros, name);
    if (macro != NULL && in_force(preprocessor) == TRUTH_UNKNOWN)
        macro->is_uncertain = true;
    else
        g_hash_table_remove(preprocessor->macros, name);
}

static void add_words(const struct macro *macro, GHashTable *seen, GPtrArray *texts)
{
    for (; macro != NULL; macro = macro->alternative)
        for (const struct word *word = macro->body.first; word < macro->body.end; word++) {
            bool is_parameter =
                macro->parameters != NULL &&
                g_ptr_array_find_with_equal_func(macro->parameters, word->text, g_str_equal, NULL);
            if ((word->kind == WORD_NAME || word->kind == WORD_SYMBOL) && !is_parameter &&
                g_hash_table_add(seen, (char *)word->text))
                g_ptr_array_add(texts, (char *)word->text);
        }
}

GPtrArray *action_macro_words(GHashTable *macros, const char *name)
{
    const struct macro *macro = g_hash_table_lookup(macros, name);
    if (macro == NULL || !macro->is_uncertain)
        return NULL;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *texts = g_ptr_array_new();
    add_words(macro, seen, texts);
    for (guint i = 0; i < texts->len; i++)
        add_words(g_hash_table_lookup(macros, texts->pdata[i]), seen, texts);
    return texts;
}

static enum truth is_defined(const struct preprocessor *preprocessor, const struct word *name)
{
    const struct macro *macro = g_hash_table_lookup(preprocessor->macros, name->text);
    return (macro != NULL && !macro->is_uncertain) || word_is(name, "__cplusplus") ? TRUTH_YES
                                                                                   : TRUTH_UNKNOWN;
}

static enum truth evaluate(struct preprocessor *preprocessor, struct range condition)
{
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(struct word));
    g_autoptr(GArray) expanded = g_array_new(FALSE, FALSE, sizeof(struct word));
    for (const struct word *word = condition.first; word < condition.end; word++) {
        ptrdiff_t brackets = word_is(word + 1, "(");
        if (!word_is(word, "defined") || condition.end - word < 2 + 2 * brackets) {
            g_array_append_vals(words, word, 1);
            continue;
        }
        bool is_sure = is_defined(preprocessor, word + 1 + brackets) == TRUTH_YES;
        emit(words, is_sure ? WORD_NUMBER : WORD_NAME, is_sure ? "1" : "defined", word->span);
        word += 1 + 2 * brackets;
    }
    expand(preprocessor, whole(words), expanded);
    emit(expanded, WORD_END, "", condition.first->span);
    bool holds;
    return !action_condition(expanded, preprocessor->pool, &holds) ? TRUTH_UNKNOWN
           : holds                                                 ? TRUTH_YES
                                                                   : TRUTH_NO;
}

/* The name in `#ifndef X`, `#if !defined X` or `#if !defined(X)`; else NULL. */
static const struct word *wanted_undefined(struct range line)
{
    const struct word *operand = line.first + 1;
    if (word_is(line.first, "ifndef"))
        return operand;
    if (line.end - operand < 3 || !word_is(operand, "!") || !word_is(operand + 1, "defined"))
        return NULL;
    ptrdiff_t brackets = word_is(operand + 2, "(");
    return line.end - operand == 3 + 2 * brackets ? operand + 2 + brackets : NULL;
}

/* `line` starts with the directive's name, and WORD_END comes somewhere after it. */
static enum truth decide(struct preprocessor *preprocessor, struct range line)
{
    const struct word *operand = line.first + 1, *next = line.end;
    if (word_is(line.first, "else"))
        return TRUTH_YES;
    if (operand == line.end)
        return TRUTH_UNKNOWN;
    if (word_is(line.first, "ifdef"))
        return is_defined(preprocessor, operand);
    const struct word *name = wanted_undefined(line);
    if (name == NULL)
        return evaluate(preprocessor, (struct range){operand, line.end});
    if (is_defined(preprocessor, name) == TRUTH_YES)
        return TRUTH_NO;
    /* An include guard, or a default for a flag: the model's own value is taken, unless it has another. */
    bool defines_it = word_is(next, "#") && word_is(next + 1, "define") && word_is(next + 2, name->text);
    return defines_it && !g_hash_table_contains(preprocessor->macros, name->text) ? TRUTH_YES : TRUTH_UNKNOWN;
}

static void enter_branch(struct preprocessor *preprocessor, struct conditional *conditional,
                         struct range line, GArray *out)
{
    bool is_skipped = conditional->context == TRUTH_NO || conditional->is_settled;
    conditional->branch = is_skipped ? TRUTH_NO : decide(preprocessor, line);
    conditional->is_settled |= conditional->branch == TRUTH_YES;
    if (conditional->branch == TRUTH_UNKNOWN) {
        emit(out, conditional->is_in_output ? WORD_ELIF : WORD_IF,
             spell(preprocessor, (struct range){line.first - 1, line.end}), line.first->span);
        conditional->is_in_output = true;
    } else if (conditional->branch == TRUTH_YES && conditional->is_in_output) {
        emit(out, WORD_ELSE, "#else", line.first->span);
    }
}

static void process(struct preprocessor *preprocessor, const GArray *words, GArray *out);

/* The words of a header all stand where it is included. */
static void include(struct preprocessor *preprocessor, struct range line, GArray *out)
{
    bool is_angled = word_is(line.first, "<") && word_is(line.end - 1, ">");
    const char *name =
        is_angled ? spell(preprocessor, (struct range){line.first + 1, line.end - 1}) : line.first->text;
    struct header *includer = preprocessor->header;
    struct header *header = headers_find(preprocessor->headers, name, is_angled ? NULL : includer);
    bool is_standard = is_angled && strchr(name, '.') == NULL;
    preprocessor->headers->has_lost |= header == NULL && !is_standard;
    if (header == NULL && !is_angled && strstr(name, ".h") == NULL)
        emit(out, WORD_FAULT, "the code that this includes cannot be found; give its folder with --include",
             line.first->span);
    /* Headers that include one another under an undecided #if have said all they can by then. */
    if (header == NULL || header->is_once || preprocessor->include_depth == MAXIMUM_INCLUDE_DEPTH ||
        preprocessor->work > ACTION_MAXIMUM_TOKENS)
        return;
    g_autoptr(GArray) words = action_scan(&(struct action_code){.text = header->text}, preprocessor->pool);
    for (guint i = 0; i < words->len; i++)
        g_array_index(words, struct word, i).span = line.first->span;
    preprocessor->work += words->len;
    preprocessor->header = header;
    preprocessor->include_depth++;
    process(preprocessor, words, out);
    preprocessor->include_depth--;
    preprocessor->header = includer;
}

/* Other directives, such as #error and #line, change nothing that runs. */
static void obey(struct preprocessor *preprocessor, struct range line, GArray *out)
{
    GArray *open = preprocessor->conditionals;
    const struct word *directive = line.first;
    if (word_is_among(directive, "if ifdef ifndef")) {
        struct conditional conditional = {.context = in_force(preprocessor)};
        enter_branch(preprocessor, &conditional, line, out);
        g_array_append_val(open, conditional);
    } else if (word_is_among(directive, "elif else endif")) {
        struct conditional *inner =
            open->len > 0 ? &g_array_index(open, struct conditional, open->len - 1) : NULL;
        if (inner == NULL) {
            emit(out, WORD_FAULT, "this directive has no #if", directive->span);
        } else if (!word_is(directive, "endif")) {
            enter_branch(preprocessor, inner, line, out);
        } else {
            if (inner->is_in_output)
                emit(out, WORD_ENDIF, "#endif", directive->span);
            g_array_set_size(open, open->len - 1);
        }
    } else if (in_force(preprocessor) != TRUTH_NO && line.end - directive >= 2) {
        if (word_is(directive, "define"))
            define(preprocessor, (struct range){directive + 1, line.end});
        else if (word_is(directive, "undef"))
            undefine(preprocessor, directive[1].text);
        else if (word_is(directive, "include"))
            include(preprocessor, (struct range){directive + 1, line.end}, out);
        else if (word_is(directive, "pragma") && word_is(directive + 1, "once") &&
                 preprocessor->header != NULL)
            preprocessor->header->is_once = true;
    }
}

static bool starts_directive(const struct word *word)
{
    return word->starts_line && word_is(word, "#");
}

static void process(struct preprocessor *preprocessor, const GArray *words, GArray *out)
{
    const struct word *word = whole(words).first;
    while (word->kind != WORD_END) {
        bool is_directive = starts_directive(word);
        const struct word *end = word + 1;
        while (end->kind != WORD_END && !(is_directive ? end->starts_line : starts_directive(end)))
            end++;
        if (is_directive && end > word + 1)
            obey(preprocessor, (struct range){word + 1, end}, out);
        else if (!is_directive && in_force(preprocessor) != TRUTH_NO)
            expand(preprocessor, (struct range){word, end}, out);
        word = end;
    }
}

GArray *action_preprocess(const GArray *words, GHashTable *macros, struct headers *headers,
                          struct uml_pool *pool)
{
    g_autoptr(GArray) conditionals = g_array_new(FALSE, FALSE, sizeof(struct conditional));
    struct preprocessor preprocessor = {
        .macros = macros, .pool = pool, .conditionals = conditionals, .headers = headers};
    GArray *out = g_array_new(FALSE, FALSE, sizeof(struct word));
    process(&preprocessor, words, out);
    const struct word *word = whole(words).end - 1;
    if (preprocessor.work > ACTION_MAXIMUM_TOKENS) {
        g_array_set_size(out, 0);
        emit(out, WORD_FAULT, "with its macros expanded, the code is too long or too deeply nested",
             whole(words).first->span);
    } else if (conditionals->len > 0) {
        emit(out, WORD_FAULT, "an #if has no #endif", word->span);
    }
    g_array_append_vals(out, word, 1);
    return out;
}
