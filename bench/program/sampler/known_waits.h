/* Recognises the waits of glibc and of some runtimes by their innermost functions. */
#pragma once
#include "program/profile_waits.h"
#include "program/sampler/queues.h"

/* Whether the functions show that the thread waited for a lock or at a barrier, whoever woke it. */
bool stay_is_in_lock(const struct stay *stay);
struct sampled_wait stay_as_wait(const struct stay *stay, double wait_ns);
