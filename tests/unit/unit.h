/* Each file of unit tests ends in SUITE(cmocka_unit_test(a), ...). They run from the project's
 * root. */
#pragma once
// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on
#undef fail /* cmocka's; ours is in system/error.h */

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

void suite_register(const struct CMUnitTest *tests, size_t count);
#define SUITE(...)                                                                                 \
    __attribute__((constructor)) static void register_suite(void) {                                \
        static const struct CMUnitTest tests[] = {__VA_ARGS__};                                    \
        suite_register(tests, sizeof tests / sizeof *tests);                                       \
    }                                                                                              \
    struct CMUnitTest

/* A long test runs at its full size only in CI. */
static inline bool in_ci(void) {
    const char *value = getenv("CI");
    return value && *value;
}

void check_near(double value, double expected, double tolerance, const char *file, int line);
void check_contains(const char *string, const char *part, const char *file, int line);
#define assert_near(...) check_near(__VA_ARGS__, __FILE__, __LINE__)
#define assert_contains(...) check_contains(__VA_ARGS__, __FILE__, __LINE__)
