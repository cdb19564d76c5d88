/* Each lock is adopted in the way that suits it, from its row alone. */
#include "analysis/adoption.h"
#include "output/adoption.h"
#include "system/files.h"
#include "unit.h"

static struct row row_of(const char *contender) {
    struct row row = row_empty();
    row.at[C_LOCK].text = "it";
    row.at[C_CONTENDER].text = contender;
    return row;
}

static const char *advice_on(struct row row) {
    struct document document = {0};
    struct words texts = {0};
    add_adoption(&document, &row, "./lockbench");
    for (size_t i = 0; i < document.count; i++) words_add(&texts, document.at[i].text);
    return words_join(texts, "\n");
}

static void a_lock_with_source_is_exported_as_it_was_measured(void **state) {
    assert_contains(advice_on(row_of("mcs-park:hint=pause:spin=7")),
                    "\n./lockbench export mcs-park:hint=pause:spin=7 --prefix=my_lock "
                    "--output=my_lock.h");
    struct row plugin = row_of("my dir/mcs.c:spin=1");
    plugin.at[C_SOURCE_HASH].text = "fnv-0";
    plugin.at[C_COMPILER].text = "cc 12 -O2 -fno-plt -DFAST more.c";
    assert_contains(advice_on(plugin), "export 'my dir/mcs.c:spin=1' --cflags='-DFAST more.c' ");
    plugin.at[C_CONTENDER].text = "./mine.so";
    assert_int_equal(adoption_of(&plugin).way, ADOPT_AS_IT_IS);
}

static void a_library_lock_has_its_package_and_type(void **state) {
    assert_string_equal(advice_on(row_of("nsync")),
                        "To adopt it, use nsync_mu in <nsync_mu.h>, from the package libnsync-dev, "
                        "and link with -lnsync.");
    struct row row = row_of("pthread-rw-readers");
    json_t *json = adoption_json(&row);
    assert_string_equal(json_string_value(json_object_get(json, "package")), "libc6-dev");
    assert_contains(json_string_value(json_object_get(json, "type")), "pthread_rwlock_t");
    assert_true(json_is_null(json_object_get(json, "command")));
    json_decref(json);
    for (const struct embedded *file = embedded_files; file->path; file++)
        if (strstr(file->text, "\n * Needs: ")) assert_non_null(library_type_of(file->text).type);
}

static void only_our_own_mutex_is_said_to_be_tuned_here(void **state) {
    assert_contains(advice_on(row_of("lockbench-mutex")), "was tuned with this tool");
    assert_null(strstr(advice_on(row_of("futex-mutex")), "tuned"));
    assert_string_equal(advice_on(row_of("none")), "");
    assert_string_equal(advice_on(row_of("of-a-later-version")), "");
}

SUITE(cmocka_unit_test(a_lock_with_source_is_exported_as_it_was_measured),
      cmocka_unit_test(a_library_lock_has_its_package_and_type),
      cmocka_unit_test(only_our_own_mutex_is_said_to_be_tuned_here));
