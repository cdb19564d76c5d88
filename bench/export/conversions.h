/* C converts from a void pointer and to an enum without being asked, and C++ does not. */
#pragma once

/* Puts lb_convert(...) around each value that may need it. That does no harm to one that does not.
 */
const char *with_explicit_conversions(const char *source);
