/* Refuses what cannot be exported, and takes the rest through each step from source to header. */
#include "export/export.h"

#include "analysis/adoption.h"
#include "export/constants.h"
#include "export/conversions.h"
#include "export/header.h"
#include "export/manual.h"
#include "export/members.h"
#include "export/source.h"
#include "export/spellings.h"
#include "export/trial.h"
#include "export/wandering.h"
#include "system/c_tokens.h"
#include "system/files.h"

static bool check_exportable(const struct lock_entry *entry, struct error *error) {
    if (lock_entry_is_floor(entry)) return fail(error, "it is no lock");
    if (!entry->source) return fail(error, "a shared library has no source; name its .c file");
    struct library_type library =
        library_type_of(entry->library ? "" : embedded_text(entry->source));
    if (library.type)
        return fail(error, "its code is a library's; use %s, from the package %s", library.type,
                    library.package);
    if (is_cpp_path(entry->source))
        return fail(error, "it is written in C++, and a header must compile as C too");
    if (entry->lock.hazard && *entry->lock.hazard)
        return fail(error, "it declares a hazard: %s", entry->lock.hazard);
    if (entry->lock.run_threads)
        return fail(error, "it works only among threads that it starts itself");
    return true;
}

/* These can change what the code means or links with, and a header cannot carry them. */
static struct words flags_for_program(struct words cflags) {
    struct words flags = {0};
    for (size_t i = 0; i < cflags.count; i++) {
        const char *flag = cflags.at[i];
        if (is_one_of(flag, "-l -L -isystem") && i + 1 < cflags.count)
            flag = text("%s%s", flag, cflags.at[++i]);
        if (text_starts_with(flag, "-l") || text_starts_with(flag, "-L") ||
            text_starts_with(flag, "-m") || text_starts_with(flag, "-f") ||
            text_starts_with(flag, "-isystem") || text_starts_with(flag, "-Wl,"))
            words_add(&flags, flag);
    }
    return flags;
}

static bool make_draft(const struct export_request *request, const struct build_dir *build_dir,
                       struct draft *draft, struct error *error) {
    const struct lock_entry *entry = request->contender->entry;
    const char *measured = NULL;
    struct words members = {0};
    *draft = (struct draft){request->contender, .flags = flags_for_program(request->cflags)};
    if (!source_gather(build_dir, entry, &measured, &draft->opening, error) ||
        !members_to_macros(&entry->lock, &measured, &members, error))
        return false;
    const char *source = with_constant_parameters(measured, request->contender);
    draft->source = with_explicit_conversions(with_common_spellings(source));
    return shape_of(entry, measured, source, request->threads, &draft->shape, error) &&
           check_nodes_stay_valid(request->contender, &draft->shape, error) &&
           draft_add_interface(draft, build_dir, members, error);
}

/* A source may use more of the C library than strict C11 shows. */
static bool try_as_c(const struct build_dir *build_dir, struct draft *draft, const char *prefix,
                     struct error *error) {
    if (trial_as_c(build_dir, draft, prefix, error)) return true;
    if (error->kind == ERROR_LOCK_FAILED) return false;
    draft->needs_gnu_source = true;
    return trial_as_c(build_dir, draft, prefix, error);
}

static bool export_in(const struct export_request *request, const struct build_dir *build_dir,
                      struct export *export, struct error *error) {
    const char *prefix = request->prefix;
    struct draft draft;
    bool has_cpp_compiler = build_dir_compiler(build_dir, "trial.cpp") != NULL;
    if (!make_draft(request, build_dir, &draft, error) ||
        !try_as_c(build_dir, &draft, prefix, error) ||
        (has_cpp_compiler && !trial_as_cpp(build_dir, &draft, prefix, error)))
        return false;
    *export = (struct export){draft_header(&draft, prefix), draft_calls(&draft),
                              manual_rules(&draft, prefix), has_cpp_compiler};
    return true;
}

bool export_lock(const struct export_request *request, struct export *export, struct error *error) {
    const struct lock_entry *entry = request->contender->entry;
    struct build_dir build_dir;
    bool ok = check_exportable(entry, error) && build_dir_open(&build_dir, request->cflags, error);
    if (ok) {
        ok = export_in(request, &build_dir, export, error);
        build_dir_close(&build_dir);
    }
    return ok || fail_in(error, "%s cannot be exported", entry->name);
}
