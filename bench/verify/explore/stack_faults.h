/* Finds a thread's access to another's stack that nothing orders before the return of that frame,
 * and the same for thread-local variables and their thread's end. Either ends the execution. */
#pragma once
#include "verify/explore/execution.h"

void stack_forget_thread(unsigned thread);
/* Call each time that the thread has stopped. `has_left_code` says that a call of the lock has
 * returned since the last time. */
void stack_note_depth(unsigned thread, bool has_left_code);
void stack_check_access(struct access access);
/* A hash of what those two depend on. Call it after past_begin. */
uint64_t stack_digest(void);
