/* Where rewritten assembly calls the simulator. It preserves every register and flag. */
#pragma once

/* The caller pushes one of these plus 256 times the size of the access, whose address is in rdi. */
enum assembly_request {
    ASSEMBLY_LOAD,
    ASSEMBLY_STORE,
    ASSEMBLY_ATOMIC_UPDATE,
    ASSEMBLY_UNLOCKED_UPDATE,
    ASSEMBLY_PLAIN_READ, /* These two pass over the thread's own stack, as the compiler may have. */
    ASSEMBLY_PLAIN_WRITE,
    ASSEMBLY_PAUSE,
    ASSEMBLY_CYCLES,
    ASSEMBLY_SYSTEM_CALL
};

/* Only on x86-64, and not for calling from C. */
void assembly_entry(void);
