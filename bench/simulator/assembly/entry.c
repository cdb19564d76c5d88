/* Turns the requests of rewritten assembly into operations. */
#include "simulator/assembly/entry.h"

#include "simulator/calls/calls.h"

#ifdef __x86_64__
enum { CYCLES_PER_NS = 3 };

/* The stack as assembly_entry leaves it. */
struct saved {
    uint64_t rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, flags;
    uint64_t return_address, request, rdi_before_call;
};

static uint64_t access_memory(enum operation_kind kind, void *address, uint32_t size) {
    return PERFORM(.kind = (uint8_t)kind, .origin = ORIGIN_ASSEMBLY, .order = ORDER_SEQ_CST,
                   .address = address, .size = size);
}

/* Without a lock prefix, other threads may come between the instruction's read and its write. So
 * the value of the read is put back just before the instruction runs. */
__attribute__((noinline)) static void update_in_two_steps(void *address, uint32_t size) {
    access_memory(OP_LOAD, address, size);
    memory_value old = memory_read(address, size);
    access_memory(OP_STORE, address, size);
    memory_write(address, size, old);
}

__attribute__((noinline)) static void read_cycles(struct saved *saved) {
    uint64_t cycles = read_clock() * CYCLES_PER_NS;
    saved->rax = (uint32_t)cycles;
    saved->rdx = cycles >> 32;
}

__attribute__((noinline)) static void call_kernel(struct saved *saved) {
    const long arguments[] = {(long)saved->rdi, (long)saved->rsi, (long)saved->rdx,
                              (long)saved->r10, (long)saved->r8,  (long)saved->r9};
    saved->rax = (uint64_t)system_call((long)saved->rax, arguments);
}

void assembly_serve(void *address, struct saved *saved);
__attribute__((used)) void assembly_serve(void *address, struct saved *saved) {
    uint32_t size = (uint32_t)(saved->request >> 8);
    running_caller = saved->return_address;
    switch ((enum assembly_request)(saved->request & 0xff)) {
    case ASSEMBLY_LOAD: access_memory(OP_LOAD, address, size); break;
    case ASSEMBLY_STORE: access_memory(OP_STORE, address, size); break;
    case ASSEMBLY_ATOMIC_UPDATE: access_memory(OP_UPDATE, address, size); break;
    case ASSEMBLY_UNLOCKED_UPDATE: update_in_two_steps(address, size); break;
    case ASSEMBLY_PLAIN_READ:
        if (!fiber_stack_holds(running->number, address))
            PERFORM(.kind = OP_READ, .origin = ORIGIN_PLAIN, .address = address, .size = size,
                    .is_copy = true);
        break;
    case ASSEMBLY_PLAIN_WRITE:
        if (!fiber_stack_holds(running->number, address)) plain_write(address, size);
        break;
    case ASSEMBLY_PAUSE: spin_hint(); break;
    case ASSEMBLY_CYCLES: read_cycles(saved); break;
    case ASSEMBLY_SYSTEM_CALL: call_kernel(saved); break;
    }
}

/* A zero is pushed before the stack is aligned, so that the gap holds nothing left over. */
// clang-format off
__asm__(".pushsection .text\n"
        ".globl assembly_entry\n"
        "assembly_entry:\n"
        "    pushfq\n"
        "    push %rax; push %rcx; push %rdx; push %rsi; push %rdi\n"
        "    push %r8; push %r9; push %r10; push %r11; push %rbp\n"
        "    mov %rsp, %rbp\n"
        "    pushq $0\n"
        "    and $-16, %rsp\n"
        "    sub $256, %rsp\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    movaps %xmm\\number, 16 * \\number(%rsp)\n"
        "    .endr\n"
        "    mov %rbp, %rsi\n"
        "    call assembly_serve\n"
        "    .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
        "    movaps 16 * \\number(%rsp), %xmm\\number\n"
        "    .endr\n"
        "    mov %rbp, %rsp\n"
        "    pop %rbp; pop %r11; pop %r10; pop %r9; pop %r8\n"
        "    pop %rdi; pop %rsi; pop %rdx; pop %rcx; pop %rax\n"
        "    popfq\n"
        "    ret\n"
        ".popsection\n");
// clang-format on
#else
void assembly_entry(void) {}
#endif
