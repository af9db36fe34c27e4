#include "analyzer.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void save_trace(struct builder *trace, const char *name, uint64_t exit_time)
{
	finish_trace(trace, exit_time);
	write_file(name, trace->bytes, trace->size);
	free_trace(trace);
}

void forget_waits(const char *input)
{
	glob_t found;

	cr_assert_eq(glob(formatted("%s{,/*.bin}", scratch_path(input)), GLOB_BRACE, NULL, &found),
		     0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct trace_header header;
		int file = open(found.gl_pathv[i], O_RDWR | O_CLOEXEC);

		if (file < 0)
			continue;
		cr_assert_eq(pread(file, &header, sizeof header, 0), sizeof header);
		header.flags &= ~TRACE_HAS_CPU_WAIT;
		cr_assert_eq(pwrite(file, &header, sizeof header, 0), sizeof header);
		close(file);
	}
}

void save_sample(void)
{
	struct builder *trace = new_trace(100);

	start_thread(trace, 100);
	enter(trace, 1000, DGESV, INTEGERS(8, 1));
	enter(trace, 1100, DGETRF, INTEGERS(8, 8));
	leaf(trace, 1200, 1700, DGEMM, INTEGERS(10, 20, 5));
	leaf(trace, 2000, 3500, DGEMM, INTEGERS(10, 20, 5));
	leave(trace, 4100);
	leave(trace, 5000);
	leaf(trace, 6000, 6010, DGEQRF, INTEGERS(4, 4, -1));
	leaf(trace, 6100, 6400, DGEQRF, INTEGERS(4, 4, 64));
	start_thread(trace, 101);
	leaf(trace, 1500, 2190, DDOT, INTEGERS(345));
	save_trace(trace, "trace.bin", 10000);
}

void save_process(const char *name, uint32_t pid, const char *run)
{
	struct builder *trace = new_trace(pid);

	snprintf(trace->header.run, sizeof(trace->header.run), "%s", run);
	start_thread(trace, pid);
	leaf(trace, 10, 20, DDOT, INTEGERS(pid));
	save_trace(trace, name, 100);
}

struct outcome trace_workload(const char *words)
{
	return run_ok(COMMAND(.argv = steps("workload", words), .traced = true));
}

char *quiet_output(const char *const *arguments)
{
	struct outcome outcome = run_analyzer(arguments);

	cr_assert(outcome.status == 0 && !*outcome.err, "%s gave status %d:\n%s", arguments[0],
		  outcome.status, outcome.err);
	return outcome.out;
}

struct outcome run_script(const char *script)
{
	return run(COMMAND(.argv = LIST("sh", "-c", script, build_path("diag-analyze"),
					program_path("workload"))));
}
