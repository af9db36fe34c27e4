#include "runtime/settings.h"

#include <string.h>
#include <strings.h>

struct settings settings = {
	.output = TRACE_DEFAULT_NAME,
	.max_size = (uint64_t)1 << 30,
	.levels = UINT32_MAX,
};

bool settings_parse_flags(const char *list, const char *const *names, unsigned *flags)
{
	unsigned sum = 0;
	for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
		size_t length = strcspn(list, ", ");
		unsigned i = 0;
		while (names[i] &&
		       (strlen(names[i]) != length || strncasecmp(names[i], list, length) != 0))
			i++;
		if (!names[i])
			return false;
		sum |= i;
		list += length;
	}
	*flags = sum;
	return true;
}
