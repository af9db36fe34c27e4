/* How the preload tells the analyzer of what it could not trace. */
#ifndef DIAGTRACE_COMMON_FORMAT_BLIND_SPOT_H
#define DIAGTRACE_COMMON_FORMAT_BLIND_SPOT_H

#define BLIND_SPOT_SECTION "blind_spots"

/* The fact for each of these has a file's path as its value. Its key is from the table below, with
 * .2, .3 and so on for further files. */
enum blind_spot {
	BLIND_SPOT_STATIC,
	BLIND_SPOT_DLMOPEN,
	BLIND_SPOT_UNHOOKED,
	BLIND_SPOT_COUNT,
};

static const struct {
	const char *key;
	const char *cause;
} blind_spots[BLIND_SPOT_COUNT] = {
	{"static", "has a numerical library linked statically; calls to it are not traced"},
	{"dlmopen", "was loaded with dlmopen; calls to it are not traced"},
	{"unhooked",
	 "was never hooked, as happens when it is built with -nostartfiles; calls to it "
	 "are not traced"},
};

/* The computing functions that are imported from AMD's libraries and are not in the catalog: a list
 * of the first of them, the number of them all, and a list of the files that import them. */
#define UNCATALOGUED_FUNCTIONS "uncatalogued_functions"
#define UNCATALOGUED_COUNT "uncatalogued_count"
#define UNCATALOGUED_IMPORTERS "uncatalogued_importers"
#define UNCATALOGUED_CAUSE "which diagtrace does not know; such calls are not traced"

/* Names a file of `diag-analyze run`. A process that exits with no trace puts a letter in it, at
 * the offset of that letter's code. */
#define UNTRACED_VARIABLE "DIAGTRACE_UNTRACED"

enum untraced_reason {
	UNTRACED_NO_LIBRARY = 'n',
	UNTRACED_LOADED = 'l',
	UNTRACED_STATIC = 's',
	UNTRACED_UNHOOKED = 'u',
	UNTRACED_STOPPED = 'f',
};

#endif
