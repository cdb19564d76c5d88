/* The C++ library's std::mutex. Unfair; libstdc++ wraps the default pthread mutex.
 * Type: std::mutex in <mutex>
 * Needs: g++ -lstdc++
 */
#include "parts/lockable.h"

#include <mutex>

LOCKBENCH_LOCK(.name = "std-mutex", .summary = "C++'s std::mutex", LOCKABLE_MEMBERS(std::mutex),
               .waits = "sleeps", .sleeps = true);
