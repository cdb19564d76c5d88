/* Changes the words that C and C++ spell differently into ones that both accept. */
#pragma once

/* An atomic type becomes LB_ATOMIC(type). */
const char *with_common_spellings(const char *source);
