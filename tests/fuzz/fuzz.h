/* What the libFuzzer targets share. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

__attribute__((noreturn)) void broken(const char *invariant, const char *file, int line);

#define REQUIRE(invariant) ((invariant) ? (void)0 : broken(#invariant, __FILE__, __LINE__))

/* The input up to its first NUL, in a block of just that size. The caller frees it. */
char *as_string(const uint8_t *data, size_t size);

/* These judge text with the C library's decoder, not with the one under test. */

/* Valid UTF-8 without control characters. */
bool is_one_line(const char *text);

/* What ZooKeeper's PathUtils.validatePath() accepts, but for the root. */
bool server_accepts(const char *path);

#endif
