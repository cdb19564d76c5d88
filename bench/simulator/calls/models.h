/* Declares the functions that table.def names. The model of a C function has the type that the C
 * library's own header gives the function, so the compiler holds each to the real one. */
#pragma once
#include "simulator/calls/calls.h"

#include <assert.h>
#include <errno.h>
#include <lockbench.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#define SECTION(...)
#define MODEL(name) __typeof__(name) model_##name;
#define MODEL_AS(...)
#define THROWS(...)
#define REAL(...)
#define REAL_FLOAT(...)
#define CONSTRUCTS(...)
#define FORWARD(...)
#define LINKED(...)
#define SYSTEM_CALL(name) long kernel_##name(const long *arguments);
#include "simulator/calls/table.def"
#undef SECTION
#undef MODEL
#undef MODEL_AS
#undef THROWS
#undef REAL
#undef REAL_FLOAT
#undef CONSTRUCTS
#undef FORWARD
#undef LINKED
#undef SYSTEM_CALL

/* real.c. Between them, these two fit every function whose arguments and result are in registers.
 */
memory_value call_real(char *a, char *b, char *c, char *d, char *e, char *f);
double call_real_float(char *a, char *b, char *c, char *d, double x, double y, double z);

/* process.c */
int succeed(void);
_Noreturn void fail_assertion(const char *condition);
_Noreturn void cpp_fail_assertion(const char *file, int line, const char *function,
                                  const char *condition);
_Noreturn void cpp_call_pure_virtual(void);
int call_at_exit(void (*function)(void *), void *argument);
int call_at_thread_exit(void (*function)(void *), void *argument);

/* load.c */
void *thread_local_address(const size_t *module_and_offset);
void defer_constructors(void);
void run_program_destructors(void);

/* heap.c */
void *cpp_new(size_t size);
void *cpp_new_aligned(size_t size, size_t alignment);
void *cpp_try_new_aligned(size_t size, size_t alignment);
void cpp_delete(void *block);

/* random.c */
unsigned cpp_random_device_value(void);

/* clocks.c */
uint64_t read_wall_clock(void);

/* kernel.c. The caller may have passed fewer arguments. The sixth is on its stack on x86-64, where
 * the caller's own frame is there to be read in any case. */
long library_system_call(long number, long a, long b, long c, long d, long e, long f);

/* conditions.c */
void cpp_condition_init(pthread_cond_t *condition);
void cpp_condition_wait(pthread_cond_t *condition, pthread_mutex_t *const *unique_lock);

/* once.c */
int cpp_guard_acquire(uint32_t *guard);
void cpp_guard_release(uint32_t *guard);
void cpp_guard_abort(uint32_t *guard);
void cpp_once_proxy(void);

/* threads.c */
void cpp_start_thread(pthread_t *handle, void **unique_pointer);
void cpp_join_thread(pthread_t *handle);
void cpp_detach_thread(pthread_t *handle);
void push_cleanup(__pthread_unwind_buf_t *cleanup);
void pop_cleanup(__pthread_unwind_buf_t *cleanup);
_Noreturn void unwind_past_cleanup(__pthread_unwind_buf_t *cleanup);

/* exceptions.c */
void *cpp_allocate_exception(size_t size);
void cpp_free_exception(void *object);
void *cpp_init_exception(void *object, const void *type, void (*destroy)(void *));
_Noreturn void cpp_throw(void *object, const void *type, void (*destroy)(void *));
_Noreturn void cpp_rethrow(void);
void *cpp_caught_object(struct _Unwind_Exception *unwinding);
void *cpp_begin_catch(struct _Unwind_Exception *unwinding);
void cpp_end_catch(void);
int cpp_uncaught_exceptions(void);
bool cpp_has_uncaught_exception(void);
_Noreturn void cpp_terminate(void);
void cpp_current_exception(void);
_Noreturn void cpp_rethrow_exception(void **pointer);
void cpp_point_at_exception(void **pointer, void *object);
void cpp_share_exception(void **pointer);
void cpp_release_exception(void **pointer);
void cpp_init_exception_holder(void **holder);
void cpp_destroy_exception_holder(void **holder);

/* standard_errors.c */
struct standard_error;
struct standard_error *cpp_construct_error(struct standard_error *error, char *source);
_Noreturn void cpp_throw_plain(void);
_Noreturn void cpp_throw_message(const char *message);
_Noreturn void cpp_throw_formatted(const char *format, ...);
_Noreturn void cpp_throw_bad_alloc(void);
_Noreturn void cpp_throw_system_error(int number);
_Noreturn void cpp_throw_future_error(int number);

/* containers.c */
struct tree_node;
struct list_node;
struct tree_node *cpp_tree_next(struct tree_node *node);
struct tree_node *cpp_tree_previous(struct tree_node *node);
void cpp_list_hook(struct list_node *node, struct list_node *before);
void cpp_list_unhook(struct list_node *node);
void cpp_list_transfer(struct list_node *before, struct list_node *first, struct list_node *end);
void cpp_list_reverse(struct list_node *head);
void cpp_list_swap(struct list_node *one, struct list_node *other);

/* output.c */
void *cpp_print_value(void *stream);
void *cpp_print_string(void *stream, const char *string);
void *cpp_print_cpp_string(void *stream, const void *string);
void *cpp_print_bytes(void *stream, const char *bytes, long count);
void *cpp_write_bytes(void *stream, const char *bytes, long count);
char cpp_widen(const void *format, char character);
void *cpp_leave_stream(void *stream);
void *cpp_manipulate_stream(void *stream, void *(*manipulator)(void *));
void *cpp_manipulate_format(void *stream, void *(*manipulator)(void *));

/* cpp_waiting.c */
struct atomic_wait;
struct atomic_wait_result {
    uint64_t value;
    unsigned char flags;
};
bool cpp_future_wait(void *unused, uint32_t *word, uint32_t value, bool has_deadline, long seconds,
                     long nanoseconds);
bool cpp_future_wait_steadily(void *unused, uint32_t *word, uint32_t value, bool has_deadline,
                              long seconds, long nanoseconds);
void cpp_future_notify(uint32_t *word);
_Noreturn void cpp_refuse_delayed_future(void);
bool cpp_atomic_choose_proxy(struct atomic_wait *wait, const void *address);
struct atomic_wait_result cpp_atomic_wait(const void *address, struct atomic_wait *wait);
struct atomic_wait_result cpp_atomic_wait_until(const void *address, struct atomic_wait *wait,
                                                const int64_t *deadline_ns);
void cpp_atomic_notify(const void *address, bool wakes_all, const struct atomic_wait *wait);
