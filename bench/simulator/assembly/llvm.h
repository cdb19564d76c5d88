/* Prepares clang's intermediate code for its thread instrumentation, which leaves out some accesses
 * and makes every compare-and-swap a strong one. */
#pragma once
#include "system/error.h"

/* Marks every function for instrumentation. It fails with ERROR_UNSUPPORTED for an atomic operation
 * that has no hook. */
bool rewrite_llvm_ir(const char *ir, const char **rewritten, struct error *error);

/* Gives every function this attribute, and takes away the one that forbids instrumentation. */
const char *llvm_ir_with_attribute(const char *ir, const char *attribute);
