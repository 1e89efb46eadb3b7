/* The frame of a CUnit test program. Programs run from the project's root. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H
#include <CUnit/CUnit.h>
#include <glib.h>
#include <stdbool.h>

/* Asserts `condition`, with a printf-style description that names the failing row or seed. Yields it. */
#define EXPECT(condition, ...) suite_expect((condition), __FILE__, __LINE__, __VA_ARGS__)
bool suite_expect(bool holds, const char *file, unsigned line, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* How many random cases to try: `usual`, times the environment's FCVA_TEST_SCALE. */
unsigned suite_rounds(unsigned usual);

/* SUITE(TEST(first), TEST(second)) defines main. */
#define TEST(function) ((CU_TestInfo){#function, function})
#define SUITE(...)                                                                                           \
    int main(void)                                                                                           \
    {                                                                                                        \
        const CU_TestInfo tests[] = {__VA_ARGS__};                                                           \
        return suite_run(__FILE__, tests, G_N_ELEMENTS(tests));                                              \
    }
int suite_run(const char *name, const CU_TestInfo *tests, size_t count);
#endif
