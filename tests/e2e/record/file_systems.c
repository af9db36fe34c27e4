/* Real FUSE and btrfs mounts. Each lies in a mount namespace of its own, and goes with it. */
#include <unistd.h>

#include "support/subjects.h"

/* The script has the program as $0, and as $TRACED the setting that traces it. */
static struct outcome on_mount(const char *mount, const char *script)
{
	const char *unshare = require_command("unshare", "util-linux");

	if (geteuid() != 0)
		skip_as_expected(PRIVILEGES, "mounting this file system needs root");
	make_folder("under");
	make_folder("disk");

	struct outcome outcome =
		run(COMMAND(.argv = LIST(unshare, "-m", "sh", "-c",
					 formatted("%s || exit 77; (cd disk; %s); umount disk",
						   mount, script),
					 program_path("process")),
			    .env = LIST(formatted("TRACED=LD_PRELOAD=%s", platform_tracer()))));

	if (outcome.status == 77)
		skip_as_expected(KERNEL_LIMIT, "cannot mount: %s", outcome.err);
	return outcome;
}

#define CRASH "ulimit -c 0; env \"$TRACED\" \"$0\" dots=7000 crash"

Test(file_systems, a_crash_on_fuse_keeps_the_call_that_it_died_in)
{
	require_command("bindfs", "bindfs");
	on_mount("bindfs under disk", CRASH);
	cr_assert_eq(own_calls("under/trace.bin", "ddot"), 7001);
	assert_contains(analyze("check", "under").out, "the process died in ddot");
}

Test(file_systems, a_crash_where_files_cannot_be_mapped_is_not_passed_as_healthy)
{
	require_command("bindfs", "bindfs");
	on_mount("bindfs -o direct_io under disk", CRASH);
	assert_starts_incomplete("under/trace.bin", "any that the process died in");
}

/* Once its pages have been written out, each later store to them needs a new block. */
Test(file_systems, a_full_copy_on_write_disk_stops_recording_and_the_trace_says_so)
{
	require_command("mkfs.btrfs", "btrfs-progs");

	struct outcome outcome = on_mount(
		"truncate -s 128M image && mkfs.btrfs -q image >/dev/null && mount -o loop image "
		"disk",
		"env \"$TRACED\" \"$0\" dots=700 'shell=for i in 1 2 3 4 5 6; do sync -f .; "
		"dd if=/dev/zero of=fill$i bs=$((i > 2 ? 4096 : 1048576)) count=4000 2>&-; done; "
		"sync -f .' dots=7000; echo status $?; cp trace.bin ..");

	cr_assert_str_eq(outcome.out, "2800\n28000\nstatus 0\n");
	assert_contains(outcome.err, "later calls are not recorded");
	cr_assert_geq(assert_dots_in_order(read_calls("trace.bin")), 700);
	assert_starts_incomplete("trace.bin", "recording stopped early");
	assert_lacks(analyze("check").out, "unfinished-call");
	unlink(scratch_path("image"));
}
