#include "fcva/audit/auditor.h"

void audit_note(struct auditor *auditor, enum status_of_check status, const char *subject, const char *format,
                ...)
{
    static const char *const names[] = {"broken", "unchecked", "holds"};
    va_list arguments;
    va_start(arguments, format);
    char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(auditor->checks,
                          json_pack("{s:o, s:s, s:o}", "subject", text_value(subject), "status",
                                    names[status], "detail", text_value_take(detail)));
}
