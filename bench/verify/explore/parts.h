/* The two ways to explore. Each runs its tasks in turn, and adds a part for each. */
#pragma once
#include "verify/explore/explorer.h"

bool explore_sampled(struct explorer *explorer, struct error *error);
bool explore_exhaustively(struct explorer *explorer, struct error *error);
