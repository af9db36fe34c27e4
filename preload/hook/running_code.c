#include "hook/running_code.h"

#include <sys/stat.h>

bool is_hooking_running_code;

/* The folder has two links of its own, and one for each thread. */
bool other_threads_may_run_code(void)
{
	struct stat tasks;
	return is_hooking_running_code &&
	       (stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink != 3);
}
