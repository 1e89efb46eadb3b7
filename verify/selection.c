#include "verify/selection.h"

#include <string.h>

/* The name of a family covers its members, `Polite(0)` and `lock[2]`. */
static bool covers(const char *wanted, const char *name)
{
    return g_str_has_prefix(name, wanted) && strchr("([", name[strlen(wanted)]) != NULL;
}

static const char *owner_of(const struct verifier *verifier, const struct claim *claim)
{
    return claim->owner == OWNER_COMPONENT ? verifier->system->components[claim->owner_index].name : NULL;
}

static bool is_asked_alone(const struct verifier *verifier, const struct claim *claim)
{
    return claim->owner == OWNER_COMPONENT && covers(verifier->options->only, owner_of(verifier, claim));
}

static void refuse(const struct verifier *verifier, const GPtrArray *claims)
{
    const char *wanted = verifier->options->only;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < claims->len; i++) {
        const struct claim *claim = claims->pdata[i];
        g_ptr_array_add(names, (char *)claim->name);
        if (claim->role == CLAIM_GUARANTEE)
            g_ptr_array_add(names, (char *)owner_of(verifier, claim));
    }
    const char *near = diagnostics_near_name(wanted, (const char *const *)names->pdata, names->len);
    struct diagnostic *error =
        diagnostics_error(verifier->diagnostics, NO_SPAN,
                          "--only: '%s' is no claim to check, and no component with a guarantee", wanted);
    if (near != NULL && !g_str_equal(near, wanted))
        diagnostic_hint(error, "did you mean '%s'?", near);
}

static bool is_about_environment(const struct claim *claim)
{
    return claim->role == CLAIM_ASSUME && claim->owner == OWNER_SYSTEM;
}

bool selection_apply(struct verifier *verifier, GPtrArray *claims)
{
    const char *wanted = verifier->options->only;
    /* The components whose assumptions are needed. */
    g_autofree bool *is_guarantor = g_new0(bool, verifier->architecture->component_count);
    bool names_claim = false;
    for (guint i = 0; i < claims->len; i++) {
        const struct claim *claim = claims->pdata[i];
        bool is_named = covers(wanted, claim->name) && !is_about_environment(claim);
        names_claim |= is_named;
        if (claim->role == CLAIM_GUARANTEE) {
            is_guarantor[claim->owner_index] |= is_named;
            verifier->is_alone |= is_asked_alone(verifier, claim);
        }
    }
    verifier->is_alone &= !names_claim;
    if (!names_claim && !verifier->is_alone) {
        refuse(verifier, claims);
        return false;
    }
    for (guint i = claims->len; i-- > 0;) {
        const struct claim *claim = claims->pdata[i];
        bool is_premise =
            claim->role == CLAIM_ASSUME && (claim->owner == OWNER_SYSTEM || is_guarantor[claim->owner_index]);
        if (!(verifier->is_alone ? is_asked_alone(verifier, claim)
                                 : is_premise || covers(wanted, claim->name)))
            g_ptr_array_remove_index(claims, i);
    }
    return true;
}
