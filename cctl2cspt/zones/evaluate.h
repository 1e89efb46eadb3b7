/* The sets of positions at which formulas hold, as in symbolic model checking of real-time systems
 * (Henzinger, Nicollin, Sifakis and Yovine, Information and Computation 111(2), 1994). The spare clock
 * measures bounds. */
#ifndef CCTL2CSPT_ZONES_EVALUATE_H
#define CCTL2CSPT_ZONES_EVALUATE_H
#include "cctl2cspt/formula/stages.h"
#include "refine/zones/sets.h"

struct zone_evaluator {
    struct zone_space *space; /* of cctl2cspt/zones/positions.h */
    GHashTable *known;        /* from a closed formula to where it holds */
    zone_set variables[FORMULA_MAXIMUM_DEPTH];
};

zone_set zone_evaluate(struct zone_evaluator *evaluator, const struct formula *formula, bool value);
/* The set, with each event's position standing for the state after it. */
zone_set zone_evaluate_settled(struct zone_evaluator *evaluator, zone_set set);
/* Where a run starts that stays in `hold` while time passes for ever. */
zone_set zone_evaluate_lasting(struct zone_evaluator *evaluator, zone_set hold);

/* The paths of one stage of a temporal operator, for a spare clock that starts at 0. For A, they are those
 * that refute it. A run that stays in `hold` for ever is not among them. */
struct zone_stage {
    struct stage stage;
    struct zone_paths paths;
};
struct zone_stage zone_evaluate_stage(struct zone_evaluator *evaluator, const struct formula *formula,
                                      size_t index);
/* The same for <e> and [e]: the paths to where the step on e can be taken. */
struct zone_paths zone_evaluate_modality(struct zone_evaluator *evaluator, const struct formula *formula);
#endif
