/* The handles and descriptors that the program has made, by address, with what it has set in them.
 * Only the first use of an address takes the lock. */
#ifndef DIAGTRACE_FEATURES_STATE_OBJECTS_H
#define DIAGTRACE_FEATURES_STATE_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

#define OBJECT_ATTRIBUTES 24

/* Starts a new identity, with no attribute known. */
void object_create(uint64_t address);
void object_destroy(uint64_t address);

/* NULL makes the attribute unknown. */
void object_set(uint64_t address, uint64_t attribute, const int64_t *value);
bool object_get(uint64_t address, uint64_t attribute, int64_t *value);

/* The id that the trace knows this handle by, or 0. It need not have been seen being created. */
uint32_t object_handle_id(uint64_t address);

/* Makes every attribute unknown for good. Call it if a function that sets them could not be
 * hooked. */
void objects_distrust(void);

#endif
