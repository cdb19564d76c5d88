/* A thread's identity, and the starting, ending and joining of a program's threads. */
#include "simulator/calls/models.h"
#include "system/text.h"

/* Like glibc's, a handle is an aligned number that is never zero. */
enum { HANDLE_STEP = 4096, FIRST_THREAD_ID = 1000, LONGEST_NAME = 15 };

static pthread_t handle_of(uint64_t thread) {
    return (thread + 1) * HANDLE_STEP;
}

static unsigned number_of(pthread_t handle) {
    uint64_t thread = handle / HANDLE_STEP - 1;
    if (thread != running->number && (thread > process->started_threads || handle % HANDLE_STEP))
        fiber_fail(OP_FAIL, "it uses the handle of a thread that was never started");
    return (unsigned)thread;
}

struct thread_data *thread_with_handle(pthread_t handle) {
    return fiber_numbered(number_of(handle))->data;
}

pthread_t model_pthread_self(void) {
    return handle_of(running->number);
}

int model_pthread_equal(pthread_t first, pthread_t second) {
    return first == second;
}

pid_t model_getpid(void) {
    return FIRST_THREAD_ID;
}

pid_t model_gettid(void) {
    return FIRST_THREAD_ID + (int)running->number;
}

long kernel_getpid(const long *arguments) {
    return model_getpid();
}

long kernel_gettid(const long *arguments) {
    return model_gettid();
}

int model_pthread_setname_np(pthread_t handle, const char *name) {
    number_of(handle);
    return library_reads_string(name, SIZE_MAX) > LONGEST_NAME ? ERANGE : 0;
}

/* Nothing can cancel a thread, since pthread_cancel is refused. */
int model_pthread_setcancelstate(int state, int *old) {
    if (state != PTHREAD_CANCEL_ENABLE && state != PTHREAD_CANCEL_DISABLE) return EINVAL;
    if (old) STORE_RESULT(old, running->data->cancel_state);
    running->data->cancel_state = state;
    return 0;
}

/* After main has left by pthread_exit, the last thread to end makes the program exit. */
_Noreturn static void end_thread(void) {
    if (running->number == 0)
        process->main_has_left = true;
    else
        run_thread_local_destructors();
    run_key_destructors();
    if (process->ended_threads++ == process->started_threads && process->main_has_left) {
        for (unsigned thread = 0; thread <= process->started_threads; thread++)
            if (thread != running->number) PERFORM(.kind = OP_JOIN, .operand = thread);
        model_exit(0);
    }
    PERFORM(.kind = OP_END);
    abort();
}

/* It lies on the stack of the thread that starts another, which reads it before its first stop. */
struct launch {
    void *argument;
    bool is_detached;
    cpu_set_t affinity;
};

static void run_spawned(unsigned thread) {
    struct thread_data *data = running->data;
    const struct launch *launch = data->argument;
    process->started_threads++;
    data->fate = launch->is_detached ? THREAD_DETACHED : THREAD_JOINABLE;
    data->affinity = launch->affinity;
    data->returned = data->start(launch->argument);
    end_thread();
}

/* As in glibc, the handle is written before the thread starts. */
int model_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                         void *(*start)(void *), void *argument) {
    int detach_state = PTHREAD_CREATE_JOINABLE;
    size_t stack_bytes = 0;
    if (attributes) {
        plain_read(attributes, sizeof *attributes);
        pthread_attr_getdetachstate(attributes, &detach_state);
        pthread_attr_getstacksize(attributes, &stack_bytes);
    }
    struct launch launch = {argument, detach_state == PTHREAD_CREATE_DETACHED};
    int problem = choose_affinity(&launch.affinity, attributes);
    if (problem) return problem;
    struct spawn spawn = {run_spawned, start, &launch, .stack_bytes = stack_bytes};
    plain_write(handle, sizeof *handle);
    *handle = handle_of(PERFORM(.kind = OP_SPAWN, .address = &spawn));
    return 0;
}

static void check_joinable(const struct thread_data *data, const char *verb) {
    if (data->fate != THREAD_JOINABLE)
        fiber_fail(OP_FAIL, text("it %s a thread that has already been %s", verb,
                                 data->fate == THREAD_JOINED ? "joined" : "detached"));
}

int model_pthread_join(pthread_t handle, void **returned) {
    struct thread_data *data = thread_with_handle(handle);
    if (data == running->data) return EDEADLK;
    check_joinable(data, "joins");
    data->fate = THREAD_JOINED;
    PERFORM(.kind = OP_JOIN, .operand = number_of(handle));
    if (returned) STORE_RESULT(returned, data->returned);
    return 0;
}

int model_pthread_detach(pthread_t handle) {
    struct thread_data *data = thread_with_handle(handle);
    check_joinable(data, "detaches");
    data->fate = THREAD_DETACHED;
    return 0;
}

/* In C, pthread_cleanup_push notes a place to jump to, where it runs the handler and unwinds on. */
void push_cleanup(__pthread_unwind_buf_t *cleanup) {
    cleanup->__pad[0] = running->data->cleanup;
    running->data->cleanup = cleanup;
}

void pop_cleanup(__pthread_unwind_buf_t *cleanup) {
    running->data->cleanup = cleanup->__pad[0];
}

_Noreturn void jump_to_cleanup(void *place, int value) __asm__("_longjmp");

/* The unwinder calls this at each frame, before it runs the frame's destructors. */
static _Unwind_Reason_Code visit_frame(int version, _Unwind_Action actions,
                                       _Unwind_Exception_Class class,
                                       struct _Unwind_Exception *exiting,
                                       struct _Unwind_Context *frame, void *unused) {
    __pthread_unwind_buf_t *cleanup = running->data->cleanup;
    bool is_last = actions & _UA_END_OF_STACK;
    if (cleanup && (is_last || _Unwind_GetCFA(frame) > (uintptr_t)cleanup))
        jump_to_cleanup(cleanup->__cancel_jmp_buf, 1);
    if (is_last) end_thread();
    return _URC_NO_REASON;
}

static void fail_by_catching(_Unwind_Reason_Code reason, struct _Unwind_Exception *exiting) {
    fiber_fail(OP_FAIL, "it catches the unwinding of pthread_exit, and does not throw it again");
}

_Noreturn static void unwind_thread(void) {
    running->data->exiting = (struct _Unwind_Exception){.exception_cleanup = fail_by_catching};
    _Unwind_ForcedUnwind(&running->data->exiting, visit_frame, NULL);
    fiber_fail(OP_UNSUPPORTED, "its stack cannot be unwound for pthread_exit");
}

void unwind_past_cleanup(__pthread_unwind_buf_t *cleanup) {
    pop_cleanup(cleanup);
    unwind_thread();
}

void model_pthread_exit(void *returned) {
    running->data->returned = returned;
    unwind_thread();
}

int model_thrd_create(thrd_t *handle, thrd_start_t start, void *argument) {
    return model_pthread_create(handle, NULL, (void *(*)(void *))(void (*)(void))start, argument);
}

int model_thrd_join(thrd_t handle, int *code) {
    int problem = model_pthread_join(handle, NULL);
    if (code && !problem) STORE_RESULT(code, (int)(intptr_t)thread_with_handle(handle)->returned);
    return c11_result(problem);
}

/* libstdc++ keeps a std::thread's function in an object with these virtual functions. */
struct cpp_thread_state {
    const struct {
        void (*destroy)(void *), (*destroy_and_free)(void *), (*run)(void *);
    } * functions;
};

static void free_cpp_thread_state(struct cpp_thread_state *const *state) {
    (*state)->functions->destroy_and_free(*state);
}

static void *run_cpp_thread(void *argument) {
    __attribute__((cleanup(free_cpp_thread_state))) struct cpp_thread_state *state = argument;
    state->functions->run(state);
    return NULL;
}

/* The thread takes the state out of the caller's std::unique_ptr. */
void cpp_start_thread(pthread_t *handle, void **unique_pointer) {
    void *state = *unique_pointer;
    STORE_RESULT(unique_pointer, NULL);
    model_pthread_create(handle, NULL, run_cpp_thread, state);
}

static pthread_t joinable_handle(const pthread_t *handle) {
    plain_read(handle, sizeof *handle);
    if (!*handle) cpp_throw_system_error(EINVAL);
    return *handle;
}

void cpp_join_thread(pthread_t *handle) {
    int problem = model_pthread_join(joinable_handle(handle), NULL);
    if (problem) cpp_throw_system_error(problem);
    STORE_RESULT(handle, 0);
}

void cpp_detach_thread(pthread_t *handle) {
    model_pthread_detach(joinable_handle(handle));
    STORE_RESULT(handle, 0);
}
