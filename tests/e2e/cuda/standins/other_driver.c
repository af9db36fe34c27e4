/* A driver with a copy that is newer than the headers that the catalog was extracted from. */
#include "device.h"

#include <stddef.h>

int cuMemcpyWithAttributesAsync(UNUSED void *to, UNUSED void *from, UNUSED size_t size,
				UNUSED void *attributes, UNUSED void *stream)
{
	return 0;
}
