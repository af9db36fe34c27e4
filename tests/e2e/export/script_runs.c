#include "script_runs.h"

#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "common/format/samples.h"

static void define_line(struct builder *trace, unsigned id, const struct script_line *line)
{
	const char *path = scratch_path(line->file);
	struct stat status = {0};

	stat(path, &status);
	define_source_file(trace, id, SOURCE_PYTHON, path, (uint64_t)status.st_size,
			   (uint64_t)status.st_mtim.tv_sec * 1000000000 +
				   (uint64_t)status.st_mtim.tv_nsec);
	define_source(trace, id, id, line->line, line->function);
	if (line->wall_ns == 0)
		return;
	define_fact(trace, SAMPLES_SECTION, PYTHON_SAMPLES, FACT_TEXT, "sampled",
		    strlen("sampled"));
	define_line_time(trace, id, line->wall_ns);
}

void save_script_run(const char *name, const struct script_line *lines)
{
	struct builder *trace = new_trace(100);
	uint64_t time = 0;

	for (unsigned i = 0; lines[i].file; i++)
		define_line(trace, i + 1, &lines[i]);
	start_thread(trace, 100);
	for (unsigned i = 0; lines[i].file; i++) {
		const struct script_line *line = &lines[i];

		use_source(trace, i + 1);
		if (line->call) {
			enter(trace, time, line->call, INTEGERS(line->n, line->n, line->n));
			use_source(trace, 0);
			if (line->call == DGESV)
				leaf(trace, time, time + line->call_ns / 2, DGEMM,
				     INTEGERS(2, 3, 4));
			leave(trace, time + line->call_ns);
		}
		time += MAX(line->call_ns, line->wall_ns);
	}
	save_trace(trace, name, time);
}
