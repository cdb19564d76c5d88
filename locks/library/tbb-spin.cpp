/* oneTBB's spin_mutex: test and set with backoff. Unfair.
 * Type: tbb::spin_mutex in <oneapi/tbb/spin_mutex.h>
 * Needs: libtbb-dev -ltbb -lstdc++
 */
#include "parts/lockable.h"

#include <oneapi/tbb/spin_mutex.h>

LOCKBENCH_LOCK(.name = "tbb-spin", .summary = "oneTBB's spin_mutex",
               LOCKABLE_MEMBERS(tbb::spin_mutex), .waits = "spins, yields");
