/* Finds where the model's ban on load buffering hides an execution that C++20 allows.
 *
 * A read may lead to another thread's write of the same location, through later writes and their
 * readers. The model never lets it read that write. Arm may, unless the location's own coherence
 * forbids it, or each thread on the way keeps its write behind its read. This is a load buffering
 * race (Moiseenko, Kokologiannakis and Vafeiadis, 2022), and the path between the two is here
 * called a cycle. Dependencies count for nothing, since a compiler may remove them. */
#pragma once
#include "verify/explore/memory/graph.h"

/* The thread is about to pass a fence, which may be too weak to be in the graph. */
void load_buffering_note_fence(unsigned thread, uintptr_t pc);
/* Marks in order_table.h every operation and fence on a cycle that ends in this write, and returns
 * whether there is one. */
bool load_buffering_check(const struct event *write);
