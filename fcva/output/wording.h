/* The words for results that the terminal and the reports share. Free every returned text with g_free. */
#ifndef FCVA_OUTPUT_WORDING_H
#define FCVA_OUTPUT_WORDING_H
#include "fcva/output/fields.h"

/* "1,636,546" */
char *wording_number(uint64_t number);
/* "1 state", "41 states" */
char *wording_count(uint64_t count, const char *noun);
/* A string as it is, and any other value as JSON writes it. */
char *wording_key(const json_t *value);
/* "file:line:column", or "". */
char *wording_place(const json_t *place);

enum standing {
    STANDING_PASS,
    STANDING_FAIL,
    STANDING_UNKNOWN,
    STANDING_ASSUMED,
    STANDING_VALUE,
    STANDING_COUNT
};
/* Whether it is about a component alone, and says nothing of the system. It then stands as `local` does. */
bool result_is_alone(const json_t *result);
enum standing result_standing(const json_t *result);
/* "pass", "fail", "unknown", "assumed" or "value". Not to be freed. */
const char *standing_name(enum standing standing);
/* A side condition holds, is broken, or is undecided. */
enum standing condition_standing(const json_t *condition);
/* "holds", "broken" or "unknown". Not to be freed. */
const char *wording_condition(enum standing standing);
/* The system satisfies the guarantee, or may do, but its component alone does not. */
bool result_fails_only_alone(const json_t *result);

struct tally {
    size_t count[STANDING_COUNT], failing_alone, vacuous; /* the last counts passes only */
};
struct tally tally_results(const json_t *answer);
/* Something passed, and nothing failed or is unknown. */
bool tally_all_passed(struct tally tally);
/* "7 passed, 1 failed" */
char *wording_tally(struct tally tally);
/* The ID that a requirement's text begins with, such as "REQ-12", or "". */
char *wording_identifier(const json_t *result);
/* The name of a report's model file. Not to be freed. */
const char *wording_model_name(const json_t *report);
/* A query's answer, in the modeller's units. */
char *wording_value(const json_t *result);

/* Of a traceability matrix: "12 listed requirements: 9 covered, 3 uncovered". */
char *wording_coverage(const json_t *matrix);
enum standing coverage_standing(const json_t *row);

/* What a step of a run is, without who did it. */
char *wording_step(const json_t *step);
/* Bookkeeping, which a timeline leaves out unless it is asked for everything. */
bool step_is_quiet(const json_t *step);
/* Of size_t: the indices of the abstractions that a run passes through, each once. */
GArray *run_abstractions(const json_t *run);
/* The sentences that say how a run ends and what it shows. */
json_t *wording_ending(const json_t *run);
#endif
