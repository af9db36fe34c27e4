#include "common/probe/system_library.h"

#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/base/words.h"
#include "common/catalog/catalog.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const folders[] = {"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
				      "/usr/lib64", "/usr/lib"};

const char *system_library_path(const char *family)
{
	const struct catalog_family *known = catalog_find_family(family);
	const char *sonames = known ? catalog_text(known->system_sonames) : "";
	for (char soname[WORD_SIZE]; copy_next_word(&sonames, soname);) {
		for (size_t i = 0; i < COUNT(folders); i++) {
			char link[PATH_MAX];
			char path[PATH_MAX];
			snprintf(link, sizeof link, "%s/%s", folders[i], soname);
			if (realpath(link, path))
				return intern_text(path);
		}
	}
	return NULL;
}

/* Debian gives each implementation a folder, in which libblas.so.3 forwards to a file beside it.
 * Any file in that folder counts as the system's library. */
bool is_system_library(const char *family, const char *path)
{
	const char *system = system_library_path(family);
	if (!system || strcmp(system, path) == 0)
		return system != NULL;
	size_t folder_length = strrchr(system, '/') - system;
	for (size_t i = 0; i < COUNT(folders); i++)
		if (strlen(folders[i]) == folder_length &&
		    strncmp(folders[i], system, folder_length) == 0)
			return false;
	return strncmp(path, system, folder_length + 1) == 0 &&
	       !strchr(path + folder_length + 1, '/');
}
