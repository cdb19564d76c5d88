/* Loads a library that was built for the simulator, and resets its variables between runs. */
#include "simulator/library.h"

#include "contenders/descriptor.h"
#include "simulator/calls/models.h"
#include "simulator/lasting_state.h"
#include "system/memory.h"

#include <dlfcn.h>
#include <link.h>

enum { MOST_WRITABLE_SEGMENTS = 4, COMPARED_BYTES = 2048 };

static struct {
    const char *path;
    bool is_mapped;
    uintptr_t bias, start, end, code_start, code_end;
    struct segment {
        char *address, *copy;
        size_t size;
    } writable[MOST_WRITABLE_SEGMENTS];
    size_t writable_count, thread_local_bytes, thread_local_module;
    uintptr_t wait_table, wait_table_bytes;
    int (*main)(int, char **, char **);
    struct functions {
        void (**at)(int, char **, char **);
        size_t count;
    } constructors, destructors;
    bool has_deferred_constructors;
} loaded;

static void note_dynamic_section(const ElfW(Dyn) * entry) {
    for (; entry->d_tag != DT_NULL; entry++) {
        void *address = (void *)(loaded.bias + entry->d_un.d_ptr); // NOLINT(*-no-int-to-ptr)
        size_t count = entry->d_un.d_val / sizeof(void *);
        if (entry->d_tag == DT_INIT_ARRAY) loaded.constructors.at = address;
        if (entry->d_tag == DT_INIT_ARRAYSZ) loaded.constructors.count = count;
        if (entry->d_tag == DT_FINI_ARRAY) loaded.destructors.at = address;
        if (entry->d_tag == DT_FINI_ARRAYSZ) loaded.destructors.count = count;
    }
}

static void note_segment(const ElfW(Phdr) * header) {
    uintptr_t start = loaded.bias + header->p_vaddr;
    char *address = (char *)start; // NOLINT(performance-no-int-to-ptr)
    if (header->p_type == PT_TLS) {
        loaded.thread_local_bytes = header->p_memsz;
        if (header->p_memsz <= THREAD_LOCAL_BYTES)
            fibers_set_thread_locals(address, header->p_filesz, header->p_memsz);
    }
    if (header->p_type == PT_DYNAMIC) note_dynamic_section((void *)address);
    if (header->p_type != PT_LOAD) return;
    if (!loaded.start) loaded.start = start;
    loaded.end = start + header->p_memsz;
    if (header->p_flags & PF_X && !loaded.code_start) loaded.code_start = start;
    if (header->p_flags & PF_X) loaded.code_end = loaded.end;
    if (header->p_flags & PF_W && loaded.writable_count < MOST_WRITABLE_SEGMENTS)
        loaded.writable[loaded.writable_count++] = (struct segment){address, NULL, header->p_memsz};
}

static int note_library(struct dl_phdr_info *library, size_t size, void *unused) {
    if (strcmp(library->dlpi_name, loaded.path) != 0) return 0;
    loaded.is_mapped = true;
    loaded.bias = library->dlpi_addr;
    loaded.thread_local_module = library->dlpi_tls_modid;
    for (size_t i = 0; i < library->dlpi_phnum; i++) note_segment(&library->dlpi_phdr[i]);
    return 1;
}

void *__tls_get_addr(const size_t *module_and_offset);

/* A lock's constructor may come here during loading. The only variables of another module that the
 * table lets a library use are the two of std::call_once. */
void *thread_local_address(const size_t *module_and_offset) {
    if (!loaded.is_mapped) dl_iterate_phdr(note_library, NULL);
    if (module_and_offset[0] == loaded.thread_local_module)
        return running->thread_locals + module_and_offset[1];
    static const void *real_once_call;
    if (!real_once_call) real_once_call = dlsym(RTLD_DEFAULT, "_ZSt11__once_call");
    if (__tls_get_addr(module_and_offset) == real_once_call) return &running->data->once_call;
    return &running->data->once_callable;
}

static void skip_constructor(int count, char **arguments, char **environment) {}

/* This is a program's first constructor. It takes the others out of the list that the dynamic
 * loader is going through, since they may start threads and must run on a simulated one. */
void defer_constructors(void) {
    if (loaded.has_deferred_constructors) return;
    loaded.has_deferred_constructors = true;
    dl_iterate_phdr(note_library, NULL);
    struct functions listed = loaded.constructors;
    loaded.constructors.at = pool_alloc(listed.count, sizeof *listed.at);
    for (size_t i = 0; i < listed.count; i++) {
        loaded.constructors.at[i] = listed.at[i];
        listed.at[i] = skip_constructor;
    }
}

void run_program_destructors(void) {
    for (size_t i = loaded.destructors.count; i-- > 0;) loaded.destructors.at[i](0, NULL, NULL);
}

void cpp_init_streams(void *unused) __asm__("_ZNSt8ios_base4InitC1Ev");
void cpp_set_terminate(void (*handler)(void)) __asm__("_ZSt13set_terminatePFvvE");

static void begin_loading(const struct library *library, bool is_program) {
    loaded.path = library->path;
    fibers_reset_outside();
    process = heap_take(sizeof *process);
    process->is_program = is_program;
    cpp_init_streams(&(char){0});
    cpp_set_terminate(cpp_terminate);
}

static bool finish_loading(void *handle, struct error *error) {
    if (!loaded.is_mapped) dl_iterate_phdr(note_library, NULL);
    if (loaded.thread_local_bytes > THREAD_LOCAL_BYTES)
        return fail_as(error, ERROR_UNSUPPORTED, "it has over 256 KiB of thread-local variables");
    for (size_t i = 0; i < loaded.writable_count; i++) {
        struct segment *segment = &loaded.writable[i];
        segment->copy = memcpy(pool_alloc(segment->size, 1), segment->address, segment->size);
    }
    heap_remember();
    streams_remember();
    void *table = dlsym(handle, ATOMIC_WAIT_TABLE), *symbol = NULL;
    Dl_info about;
    if (table && dladdr1(table, &about, &symbol, RTLD_DL_SYMENT) && symbol) {
        loaded.wait_table = (uintptr_t)table;
        loaded.wait_table_bytes = ((const ElfW(Sym) *)symbol)->st_size;
    }
    return true;
}

bool library_load_lock(const struct library *library, struct lb_lock *lock, struct error *error) {
    void *handle = NULL;
    begin_loading(library, false);
    if (descriptor_load(library->path, lock, &handle, error)) {
        if (!lock->run_threads) return finish_loading(handle, error);
        fail(error, "it starts its threads itself, through .run_threads");
    }
    error->kind = ERROR_UNSUPPORTED;
    return false;
}

bool library_load_program(const struct library *library, struct error *error) {
    begin_loading(library, true);
    void *handle = dlopen(library->path, RTLD_NOW | RTLD_LOCAL);
    if (!handle) return fail_as(error, ERROR_UNSUPPORTED, "it cannot be loaded: %s", dlerror());
    *(void **)&loaded.main = dlsym(handle, "main");
    if (!loaded.main) return fail(error, "it has no main function; give a lock with --locks");
    return finish_loading(handle, error);
}

void library_run_main(unsigned thread) {
    char name[] = "program", *arguments[] = {name, NULL};
    for (size_t i = 0; i < loaded.constructors.count; i++)
        loaded.constructors.at[i](1, arguments, arguments + 1);
    int code = loaded.main(1, arguments, arguments + 1);
    running_caller = 1; /* No code of the library asks for this exit, so its steps have no pc. */
    model_exit(code);
}

void library_reset(void) {
    for (size_t i = 0; i < loaded.writable_count; i++)
        memcpy(loaded.writable[i].address, loaded.writable[i].copy, loaded.writable[i].size);
    heap_reset();
    streams_reset();
    fibers_reset_outside();
}

void *library_variables(size_t *bytes) {
    const struct segment *last = &loaded.writable[loaded.writable_count - 1];
    *bytes = last->size;
    return last->address;
}

static void visit_changed(const struct segment *segment, state_visitor *visit) {
    for (size_t at = 0; at < segment->size; at += COMPARED_BYTES) {
        size_t bytes = segment->size - at < COMPARED_BYTES ? segment->size - at : COMPARED_BYTES;
        if (memcmp(segment->address + at, segment->copy + at, bytes) != 0)
            visit(segment->address + at, bytes);
    }
}

void simulator_visit_state(unsigned threads, state_visitor *visit) {
    for (size_t i = 0; i < loaded.writable_count; i++) visit_changed(&loaded.writable[i], visit);
    heap_visit(visit);
    streams_visit(visit);
    for (unsigned thread = 0; thread < threads; thread++) fiber_visit_data(thread, visit);
}

bool library_holds_code(uintptr_t address) {
    return address >= loaded.code_start && address < loaded.code_end;
}

bool library_file_address(uintptr_t address, uint64_t *in_file) {
    *in_file = address - loaded.bias;
    return address >= loaded.start && address < loaded.end;
}

bool library_is_atomic_wait_table(const void *address) {
    return (uintptr_t)address - loaded.wait_table < loaded.wait_table_bytes;
}
