#include "suites.h"

#include <stdlib.h>

int main(void)
{
    Suite *suite = suite_create("core");
    TCase *cases[] = {parser_tests(), lease_tests(), protocol_tests()};
    for (size_t i = 0; i < 3; i++) {
        tcase_set_timeout(cases[i], 60);
        suite_add_tcase(suite, cases[i]);
    }
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
