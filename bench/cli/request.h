/* Turns the flags of a sweep into a request, which says what is to be swept. */
#pragma once
#include "cli/options.h"
#include "sweep/plan.h"

/* Fills in all but the contenders. A gate has smaller defaults: no more threads than CPUs, and the
 * first value of each list. */
bool request_parse(const struct invocation *invocation, struct cpu_list cpus,
                   struct request *request, struct error *error);
/* Loads what --profile and --site name. It leaves NULL when they are absent. */
bool given_profile(const struct invocation *invocation, const struct lock_profile **profile,
                   struct error *error);

/* Without --workload, this is the one that the contenders imply, or else `mutex`. */
bool given_workload(const struct invocation *invocation, const struct workload **workload,
                    struct error *error);
bool given_cflags(const struct invocation *invocation, struct words *cflags, struct error *error);
bool check_cflags_used(const struct invocation *invocation, struct contenders contenders,
                       struct error *error);
/* Reads --metric and --threshold, or their defaults. */
bool given_rule(const struct invocation *invocation, enum column *metric, double *threshold,
                struct error *error);
/* Reads the contenders of --locks, or else those of `otherwise`. */
bool given_contenders(const struct invocation *invocation, const char *otherwise,
                      struct contenders *contenders, struct error *error);
