/* `fcva audit`. */
#include "fcva/audit/audit.h"
#include "fcva/command/commands.h"
#include "fcva/report/stored.h"

/* Past this, what holds is only counted unless --verbose asks for it. */
enum { MOST_LISTED = 40 };

static size_t list_checks(struct invocation *invocation, const char *status, const char *title,
                          enum standing standing)
{
    size_t count = 0;
    FOR_ITEMS (check, invocation->answer, "checks")
        count += field_is(check, "status", status);
    json_object_set_new(invocation->answer, status, json_integer((json_int_t)count));
    if (count == 0 || (standing == STANDING_PASS && count > MOST_LISTED && !invocation->terminal.verbose))
        return count;
    terminal_heading(&invocation->terminal, "%s", title);
    FOR_ITEMS (check, invocation->answer, "checks")
        if (field_is(check, "status", status))
            g_string_append_printf(invocation->terminal.text, "  %s (%s)\n", field_text(check, "subject"),
                                   field_text(check, "detail"));
    return count;
}

enum status command_audit(struct invocation *invocation)
{
    const char *path = invocation_argument(invocation, 0);
    g_autoptr(json_t) report = stored_answer_read(path, invocation->diagnostics);
    if (report == NULL)
        return STATUS_BAD_INPUT;
    g_autofree char *folder =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path) : g_path_get_dirname(path);
    json_object_update_new(invocation->answer, audit_folder(folder, report, invocation->search.budget));
    const json_t *verdicts = json_object_get(invocation->answer, "verdicts");
    int64_t confirmed = field_number(verdicts, "confirmed"), total = field_number(verdicts, "total");
    g_string_append_printf(invocation->terminal.text,
                           "Verdicts confirmed: %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT "\n", confirmed,
                           total);
    size_t held = list_checks(invocation, "holds", "Checked again", STANDING_PASS);
    size_t unchecked = list_checks(invocation, "unchecked", "Not checked again", STANDING_UNKNOWN);
    size_t broken = list_checks(invocation, "broken", "Does not hold", STANDING_FAIL);
    g_string_append_printf(invocation->terminal.text,
                           "\n%zu checked again, %zu not checked again, %zu wrong\n", held, unchecked,
                           broken);
    if (broken > 0)
        return STATUS_FAILED;
    if (!budget_is_open(invocation->search.budget))
        return invocation_give_up(invocation);
    return confirmed == total ? STATUS_PASSED : STATUS_UNKNOWN;
}
