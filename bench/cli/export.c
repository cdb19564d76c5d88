/* `lockbench export` writes a lock or a barrier as one header, and says how to use it. */
#include "export/export.h"
#include "cli/files.h"
#include "cli/request.h"
#include "export/prefix.h"
#include "output/document.h"
#include "system/files.h"
#include "system/warning.h"
#include "verify/check/lock_check.h"

#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 4096 };

static bool given_one_contender(const struct invocation *invocation, struct export_request *request,
                                struct error *error) {
    const char *spelling = invocation->operands.at[0];
    struct contenders contenders = {0};
    if (!given_cflags(invocation, &request->cflags, error) ||
        !contenders_parse(&contenders, spelling, NULL, request->cflags, error) ||
        !check_cflags_used(invocation, contenders, error))
        return false;
    request->contender = contenders.at;
    if (contenders.count == 1) return true;
    return fail(error, "export takes one lock with one value for each parameter, and '%s' is %zu",
                spelling, contenders.count);
}

static const char *default_prefix(const struct contender *contender) {
    char *prefix = text("my_%.61s", contender->entry->lock.name);
    for (char *at = prefix; (at = strpbrk(at, ".+-"));) *at = '_';
    return prefix;
}

/* A plug-in that was only ever timed may not stand two locks at once, or many threads. */
static bool check_plugin(const struct export_request *request, struct error *error) {
    const struct lock_entry *entry = request->contender->entry;
    struct check_options options = {.cflags = request->cflags};
    struct sanitizer sanitizer = {0};
    struct check_result result;
    if (!entry->library) return true;
    bool ran = cpus_usable(&options.cpus, error) &&
               lock_check(request->contender, &options, &sanitizer, &result, error);
    sanitizer_close(&sanitizer);
    if (!ran) return fail_in(error, "cannot check %s", entry->name);
    if (result.verdict == CHECK_FAILED)
        return fail(error, "%s cannot be exported: it fails check: %s", entry->name, result.reason);
    if (result.verdict != CHECK_PASSED)
        warn_user("check could not judge %s: %s", entry->name, result.reason);
    return true;
}

static void print_summary(const struct export_request *request, const struct export *export,
                          const char *path) {
    struct document document = {0};
    const char *prefix = request->prefix;
    document_add(&document, PARAGRAPH,
                 text("Wrote %s to %s. It has struct %s, with %s%s.", request->contender->spelling,
                      path, prefix, prefix, words_join(export->calls, text(", %s", prefix))));
    document_add(&document, PARAGRAPH, words_join(export->rules, " "));
    write_terminal(&document, stdout);
}

bool export_command(struct invocation *invocation, struct error *error) {
    const char *path = invocation->given[O_OUTPUT];
    struct export_request request = {.prefix = invocation->given[O_PREFIX]};
    struct export export;
    double threads = 0;
    if (goes_to_file(invocation) && !invocation->given[O_FORCE] && access(path, F_OK) == 0)
        return fail(error, "%s exists; --force replaces it", path);
    if (!option_number(invocation, GENERAL_OPTIONS + (int)C_THREADS,
                       (struct range){UNIT_COUNT, 1, MOST_THREADS}, &threads, error) ||
        !given_one_contender(invocation, &request, error))
        return false;
    request.threads = (unsigned)threads;
    if (!request.prefix) request.prefix = default_prefix(request.contender);
    if (!prefix_check(request.prefix, error) || !export_lock(&request, &export, error) ||
        !check_plugin(&request, error))
        return false;
    if (!export.is_tried_as_cpp)
        warn_user("the header was not tried as C++, since there is no compiler for that; set CXX");
    if (!goes_to_file(invocation)) {
        fputs(export.header, stdout);
        return true;
    }
    if (!file_write(path, export.header, strlen(export.header), error)) return false;
    print_summary(&request, &export, path);
    return true;
}
