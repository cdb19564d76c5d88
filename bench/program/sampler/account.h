/* Adds up what the sampler saw of all threads. */
#pragma once
#include "program/profile_waits.h"
#include "program/sampler/sampler.h"

struct sampled_account {
    /* These make up the threads' lifetimes. All but the first are blocked. */
    double runnable_ns, idle_ns, io_ns, timed_ns, lock_ns, unexplained_ns;

    /* A wait for a lock includes that for a CPU afterwards, as the program itself would find. */
    struct sampled_waits lock_waits;
    /* These may be for a lock or not, and are a part of what is unexplained. */
    struct sampled_waits unclear_waits;
    double unclear_ns;

    double running_ns, sleeps, preemptions;
    double explained_share; /* of the sleeps: those that were not in sampled locks or unexplained */
};

struct sampled_account account_of_sampler(const struct sampler_state *sampler);
