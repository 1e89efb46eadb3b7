#include "tests/support/suite.h"

#include <CUnit/Basic.h>
#include <stdlib.h>

#include "cspt/base/thread.h"

bool suite_expect(bool holds, const char *file, unsigned line, const char *format, ...)
{
    g_autofree char *description = NULL;
    if (!holds) {
        va_list arguments;
        va_start(arguments, format);
        description = g_strdup_vprintf(format, arguments);
        va_end(arguments);
    }
    CU_assertImplementation(holds, line, holds ? "" : description, file, "", CU_FALSE);
    return holds;
}

unsigned suite_rounds(unsigned usual)
{
    const char *scale = g_getenv("FCVA_TEST_SCALE");
    return scale == NULL ? usual : usual * (unsigned)strtoul(scale, NULL, 10);
}

static void run_registered(void *unused)
{
    (void)unused;
    CU_basic_run_tests();
}

int suite_run(const char *name, const CU_TestInfo *tests, size_t count)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_pSuite suite = CU_add_suite(name, NULL, NULL);
    for (size_t i = 0; i < count; i++)
        CU_add_test(suite, tests[i].pName, tests[i].pTestFunc);
    /* On the same size of stack as the program has. */
    thread_join(thread_start(run_registered, NULL));
    bool passed = CU_get_number_of_tests_run() == count && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
