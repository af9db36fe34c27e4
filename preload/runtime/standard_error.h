/* Writing to the program's standard error. If the program closes descriptor 2, the next file that
 * it opens takes that number, and our text must not end up in its data. */
#ifndef DIAGTRACE_RUNTIME_STANDARD_ERROR_H
#define DIAGTRACE_RUNTIME_STANDARD_ERROR_H

#include <stdbool.h>

/* At start-up, and when the program redirects the stream on purpose. */
void standard_error_note(void);

/* Says whether descriptor 2 is still the file that was noted. */
bool standard_error_is_in_place(void);

#endif
