/* oneTBB's adaptive tbb::mutex. Unfair.
 * Type: tbb::mutex in <oneapi/tbb/mutex.h>
 * Needs: libtbb-dev -ltbb -lstdc++
 */
#include "parts/lockable.h"

/* In oneTBB 2021.5 this mutex is a preview feature, which later versions always have. */
#define TBB_PREVIEW_MUTEXES 1
#include <oneapi/tbb/version.h>

#include <oneapi/tbb/mutex.h>

LOCKBENCH_LOCK(.name = "tbb-mutex", .summary = "oneTBB's mutex", LOCKABLE_MEMBERS(tbb::mutex),
               .waits = "spins, sleeps", .sleeps = true);
