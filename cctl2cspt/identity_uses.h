/* Shows the analysis of identities every expression in a .cctl file. */
#ifndef CCTL2CSPT_IDENTITY_USES_H
#define CCTL2CSPT_IDENTITY_USES_H
#include "cctl2cspt/requirements.h"

struct identities;
struct script;

/* The requirements are known to bind to `script`. Their source must outlive the analysed program. */
void requirements_use_identities(const struct requirements *requirements, struct script *script,
                                 struct identities *identities);
#endif
