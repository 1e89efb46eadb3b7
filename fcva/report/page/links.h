/* The links between the parts of the page: what a proof rests on, what rests on it, and what a name means. */
#ifndef FCVA_REPORT_PAGE_LINKS_H
#define FCVA_REPORT_PAGE_LINKS_H
#include "fcva/report/page/sections.h"

/* For `page->index`. */
json_t *links_index(const json_t *report);

/* Links to the results that an array names. Many are folded away. */
void links_to_results(struct page *page, const json_t *names);
/* The proof's sentence, and links to all that it rests on. */
void links_of_proof(struct page *page, const json_t *proof);
/* The names of the results whose proofs cite the "result" or "check" with this name or ID; or NULL. */
const json_t *links_users(const struct page *page, const char *kind, const json_t *key);
/* "file:line:column", as a link to the report's copy of the file. */
void links_to_place(struct page *page, const json_t *place);
/* A formula of `owner`, which is a result or a definition, with each name in it as a link. */
void links_in_formula(struct page *page, const json_t *owner, const char *formula);
/* `a[2].b` as `a[].b`, which its replicas have in common. Free with g_free. */
char *links_without_indices(const char *path);
#endif
