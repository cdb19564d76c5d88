/* A plug-in goes into its header whole, and as it was compiled. */
#include "export/export.h"
#include "contenders/compiler.h"
#include "export/constants.h"
#include "system/child.h"
#include "unit.h"

/* Its set-up fails unless the parameter and the macro are these, and the export runs that. */
static void a_plugin_of_several_files_keeps_its_flags_and_licences(void **state) {
    const char *folder = "tests/fixtures/export/foreign";
    struct export_request request = {.prefix = "it"};
    struct contenders contenders = {0};
    struct export export = {""};
    struct error error = {0};
    children_init();
    bool ok = split_flags(text("-I%s/include %s/waiting.c -DPATIENCE=3", folder, folder),
                          &request.cflags, &error) &&
              contenders_add(&contenders, text("%s/foreign.c:spins=7", folder), NULL,
                             request.cflags, &error);
    request.contender = contenders.at;
    ok = ok && export_lock(&request, &export, &error);
    assert_string_equal(ok ? "" : error.text, "");
    assert_contains(export.header, "Copyright the authors of the queue");
    assert_contains(export.header, "Copyright the authors of the waiting");
    assert_contains(export.header, "SPDX-License-Identifier: MIT");
    assert_contains(export.header, "#define it_PATIENCE_ 3");
    assert_contains(export.header, "it_assert_(");
    assert_null(strstr(export.header, "DEBUG"));
}

static bool becomes_constant(const char *set_up, const char *elsewhere) {
    static const struct lb_param params[] = {{"first"}, {"second"}, {0}};
    struct lock_entry entry = {.lock = {.params = params}};
    struct contender contender = {&entry, .params = {5, -6}};
    const char *source = text("static int other, spin;\n"
                              "static int init(void *lock, const struct lb_context *c) { %s }\n"
                              "static void use(void) { %s }\n#define LB_INIT init\n",
                              set_up, elsewhere);
    return strstr(with_constant_parameters(source, &contender), "const int spin = (-6L);");
}

static void only_what_every_set_up_assigns_becomes_a_constant(void **state) {
    assert_true(becomes_constant("spin = c->params[1]; return 0;", "other = spin & 1;"));
    assert_true(becomes_constant("if (other) return ENOTSUP; spin = c->params[1];", ""));
    assert_false(becomes_constant("if (other) return 0; spin = c->params[1];", ""));
    assert_false(becomes_constant("if (other) spin = c->params[1];", ""));
    assert_false(becomes_constant("if (other) { f(); spin = c->params[1]; }", ""));
    assert_false(becomes_constant("if (other) f(); else spin = c->params[1];", ""));
    assert_false(becomes_constant("spin = c->params[1];", "spin++;"));
    assert_false(becomes_constant("spin = c->params[1];", "adapt(&spin);"));
}

SUITE(cmocka_unit_test(a_plugin_of_several_files_keeps_its_flags_and_licences),
      cmocka_unit_test(only_what_every_set_up_assigns_becomes_a_constant));
