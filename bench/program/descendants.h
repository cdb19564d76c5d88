/* Finds, signals and times all processes below one, which must adopt their orphans. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

/* A parent gets the signal before its children. Returns how many processes there were. */
size_t descendants_signal(pid_t ancestor, int signal);
/* The time that one process has spent in the kernel, in whole clock ticks, or 0 if it has gone. */
uint64_t process_kernel_ns(pid_t process);
/* This includes those that have ended and were waited for. */
uint64_t descendants_cpu_ns(pid_t ancestor);
