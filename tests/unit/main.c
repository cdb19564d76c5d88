/* Runs every suite of unit tests, or the tests whose names match a pattern such as '*race*'. */
#include "system/memory.h"
#include "unit.h"

#include <locale.h>
#include <stdlib.h>

enum { MAX_TESTS = 1024 };
static struct CMUnitTest all[MAX_TESTS];
static size_t count;

void suite_register(const struct CMUnitTest *tests, size_t more) {
    if (count + more > MAX_TESTS) abort();
    for (size_t i = 0; i < more; i++) all[count++] = tests[i];
}

void check_near(double value, double expected, double tolerance, const char *file, int line) {
    if (value == expected || fabs(value - expected) <= tolerance) return;
    print_error("%.12g is not within %g of %.12g\n", value, tolerance, expected);
    _fail(file, line);
}

void check_contains(const char *string, const char *part, const char *file, int line) {
    if (string && strstr(string, part)) return;
    print_error("'%s' does not contain '%s'\n", string ? string : "NULL", part);
    _fail(file, line);
}

int main(int argc, char **argv) {
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    setlocale(LC_CTYPE, "C.UTF-8");
    int failures = _cmocka_run_group_tests("unit", all, count, NULL, NULL);
    pool_free_all();
    return failures != 0;
}
