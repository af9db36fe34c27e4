/* Reading memory that may not be there. */
#ifndef DIAGTRACE_RUNTIME_SAFE_READ_H
#define DIAGTRACE_RUNTIME_SAFE_READ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

/* Memory is readable or not in steps of this size, on every processor. */
#define SMALLEST_PAGE 4096

/* Pages that cannot be read give zeros. Fails only if the kernel will not do the reading. Changes
 * errno. */
bool read_safely(void *destination, uintptr_t source, size_t size);

/* Copies the pieces, of 64 KiB in all at most, one after another. Fails unless all of them could be
 * read. Changes errno. */
bool gather_safely(void *destination, const struct iovec *pieces, size_t count);

#endif
