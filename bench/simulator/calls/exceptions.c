/* C++'s exceptions, after the Itanium C++ ABI. The real unwinder and libstdc++'s personality
 * routine find the handler. The rest is here, so that each simulated thread has exceptions of its
 * own, on the simulated heap. */
#include "simulator/calls/words.h"

/* These are "GNUCC++" and a last byte, which is 1 for an exception that throws another's object. */
static const uint64_t PRIMARY_CLASS = 0x474e5543432b2b00, DEPENDENT_CLASS = 0x474e5543432b2b01;

/* The personality routine knows this layout. */
struct exception {
    union {
        const void *type;
        void *primary_object; /* Of a dependent exception. */
    };
    void (*destroy)(void *);
    void (*on_unexpected)(void), (*on_terminate)(void);
    struct exception *caught_before;
    int handlers; /* It is negative while the exception is being thrown again. */
    int personality_number;
    void *personality_pointers[3], *object_for_handler;
    struct _Unwind_Exception unwinding;
};

/* It lies just before the thrown object. */
struct primary {
    uint32_t references;
    struct exception exception;
};

static struct primary *primary_of(void *object) {
    return (struct primary *)object - 1;
}

static struct exception *exception_of(struct _Unwind_Exception *unwinding) {
    return (struct exception *)(unwinding + 1) - 1;
}

/* The only foreign exception is that of pthread_exit, of which only `unwinding` exists. */
static bool is_foreign(const struct exception *exception) {
    return (exception->unwinding.exception_class | 1) != DEPENDENT_CLASS;
}

static void *object_of(struct exception *exception) {
    if (exception->unwinding.exception_class == DEPENDENT_CLASS) return exception->primary_object;
    return exception + 1;
}

void cpp_terminate(void) {
    fiber_fail(OP_FAIL, "it calls std::terminate");
}

static void fail_by_noexcept(void) {
    fiber_fail(OP_FAIL, "an exception leaves a noexcept function, which calls std::terminate");
}

void *cpp_allocate_exception(size_t size) {
    return (struct primary *)model_calloc(1, sizeof(struct primary) + size) + 1;
}

void cpp_free_exception(void *object) {
    model_free(primary_of(object));
}

static void release(void *object) {
    struct primary *primary = primary_of(object);
    if (word_update(&primary->references, UPDATE_SUB, 1, ORDER_ACQ_REL) > 1) return;
    if (primary->exception.destroy) primary->exception.destroy(object);
    cpp_free_exception(object);
}

static void finish_with(_Unwind_Reason_Code reason, struct _Unwind_Exception *unwinding) {
    release(object_of(exception_of(unwinding)));
}

static void prepare(struct exception *exception, uint64_t class) {
    exception->on_unexpected = exception->on_terminate = fail_by_noexcept;
    exception->unwinding.exception_class = class;
    exception->unwinding.exception_cleanup = finish_with;
}

void *cpp_init_exception(void *object, const void *type, void (*destroy)(void *)) {
    struct primary *primary = primary_of(object);
    primary->exception.type = type;
    primary->exception.destroy = destroy;
    prepare(&primary->exception, PRIMARY_CLASS);
    return primary;
}

_Noreturn static void raise_exception(struct exception *exception) {
    running->data->uncaught_count += !is_foreign(exception);
    _Unwind_Resume_or_Rethrow(&exception->unwinding);
    fiber_fail(OP_FAIL, "it throws an exception that nothing catches");
}

void cpp_throw(void *object, const void *type, void (*destroy)(void *)) {
    struct primary *primary = cpp_init_exception(object, type, destroy);
    primary->references = 1;
    raise_exception(&primary->exception);
}

void cpp_rethrow(void) {
    struct exception *exception = running->data->caught;
    if (!exception) cpp_terminate();
    if (is_foreign(exception))
        running->data->caught = NULL;
    else
        exception->handlers = -exception->handlers;
    raise_exception(exception);
}

void *cpp_caught_object(struct _Unwind_Exception *unwinding) {
    return exception_of(unwinding)->object_for_handler;
}

void *cpp_begin_catch(struct _Unwind_Exception *unwinding) {
    struct thread_data *data = running->data;
    struct exception *exception = exception_of(unwinding), *before = data->caught;
    data->caught = exception;
    if (is_foreign(exception) && before) cpp_terminate();
    if (is_foreign(exception)) return NULL;
    exception->handlers = abs(exception->handlers) + 1;
    if (exception != before) exception->caught_before = before;
    data->uncaught_count--;
    return exception->object_for_handler;
}

void cpp_end_catch(void) {
    struct exception *exception = running->data->caught;
    if (!exception) return;
    if (is_foreign(exception)) {
        _Unwind_DeleteException(&exception->unwinding);
        return;
    }
    bool is_thrown_again = exception->handlers < 0;
    exception->handlers += is_thrown_again ? 1 : -1;
    if (exception->handlers != 0) return;
    running->data->caught = exception->caught_before;
    if (!is_thrown_again) _Unwind_DeleteException(&exception->unwinding);
}

int cpp_uncaught_exceptions(void) {
    return running->data->uncaught_count;
}

bool cpp_has_uncaught_exception(void) {
    return running->data->uncaught_count > 0;
}

/* A std::exception_ptr is a pointer to the thrown object, and counts as one of its references. */
void cpp_share_exception(void **pointer) {
    plain_read(pointer, sizeof *pointer);
    if (*pointer) word_update(&primary_of(*pointer)->references, UPDATE_ADD, 1, ORDER_ACQ_REL);
}

void cpp_release_exception(void **pointer) {
    plain_write(pointer, sizeof *pointer);
    if (*pointer) release(*pointer);
    *pointer = NULL;
}

void cpp_point_at_exception(void **pointer, void *object) {
    STORE_RESULT(pointer, object);
    cpp_share_exception(pointer);
}

void **point_at_current_exception(void **pointer);
__attribute__((used)) void **point_at_current_exception(void **pointer) {
    struct exception *exception = running->data->caught;
    cpp_point_at_exception(pointer,
                           exception && !is_foreign(exception) ? object_of(exception) : NULL);
    return pointer;
}

/* C++ says where it wants the result of std::current_exception in a way that C cannot spell. */
__asm__(".pushsection .text\n"
        ".globl cpp_current_exception\n"
        ".p2align 2\n"
        "cpp_current_exception:\n"
#ifdef __x86_64__
        "jmp point_at_current_exception\n"
#else
        "mov x0, x8; b point_at_current_exception\n"
#endif
        ".popsection\n");

void cpp_rethrow_exception(void **pointer) {
    cpp_share_exception(pointer);
    if (!*pointer) fiber_fail(OP_FAIL, "it rethrows a null std::exception_ptr");
    struct exception *dependent = heap_take(sizeof *dependent);
    dependent->primary_object = *pointer;
    prepare(dependent, DEPENDENT_CLASS);
    raise_exception(dependent);
}

/* The base of a future's result and std::nested_exception both have virtual functions, which their
 * derived classes set, and then a std::exception_ptr. */
void cpp_init_exception_holder(void **holder) {
    model_memset(holder, 0, 2 * sizeof *holder);
}

void cpp_destroy_exception_holder(void **holder) {
    cpp_release_exception(&holder[1]);
}
