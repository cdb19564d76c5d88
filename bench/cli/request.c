/* Reads the settings, contenders and profile from the options, and fills in their defaults. */
#include "cli/request.h"

#include "analysis/comparison.h"
#include "cli/lists.h"
#include "contenders/compiler.h"
#include "program/profile_replay.h"
#include "record/roles.h"
#include "stats/sample.h"
#include "sweep/conditions.h"
#include "system/memory.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* `choose` has conditions for only some workloads, and takes the others' contenders as locks. */
bool given_workload(const struct invocation *invocation, const struct workload **workload,
                    struct error *error) {
    const char *name = invocation->given[O_WORKLOAD], *list = invocation->given[O_LOCKS];
    if (!workload_find(name ? name : "mutex", workload, error)) return false;
    if (name || !(option_info(O_WORKLOAD).commands & 1U << invocation->command)) return true;
    struct words cflags, spellings = list ? words_split(list, ',') : invocation->operands;
    const struct workload *implied = *workload;
    /* BASE may not compile with NEW's flags. */
    if (invocation->given[O_BASE_CFLAGS] && spellings.count == 2)
        spellings = (struct words){spellings.at + 1, 1};
    if (!given_cflags(invocation, &cflags, error) ||
        !contenders_imply_workload(spellings, cflags, &implied, error))
        return false;
    bool needs_conditions = invocation->command == CHOOSE || invocation->given[O_CONDITIONS];
    if (!needs_conditions || workload_has_conditions(implied)) *workload = implied;
    return true;
}

bool given_cflags(const struct invocation *invocation, struct words *cflags, struct error *error) {
    const char *given = invocation->given[O_CFLAGS];
    *cflags = (struct words){0};
    if (given && !split_flags(given, cflags, error)) return fail_in(error, "--cflags");
    return true;
}

bool given_contenders(const struct invocation *invocation, const char *otherwise,
                      struct contenders *contenders, struct error *error) {
    const char *list = invocation->given[O_LOCKS];
    const struct workload *workload = NULL;
    struct words cflags;
    *contenders = (struct contenders){0};
    bool takes_any_kind = (invocation->command == CHECK || invocation->command == EXPLORE) &&
                          !invocation->given[O_WORKLOAD];
    return (takes_any_kind || given_workload(invocation, &workload, error)) &&
           given_cflags(invocation, &cflags, error) &&
           contenders_parse(contenders, list ? list : otherwise, workload, cflags, error) &&
           check_cflags_used(invocation, *contenders, error);
}

bool check_cflags_used(const struct invocation *invocation, struct contenders contenders,
                       struct error *error) {
    const char *cflags = invocation->given[O_CFLAGS];
    for (size_t i = 0; i < contenders.count; i++) {
        const struct lock_entry *entry = contenders.at[i].entry;
        if (is_source_path(entry->name)) return true;
        /* These commands compile the source of a built-in lock too. */
        if (entry->source && invocation->command == EXPLORE && !lock_entry_is_floor(entry))
            return true;
    }
    if (!cflags || !*cflags) return true;
    return fail(error, "--cflags applies to plug-ins given as source, and there is none");
}

bool given_rule(const struct invocation *invocation, enum column *metric, double *threshold,
                struct error *error) {
    const char *name = invocation->given[O_METRIC];
    *threshold = 0.05;
    return metric_named(name ? name : columns[C_OPS_PER_S].name, metric, error) &&
           option_number(invocation, O_THRESHOLD, columns[C_GATE_THRESHOLD].range, threshold,
                         error);
}

static bool parse_words(enum column column, const char *spelling, struct values *values,
                        struct error *error) {
    const char *const *choices = columns[column].choices;
    struct words items = words_split(spelling, ','), distinct = {0};
    for (size_t i = 0; i < items.count; i++) {
        const char *word = text_lower(text("%s", items.at[i]));
        if (choices && !words_have(words_of(choices), word))
            return fail(error, "'%s' is not one of %s", items.at[i],
                        words_join(words_of(choices), ", "));
        words_add_once(&distinct, word);
    }
    for (size_t i = 0; i < distinct.count; i++)
        values_add(values, (union value){.text = distinct.at[i]});
    return true;
}

/* Roles and lists of CPUs have commas of their own, so they cannot be swept. */
static bool setting_parse(enum column column, const char *spelling, unsigned cpus,
                          struct values *values, struct error *error) {
    *values = (struct values){0};
    if (!column_is_text(column))
        return parse_list(spelling, columns[column].range, columns[column].per_cpu ? cpus : 0,
                          values, error);
    if (column == C_PLACEMENT && isdigit((unsigned char)*spelling))
        spelling = text("cpus:%s", spelling);
    if (!columns[column].has_commas && strncmp(spelling, "cpus:", strlen("cpus:")) != 0)
        return parse_words(column, spelling, values, error);
    values_add(values, (union value){.text = text_trimmed(text("%s", spelling))});
    return true;
}

/* The default thread counts are the powers of two and the CPU count. With roles, they are those
 * that the roles can fill, starting with the smallest count that they can. */
static bool default_threads(const struct invocation *invocation, unsigned least, unsigned cpus,
                            struct values *values, struct error *error) {
    unsigned most = invocation->command == GATE ? cpus : 2 * cpus;
    struct roles roles;
    if (!roles_parse(given_setting(invocation, C_ROLES), &roles, error))
        return fail_in(error, "--roles");
    *values = (struct values){0};
    for (unsigned threads = least; threads <= MAX_THREADS && (threads <= most || !values->count);
         threads++) {
        struct roles dealt = roles;
        bool is_usual = (threads & (threads - 1)) == 0 || threads == cpus || threads == most;
        if (roles.count && !roles_deal(&dealt, threads)) continue;
        if (is_usual || values->count == 0) values_add(values, (union value){threads});
    }
    if (values->count > 0) return true;
    return fail(error, "--roles: more threads than the limit, %d", MAX_THREADS);
}

/* Says whether every role has a value of its own, so that the cell's is never used. */
static bool is_overridden(const struct invocation *invocation, enum column column) {
    struct roles roles;
    struct error reported_by_plan;
    if (!roles_parse(given_setting(invocation, C_ROLES), &roles, &reported_by_plan)) return false;
    for (unsigned i = 0; i < roles.count; i++)
        if (isnan(role_setting(&roles.at[i], column))) return false;
    return roles.count > 0;
}

static bool are_all_percentages(const char *list) {
    struct words items = words_split(list, ',');
    for (size_t i = 0; i < items.count; i++)
        if (!strchr(items.at[i], '%')) return false;
    return true;
}

static const char *workloads_with(enum column column) {
    struct words all = workload_names(), having = {0};
    for (size_t i = 0; i < all.count; i++) {
        const struct workload *workload = NULL;
        struct error listed;
        if (workload_find(all.at[i], &workload, &listed) && workload_setting(workload, column))
            words_add(&having, all.at[i]);
    }
    return words_join(having, " or ");
}

static bool parse_setting(const struct invocation *invocation, enum column column,
                          struct request *request, struct error *error) {

    const struct workload_setting *setting = workload_setting(request->workload, column);
    const char *given = given_setting(invocation, column), *spelling = given;
    struct values *values = &request->settings[column];
    unsigned cpus = (unsigned)request->cpus.count;
    request->given[column] = given;
    if (given && !setting && !columns[column].every_workload)
        return fail(error, "--%s does not apply to the %s workload; it needs --workload=%s",
                    columns[column].flag, request->workload->name, workloads_with(column));
    if (!given && column == C_THREADS)
        return default_threads(invocation, request->workload->needs_two_to_wait ? 2 : 1, cpus,
                               values, error);
    if (!given && setting) spelling = setting->initial;
    if (!given && columns[column].every_workload) spelling = columns[column].neutral;
    if (!spelling) return true;
    if (is_overridden(invocation, column)) {
        if (given)
            return fail(error, "--%s does nothing, since every role has its own",
                        columns[column].flag);
        spelling = "0";
    }
    enum column receiver = column;
    if (columns[column].as_share != NO_COLUMN && strchr(spelling, '%')) {
        if (!are_all_percentages(spelling))
            return fail(error, "--%s=%.80s: give all values with a percent sign, or none",
                        columns[column].flag, spelling);
        receiver = columns[column].as_share;
        values = &request->settings[receiver];
    }
    if (!setting_parse(receiver, spelling, cpus, values, error))
        return fail_in(error, "--%s=%.80s", columns[column].flag, spelling);
    if (!given && invocation->command == GATE) values->count = 1;
    return true;
}

bool given_profile(const struct invocation *invocation, const struct lock_profile **profile,
                   struct error *error) {
    const char *path = invocation->given[O_PROFILE];
    *profile = NULL;
    if (!path && invocation->given[O_SITE])
        return fail(error, "--site does nothing without --profile");
    if (!path) return true;
    struct lock_profile *loaded = pool_alloc(1, sizeof *loaded);
    *profile = loaded;
    return lock_profile_load(path, invocation->given[O_SITE], loaded, error);
}

/* A setting that is given as well wins, so that a length can be scaled and keep its shape. */
static void take_from_profile(const struct invocation *invocation, struct request *request,
                              enum column column, union value value) {
    if (given_setting(invocation, column)) return;
    if (!column_is_text(column))
        value.number =
            fmax(columns[column].range.min, fmin(value.number, columns[column].range.max));
    request->settings[column] = (struct values){0};
    values_add(&request->settings[column], value);
}

static bool apply_profile(const struct invocation *invocation, struct request *request,
                          struct error *error) {
    enum { MOST_LOCKS = 1024 }; /* With more, a few threads hardly ever meet anyway. */
    if (!given_profile(invocation, &request->profile, error)) return false;
    const struct lock_profile *profile = request->profile;
    if (!profile) return true;
    if (!workload_setting(request->workload, C_PROFILE_HASH))
        return fail(error, "--profile does not apply to the %s workload", request->workload->name);
    request->given[C_CS] = request->given[C_THINK] = true;
    take_from_profile(invocation, request, C_PROFILE_HASH, (union value){.text = profile->hash});
    take_from_profile(invocation, request, C_LENGTHS, (union value){.text = "profile"});
    take_from_profile(invocation, request, C_CS,
                      (union value){round(mean_of(profile->hold_ns, LENGTH_FACTORS))});
    take_from_profile(invocation, request, C_THINK,
                      (union value){round(mean_of(profile->gap_ns, LENGTH_FACTORS))});
    take_from_profile(invocation, request, C_READS,
                      (union value){round(1000 * profile->read_share) / 1000});
    take_from_profile(invocation, request, C_LOCK_COUNT,
                      (union value){fmin(MOST_LOCKS, round(profile->lock_count))});
    return true;
}

bool request_parse(const struct invocation *invocation, struct cpu_list cpus,
                   struct request *request, struct error *error) {
    *request = (struct request){
        .cpus = cpus, .window_ns = NAN, .least_window_ns = 50e6, .times_waits = true};
    if (!given_workload(invocation, &request->workload, error)) return false;
    for (enum column column = 0; column < FILE_COLUMNS; column++) {
        if (!columns[column].flag) continue;
        if (!parse_setting(invocation, column, request, error)) return false;
        enum column needed = columns[column].needs;
        if (needed != NO_COLUMN && given_setting(invocation, column) &&
            !given_setting(invocation, needed))
            return fail(error, "--%s does nothing without --%s", columns[column].flag,
                        columns[needed].flag);
    }
    return apply_profile(invocation, request, error) &&
           option_number(invocation, O_DURATION, columns[C_WINDOW].range, &request->window_ns,
                         error);
}
