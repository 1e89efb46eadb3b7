/* From any script to plain CSPM, as FDR takes it, with `tock` as an ordinary event. */
#ifndef CSPT_EXPORT_EXPORT_H
#define CSPT_EXPORT_EXPORT_H
#include "cspt/script.h"

/* A script that defines `process`, under an identifier made from `name`. If `process` is NULL: one that has
 * the assertions of `script` in order and with the same verdicts, its components, and their system. An
 * assertion that CSPM cannot state becomes a comment and draws a warning. Free with g_free. Fails as in
 * cspt/script.h, whose budget is `budget` or a share of it. */
char *export_cspm(struct script *script, const struct process *process, const char *name,
                  struct budget *budget, struct diagnostics *diagnostics);
#endif
