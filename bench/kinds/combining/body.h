/* What a thread does with a combining lock: it hands a section over, and waits until that has run.
 *
 * Invariant: each section runs once, alone, on any thread, before its call returns. It is ordered
 * after its call and after the sections before it, and the return is ordered after it. */
#pragma once
#include "kinds/lock/body.h"

/* Has the lock run a section for this use. The section calls `inside`, unless that is NULL, with
 * the number of the thread that asked. It may well be another thread that runs it. */
void combining_execute(struct use use, void (*inside)(unsigned caller));
/* The section of this one stays for a moment. */
void combining_take_turn(struct use use);
/* Each turn is on any of the scenario's instances. */
void combining_take_turns(unsigned thread);

void combining_reset(void);
const char *combining_name_item(size_t item);
