#include "runtime/environment.h"

#include "runtime/memory.h"

#include <string.h>
#include <unistd.h>

static char **find(const char *name)
{
	size_t length = strlen(name);
	for (char **entry = environ; entry && *entry; entry++)
		if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
			return entry;
	return NULL;
}

const char *environment_get(const char *name)
{
	char **entry = find(name);
	const char *value = entry ? *entry + strlen(name) + 1 : "";
	return *value ? value : NULL;
}

void environment_set(const char *name, const char *value)
{
	char *text = memory_keep(strlen(name) + strlen(value) + 2);
	if (!text)
		return;
	stpcpy(stpcpy(stpcpy(text, name), "="), value);

	char **entry = find(name);
	if (entry) {
		*entry = text;
		return;
	}
	size_t count = 0;
	while (environ[count])
		count++;
	char **longer = memory_keep((count + 2) * sizeof *longer);
	if (!longer)
		return;
	memcpy(longer, environ, count * sizeof *longer);
	longer[count] = text;
	environ = longer;
}
