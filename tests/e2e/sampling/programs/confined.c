/* Usage: confined refuse-perf|kill-perf|refuse-reading|kill-reading COMMAND...
 * Runs the command under a seccomp filter such as Docker's or systemd's. */
#include "support/programs/seccomp.h"

#include <err.h>
#include <string.h>

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "no command");

	forbid_system_call(strstr(argv[1], "perf") ? SYS_perf_event_open : SYS_process_vm_readv,
			   strstr(argv[1], "kill") ? SECCOMP_RET_KILL_PROCESS : REFUSE_WITH_EPERM);
	execvp(argv[2], argv + 2);
	err(127, "%s", argv[2]);
}
