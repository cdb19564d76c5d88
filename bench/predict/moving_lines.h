/* Finds the cache lines that move most, and false sharing, for each contender at the plan's first
 * setting with the most threads. It repeats one trial of each to record them. */
#pragma once
#include "analysis/traffic_findings.h"
#include "sweep/run.h"

/* A run of real trials has no findings. */
bool find_moving_lines(const struct run *run, struct plan plan, struct traffic_findings *findings,
                       struct error *error);
