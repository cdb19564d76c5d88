/* Concurrency Kit's combining tree barrier, with the threads in groups of four.
 * Type: ck_barrier_combining_t in <ck_barrier.h>
 * Needs: libck-dev -lck
 */
#include <ck_barrier.h>
#include <lockbench.h>

enum { GROUP_SIZE = 4 };

struct tree {
    ck_barrier_combining_t barrier;
    ck_barrier_combining_group_t root, groups[];
};

struct member {
    ck_barrier_combining_state_t state;
    ck_barrier_combining_group_t *group;
};

static int init(void *barrier, const struct lb_context *context) {
    struct tree *tree = barrier;
    ck_barrier_combining_init(&tree->barrier, &tree->root);
    for (unsigned first = 0; first < context->threads; first += GROUP_SIZE) {
        unsigned left = context->threads - first;
        ck_barrier_combining_group_init(&tree->barrier, &tree->groups[first / GROUP_SIZE],
                                        left < GROUP_SIZE ? left : GROUP_SIZE);
    }
    return 0;
}

static int thread_init(void *barrier, void *self, const struct lb_context *context) {
    struct tree *tree = barrier;
    *(struct member *)self =
        (struct member){{~0U}, &tree->groups[context->thread_index / GROUP_SIZE]};
    return 0;
}

static void wait_for_all(void *barrier, void *self) {
    struct tree *tree = barrier;
    struct member *me = self;
    ck_barrier_combining(&tree->barrier, me->group, &me->state);
}

LOCKBENCH_BARRIER(.name = "ck-combining-tree", .summary = "Concurrency Kit's combining tree",
                  .waits = "spins",
                  .size = sizeof(struct tree) + sizeof(ck_barrier_combining_group_t),
                  .size_per_thread = sizeof(ck_barrier_combining_group_t) / GROUP_SIZE,
                  .thread_size = sizeof(struct member), .init = init, .thread_init = thread_init,
                  .wait = wait_for_all);
