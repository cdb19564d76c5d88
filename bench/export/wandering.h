/* A node may pass between threads and locks, as in a CLH lock. That is safe in an export only if
 * the node belongs to one lock, which then frees them all together. */
#pragma once
#include "contenders/contender.h"
#include "export/shape.h"

/* Uses a plug-in once in a child process. It fails if the lock then points into memory that ends
 * with the thread, or if memory that outlives the lock points into the lock. */
bool check_nodes_stay_valid(const struct contender *contender, const struct shape *shape,
                            struct error *error);
