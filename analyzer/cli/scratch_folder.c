#include "cli/scratch_folder.h"

#include "base/message.h"
#include "cli/empty_run.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *folder;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	remove(path);
	return 0;
}

void scratch_folder_remove(void)
{
	const int open_folders = 16;
	if (folder)
		nftw(folder, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	free(folder);
	folder = NULL;
}

const char *scratch_folder_make(void)
{
	static bool is_registered;

	is_registered = is_registered || atexit(scratch_folder_remove) == 0;
	char *name = temporary_name();
	folder = mkdtemp(name);
	if (!folder) {
		print_message("%s: %s", name, strerror(errno));
		free(name);
	}
	return folder;
}
