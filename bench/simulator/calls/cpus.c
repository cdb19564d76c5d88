/* Which CPU a thread is on, and which it may be on. Unless the driver places the threads, the CPUs
 * are this host's, as in the answers of sysconf. Affinity does not narrow the schedules, since
 * threads on one CPU can be interleaved in every way too. */
#include "simulator/calls/models.h"

static const cpu_set_t *host_cpus(void) {
    static cpu_set_t cpus;
    if (CPU_COUNT(&cpus) == 0 && sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        fiber_fail(OP_UNSUPPORTED, "it asks for CPUs, of which this host has too many to model");
    return &cpus;
}

static const cpu_set_t *affinity_of(const struct thread_data *data) {
    return CPU_COUNT(&data->affinity) > 0 ? &data->affinity : host_cpus();
}

/* A thread may have moved to another of its CPUs since it last asked. */
int model_sched_getcpu(void) {
    bool is_outside = running->number == MAX_FIBERS;
    if (fiber_world.cpus) return is_outside ? 0 : (int)fiber_world.cpus[running->number];
    const cpu_set_t *allowed = affinity_of(running->data);
    uint64_t count = (uint64_t)CPU_COUNT(allowed), to_skip = count > 1 ? any_bits() % count : 0;
    for (size_t cpu = 0;; cpu++)
        if (CPU_ISSET(cpu, allowed) && to_skip-- == 0) return (int)cpu;
}

int model_getcpu(unsigned *cpu, unsigned *node) {
    bool has_node = fiber_world.numa_nodes && running->number != MAX_FIBERS;
    if (cpu) STORE_RESULT(cpu, (unsigned)model_sched_getcpu());
    if (node) STORE_RESULT(node, has_node ? fiber_world.numa_nodes[running->number] : 0);
    return 0;
}

long kernel_getcpu(const long *arguments) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return model_getcpu((unsigned *)arguments[0], (unsigned *)arguments[1]);
}

/* A thread may widen its affinity to any CPU that the host has. */
static int set_affinity(cpu_set_t *affinity, size_t size, const cpu_set_t *wanted) {
    size_t cpu_count = (size_t)sysconf(_SC_NPROCESSORS_CONF);
    cpu_set_t granted = {0};
    for (size_t cpu = 0; cpu < cpu_count; cpu++)
        if (CPU_ISSET_S(cpu, size, wanted)) CPU_SET(cpu, &granted);
    if (CPU_COUNT(&granted) == 0) return EINVAL;
    *affinity = granted;
    return 0;
}

int model_pthread_setaffinity_np(pthread_t handle, size_t size, const cpu_set_t *wanted) {
    library_reads(wanted, size);
    return set_affinity(&thread_with_handle(handle)->affinity, size, wanted);
}

/* Attributes without an affinity give every bit as set. */
int choose_affinity(cpu_set_t *affinity, const pthread_attr_t *attributes) {
    cpu_set_t wanted;
    *affinity = running->data->affinity;
    if (!attributes || pthread_attr_getaffinity_np(attributes, sizeof wanted, &wanted) != 0 ||
        CPU_COUNT(&wanted) == CPU_SETSIZE)
        return 0;
    return set_affinity(affinity, sizeof wanted, &wanted);
}

int model_pthread_getaffinity_np(pthread_t handle, size_t size, cpu_set_t *cpus) {
    const cpu_set_t *allowed = affinity_of(thread_with_handle(handle));
    if (size % sizeof(long) || size * 8 < (size_t)sysconf(_SC_NPROCESSORS_CONF)) return EINVAL;
    model_memset(cpus, 0, size);
    memcpy(cpus, allowed, size < sizeof *allowed ? size : sizeof *allowed);
    return 0;
}

static pthread_t own_handle(pid_t thread_id) {
    if (thread_id != 0 && thread_id != model_gettid())
        fiber_fail(OP_UNSUPPORTED, "it names another thread by its id to get or set an affinity");
    return model_pthread_self();
}

int model_sched_setaffinity(pid_t thread_id, size_t size, const cpu_set_t *wanted) {
    int problem = model_pthread_setaffinity_np(own_handle(thread_id), size, wanted);
    return problem ? fail_with_errno(problem) : 0;
}

int model_sched_getaffinity(pid_t thread_id, size_t size, cpu_set_t *cpus) {
    int problem = model_pthread_getaffinity_np(own_handle(thread_id), size, cpus);
    return problem ? fail_with_errno(problem) : 0;
}
