/* Runs every execution of a subject that the memory model allows, each once. */
#pragma once
#include "verify/explore/search.h"

/* The search is finished if execution.ending is ENDING_NONE afterwards. It adds to the counts. */
void search_exhaustively(const struct subject *subject, enum memory_model memory,
                         struct search *search);
