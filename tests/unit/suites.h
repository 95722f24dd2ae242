#ifndef UNIT_SUITES_H
#define UNIT_SUITES_H

#include <check.h>

TCase *parser_tests(void);
TCase *lease_tests(void);
TCase *protocol_tests(void);

#endif
