/* MagicDraw's and Cameo's .mdzip: a zip archive with the XMI as one of its members. */
#include "cspt/source/archive.h"

#include "umlrt-import/xmi/element.h"

/* Older releases store the project under its own name. NULL after an error. */
static GPtrArray *model_members(const struct source *archive, struct diagnostics *diagnostics)
{
    struct diagnostics *unheard = diagnostics_new();
    GPtrArray *members = archive_members(archive, "*.*xml", unheard);
    diagnostics_free(unheard);
    if (members != NULL && members->len == 1 &&
        strstr(((struct source *)members->pdata[0])->text, "uml:Model") != NULL)
        return members;
    g_clear_pointer(&members, g_ptr_array_unref);
    return archive_members(archive, "com.nomagic.magicdraw.uml_model.*model", diagnostics);
}

/* It goes by the archive's path, beside which its neighbours lie. */
static struct source *unpack(const struct source *archive, struct diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) members = model_members(archive, diagnostics);
    if (members == NULL)
        return NULL;
    const struct source *model = NULL;
    bool loses_machines = false;
    UML_EACH (struct source, member, members)
        if (members->len == 1 || g_str_has_suffix(member->path, ".model"))
            model = member;
        else
            loses_machines |= strstr(member->text, "uml:StateMachine") != NULL;
    if (model != NULL && !loses_machines)
        return source_from_bytes(archive->path, model->text, model->length);
    diagnostic_hint(diagnostics_error(diagnostics, NO_SPAN,
                                      "'%s' keeps its behaviour in shared packages, which are not read",
                                      archive->path),
                    "export the model as XMI");
    return NULL;
}

struct source *xmi_unpack(struct source *source, struct diagnostics *diagnostics)
{
    if (!g_str_has_prefix(source->text, "PK\3\4"))
        return source;
    struct source *model = unpack(source, diagnostics);
    source_free(source);
    return model;
}
