#include "features/blind_spots/observer.h"

#include <unistd.h>

#include "features/blind_spots/uncatalogued.h"
#include "features/blind_spots/unhooked.h"
#include "features/blind_spots/untraced_libraries.h"

static unsigned slot;
static pid_t first_pid;

static void note_first_pid(void)
{
	first_pid = getpid();
}

/* The child of a fork does not look: the loader's lock may have been held when it was made. */
static void report(void)
{
	if (getpid() == first_pid)
		blind_spots_report();
}

static void examine(const struct elf_object *object, struct module *module)
{
	blind_spots_examine(object, module);
	note_untraced_library(module->soname);
}

const struct observer blind_spots_observer = {
	.slot = &slot,
	.on = {[PROCESS_STARTING] = note_first_pid, [PROCESS_EXITED] = report},
	.object_loaded = examine,
	.objects_scanned = note_uncatalogued_imports,
};
