/* Reads any bytes as XMI and instantiates the model. */
#include "umlrt-import/model/system.h"
#include "umlrt-import/xmi/xmi.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL);
    struct diagnostics *diagnostics = diagnostics_new();
    struct xmi_counts counts;
    struct uml_model *model =
        xmi_read_source(source_from_bytes("fuzz.uml", (const char *)data, size), &counts, diagnostics);
    const struct uml_system *system = model != NULL ? uml_instantiate(model, NULL, diagnostics) : NULL;
    g_assert((system == NULL) == (diagnostics_error_count(diagnostics) > 0));
    uml_model_free(model);
    diagnostics_free(diagnostics);
    return 0;
}
