/* The compiler reads this before any source that is built for the simulator. */
#pragma once

/* Each simulated thread gets its own variables through __tls_get_addr, which other models avoid. */
#define tls_model(model) tls_model("global-dynamic")

/* What clang needs to the same ends is done to its intermediate code. */
#ifndef __clang__
/* No function opts out of the instrumentation, and no code takes another path because of it. */
#define no_sanitize(...) __unused__
#define __no_sanitize__(...) __unused__
#define no_sanitize_thread __unused__
#define __no_sanitize_thread__ __unused__
#define thread_sanitizer lockbench_has_no_such_feature

/* gcc takes a compare-and-swap for strong unless it has seen that `weak` is a constant. More than
 * six arguments mean that one has a comma inside, so they cannot be told apart. */
#define LOCKBENCH_SWAP_OF_6(swap, at, from, to, weak, ...)                                         \
    ((weak) ? swap(at, from, to, 1, __VA_ARGS__) : swap(at, from, to, 0, __VA_ARGS__))
#define LOCKBENCH_AS_IS(swap, ...) swap(__VA_ARGS__)
#define LOCKBENCH_ELEVENTH(a, b, c, d, e, f, g, h, i, j, eleventh, ...) eleventh
#define LOCKBENCH_SWAP(swap, ...)                                                                  \
    LOCKBENCH_ELEVENTH(__VA_ARGS__, LOCKBENCH_AS_IS, LOCKBENCH_AS_IS, LOCKBENCH_AS_IS,             \
                       LOCKBENCH_AS_IS, LOCKBENCH_SWAP_OF_6, )                                     \
    (swap, __VA_ARGS__)
#define __atomic_compare_exchange_n(...) LOCKBENCH_SWAP(__atomic_compare_exchange_n, __VA_ARGS__)
#define __atomic_compare_exchange(...) LOCKBENCH_SWAP(__atomic_compare_exchange, __VA_ARGS__)

/* gcc expands these builtins after it has instrumented the code. */
void *lockbench_memcpy(void *, const void *, __SIZE_TYPE__) __asm__("memcpy")
    __attribute__((__nothrow__));
void *lockbench_memmove(void *, const void *, __SIZE_TYPE__) __asm__("memmove")
    __attribute__((__nothrow__));
void *lockbench_memset(void *, int, __SIZE_TYPE__) __asm__("memset") __attribute__((__nothrow__));
char *lockbench_strcpy(char *, const char *) __asm__("strcpy") __attribute__((__nothrow__));
char *lockbench_strncpy(char *, const char *, __SIZE_TYPE__) __asm__("strncpy")
    __attribute__((__nothrow__));
#define __builtin_memcpy(...) lockbench_memcpy(__VA_ARGS__)
#define __builtin_memmove(...) lockbench_memmove(__VA_ARGS__)
#define __builtin_memset(...) lockbench_memset(__VA_ARGS__)
#define __builtin_strcpy(...) lockbench_strcpy(__VA_ARGS__)
#define __builtin_strncpy(...) lockbench_strncpy(__VA_ARGS__)
#endif

/* Under any standard, std::string is then compiled with the source, and so instrumented. */
#if defined(__cplusplus) && __has_include(<bits/c++config.h>)
#include <bits/c++config.h>
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE (-1)
#endif

/* These builtins are full barriers, but the instrumentation shows them as sequentially consistent,
 * which is weaker. The call marks the next read-modify-write as one of them. */
#ifdef __cplusplus
extern "C" void lockbench_full_fence(void) noexcept;
#else
void lockbench_full_fence(void);
#endif

#define __sync_fetch_and_add(...) (lockbench_full_fence(), __sync_fetch_and_add(__VA_ARGS__))
#define __sync_fetch_and_sub(...) (lockbench_full_fence(), __sync_fetch_and_sub(__VA_ARGS__))
#define __sync_fetch_and_or(...) (lockbench_full_fence(), __sync_fetch_and_or(__VA_ARGS__))
#define __sync_fetch_and_and(...) (lockbench_full_fence(), __sync_fetch_and_and(__VA_ARGS__))
#define __sync_fetch_and_xor(...) (lockbench_full_fence(), __sync_fetch_and_xor(__VA_ARGS__))
#define __sync_fetch_and_nand(...) (lockbench_full_fence(), __sync_fetch_and_nand(__VA_ARGS__))
#define __sync_add_and_fetch(...) (lockbench_full_fence(), __sync_add_and_fetch(__VA_ARGS__))
#define __sync_sub_and_fetch(...) (lockbench_full_fence(), __sync_sub_and_fetch(__VA_ARGS__))
#define __sync_or_and_fetch(...) (lockbench_full_fence(), __sync_or_and_fetch(__VA_ARGS__))
#define __sync_and_and_fetch(...) (lockbench_full_fence(), __sync_and_and_fetch(__VA_ARGS__))
#define __sync_xor_and_fetch(...) (lockbench_full_fence(), __sync_xor_and_fetch(__VA_ARGS__))
#define __sync_nand_and_fetch(...) (lockbench_full_fence(), __sync_nand_and_fetch(__VA_ARGS__))
#define __sync_bool_compare_and_swap(...)                                                          \
    (lockbench_full_fence(), __sync_bool_compare_and_swap(__VA_ARGS__))
#define __sync_val_compare_and_swap(...)                                                           \
    (lockbench_full_fence(), __sync_val_compare_and_swap(__VA_ARGS__))
