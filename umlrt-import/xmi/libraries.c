/* The libraries that come with a tool and not with its models. Their IDs stay the same from release to
 * release. */
#include "umlrt-import/xmi/reader.h"

static const struct {
    const char *id, *name;
} known[] = {
    /* Papyrus-RT's UMLRT-RTS.uml */
    {"_MxQZgGXsEeS_4daqvwyFrg", "Timing"},
    {"_IaEO8HDxEeSwWKwNKw1iAA", "timeout"},
    {"_Mjka8HDxEeSwWKwNKw1iAA", "*"},
    {"_6kIb0IeXEeSVyrlWP4nYew", "Log"},
    {"_6kfBIIeXEeSVyrlWP4nYew", "*"},
    {"_TWVjwGtVEeSCmtGQ-V4nzg", "Frame"},
    {"_CaNHkIeVEeSVyrlWP4nYew", "*"},
    {"__4DbwOzdEeSRtqCWFwOf8g", "UMLRTBaseCommProtocol"},
    {"__4mOUOzdEeSRtqCWFwOf8g", "*"},
    {"_PQtAwOzeEeSRtqCWFwOf8g", "rtBound"},
    {"_R-s4EOzeEeSRtqCWFwOf8g", "rtUnbound"},
    {"_XwBDEHDiEeS87_I7iwkr5g", "UMLRTMessage"},
    {"_GfwZUICSEeSeANT-DfY5oA", "UMLRTCapsuleId"},
    {"_6qkTMGXmEeS_4daqvwyFrg", "UMLRTTimerId"},
    {"_IWYV4G6NEeSyDdTKostG4Q", "UMLRTTimespec"},
    /* Papyrus's AnsiCLibrary.uml */
    {"_7wRIABydEduyofBvg4RL2w", "int"},
    {"_vAIV4I7PEdySGvm5GN66HA", "bool"},
    {"_8heigBydEduyofBvg4RL2w", "long"},
    {"_LTZesByeEduyofBvg4RL2w", "unsigned int"},
    {"_5lVhgBydEduyofBvg4RL2w", "char"},
    /* RTist's RTClasses.emx, RTCoreLibrary.emx and CppPrimitiveDatatypes.emx */
    {"_18QelrIlEduJc5NEaBCMOw", "Timing"},
    {"_18o5ErIlEduJc5NEaBCMOw", "timeout"},
    {"_17x9drIlEduJc5NEaBCMOw", "Log"},
    {"_16ot9rIlEduJc5NEaBCMOw", "Frame"},
    {"_17NVsrIlEduJc5NEaBCMOw", "External"},
    {"_17fplbIlEduJc5NEaBCMOw", "event"},
    {"_45A541C803DD37E929080053", "RTTimerId"},
    {"_12gAYPjoEdu7jJXJnCojKg", "rtBound"},
    {"_f0876hKyEdyaM9S2zG4bgA", "int"},
    {"_f0875RKyEdyaM9S2zG4bgA", "bool"},
    {"_b5qeIMuSEdy4n9Rh8xcU5g", "unsigned int"},
    {"_f0877hKyEdyaM9S2zG4bgA", "void"},
};

bool xmi_is_library(const char *href)
{
    return g_str_has_prefix(href, "pathmap:") || g_str_has_prefix(href, "platform:/plugin/") ||
           g_str_has_prefix(href, "http:") || g_str_has_prefix(href, "https:") ||
           strstr(href, "UML_Standard_Profile") != NULL;
}

/* RTist ends a reference with the element's path: `#id?RTClasses/Timing/timeout?`. */
static const char *name_in_path(struct xmi_reader *reader, const char *path)
{
    g_autofree char *inner = g_uri_unescape_segment(path + 1, strchrnul(path + 1, '?'), NULL);
    if (inner == NULL || !g_utf8_validate(inner, -1, NULL))
        return NULL;
    const char *slash = strrchr(inner, '/');
    return uml_pool_text(reader->scratch, slash != NULL ? slash + 1 : inner);
}

const char *xmi_library_name(struct xmi_reader *reader, const char *href, const char *id)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (strcmp(known[i].id, id) == 0)
            return known[i].name;
    if (!xmi_is_library(href))
        return NULL;
    const char *path = strchr(href, '?');
    if (path != NULL)
        return g_str_has_prefix(href, "platform:") || strstr(href, "_LIBRARIES/") != NULL
                   ? name_in_path(reader, path)
                   : NULL;
    /* The primitive types of UML, Ecore and Java have their names as IDs: `#Integer`, `#//Boolean`. */
    const char *name = id + strspn(id, "/");
    return g_hash_table_contains(reader->model->types, name) ? name : NULL;
}
