/* Looks for orders that pass a whole check, and fail if any one of them is a step weaker. */
#pragma once
#include "verify/weakest/tries.h"

/* The code as it stands must have passed. Only sites that a search has reached are weakened. The
 * result is of no use if the tries have stopped. */
void find_weakest(struct tries *tries, struct changes *changes);
/* The code as it stands must have failed. Nothing is weakened, and fences are added only where no
 * order will do. It returns false if it finds nothing. If the tries have stopped, a repair has only
 * passed sampled schedules. */
bool find_repair(struct tries *tries, struct changes *changes);
