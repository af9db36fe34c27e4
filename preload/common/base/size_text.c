#include "common/base/size_text.h"

#include "common/base/count.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

bool parse_size(const char *text, uint64_t *size)
{
	static const char units[][3][4] = {
		{"", "B", "B"},	    {"K", "KB", "KiB"}, {"M", "MB", "MiB"},
		{"G", "GB", "GiB"}, {"T", "TB", "TiB"},
	};
	char *end;
	long long count = strtoll(text, &end, 10);
	for (size_t power = 0; power < COUNT(units); power++) {
		for (size_t i = 0; i < COUNT(*units); i++) {
			if (strcasecmp(end, units[power][i]) == 0 && count > 0 &&
			    count < LLONG_MAX >> (10 * power)) {
				*size = (uint64_t)count << (10 * power);
				return true;
			}
		}
	}
	return false;
}
