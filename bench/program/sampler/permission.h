/* Linux shows a thread's system call only to those who may trace it. */
#pragma once
#include "system/error.h"

#include <sys/types.h>

/* Fails, and says what would help, unless the process exists and we may sample it. */
bool check_may_sample(pid_t process, struct error *error);

/* Whether a call has just failed for want of permission, and a sentence about that. */
bool errno_is_refusal(void);
const char *refusal_to_sample(pid_t process);

/* `scope` is the setting kernel.yama.ptrace_scope, or 0 without Yama. */
const char *what_would_allow_sampling(long scope, bool is_our_own);
