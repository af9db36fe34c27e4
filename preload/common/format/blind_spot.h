/* How the preload tells the analyzer of what it could not trace. */
#ifndef DIAGTRACE_COMMON_FORMAT_BLIND_SPOT_H
#define DIAGTRACE_COMMON_FORMAT_BLIND_SPOT_H

#include <stdbool.h>
#include <stdio.h>

#define BLIND_SPOT_SECTION "blind_spots"

/* The fact for each of these has a file's path as its value. Its key is from the table below, with
 * .2, .3 and so on for further files. */
enum blind_spot {
	BLIND_SPOT_STATIC,
	BLIND_SPOT_DLMOPEN,
	BLIND_SPOT_UNHOOKED,
	BLIND_SPOT_UNPATCHED,
	BLIND_SPOT_COUNT,
};

static const struct {
	const char *key;
	const char *cause;
	const char *remedy; /* or NULL */
} blind_spots[BLIND_SPOT_COUNT] = {
	{"static", "has a numerical library linked statically; calls to it are not traced",
	 "DIAGTRACE_PATCH=1 (diag-analyze run --patch) traces them on x86-64, if the file is not "
	 "stripped"},
	{"dlmopen", "was loaded with dlmopen; calls to it are not traced", NULL},
	{"unhooked",
	 "was never hooked, as happens when it is built with -nostartfiles; calls to it "
	 "are not traced",
	 NULL},
	{"unpatched", "has functions that could not be patched; calls to them are not traced",
	 NULL},
};

#define BLIND_SPOT_KEY_SIZE 24
#define MOST_BLIND_SPOTS_OF_A_KIND 64

/* Counts one more file and makes its key, or gives false if there are too many. A fact supersedes
 * one with the same key, so each file after the first gets a number. */
static inline bool blind_spot_key(char key[BLIND_SPOT_KEY_SIZE], enum blind_spot spot,
				  unsigned *files)
{
	if (*files == MOST_BLIND_SPOTS_OF_A_KIND)
		return false;
	++*files;
	(void)snprintf(key, BLIND_SPOT_KEY_SIZE, *files > 1 ? "%s.%u" : "%s", blind_spots[spot].key,
		       *files);
	return true;
}

/* Facts about the functions that a process imports and that the catalog lacks: a list of the first
 * few, their number, and a list of the files that import them. */
#define UNCATALOGUED_FUNCTIONS "uncatalogued_functions"
#define UNCATALOGUED_COUNT "uncatalogued_count"
#define UNCATALOGUED_IMPORTERS "uncatalogued_importers"
#define UNCATALOGUED_CAUSE "which diagtrace does not know; such calls are not traced"

/* `diag-analyze run` puts the path of a file in this variable. A process that exits with no trace
 * writes its untraced_reason there. The letter goes at the offset of its own code, so that many
 * processes can share the file. */
#define UNTRACED_VARIABLE "DIAGTRACE_UNTRACED"

enum untraced_reason {
	UNTRACED_NO_LIBRARY = 'n',
	UNTRACED_LOADED = 'l',
	UNTRACED_STATIC = 's',
	UNTRACED_UNHOOKED = 'u',
	UNTRACED_STOPPED = 'f',
};

#endif
