#include "sampling_support.h"

#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

const cJSON *report_of_run(void)
{
	return parse_json(read_file("report.json", NULL));
}

const cJSON *report_of(const char *input)
{
	return parse_json(analyze("report", "--format", "json", input).out);
}

void require_perf_events(void)
{
	struct perf_event_attr attributes = {
		.size = sizeof(attributes),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.exclude_kernel = true,
		.exclude_hv = true,
	};
	long descriptor = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, 0);

	if (descriptor < 0)
		skip_as_expected(KERNEL_LIMIT, "perf_event_open is refused");
	close((int)descriptor);
}

const char *const *confined(const char *filter)
{
	const char *const *start = EXTENDED(NULL, program_path("confined"), filter);

	if (run(COMMAND(.argv = EXTENDED(start, "true"))).status == 77)
		skip_as_expected(KERNEL_LIMIT, "there is no seccomp");
	return start;
}

double sampled_ns(const cJSON *report, const char *file, const char *symbol)
{
	double ns = 0;
	const cJSON *object;
	const cJSON *named;

	cJSON_ArrayForEach(object, json_at(report, "time.elsewhere")) {
		if (strcmp(basename(json_string(object, "object")), file) != 0)
			continue;
		ns += symbol ? 0 : json_number(object, "cpu_ns");
		cJSON_ArrayForEach(named, json_at(object, "symbols")) {
			if (symbol && strcmp(json_string(named, "name"), symbol) == 0)
				ns += json_number(named, "cpu_ns");
		}
	}
	return ns;
}

double line_wall_ns(const cJSON *report, const char *function, int line)
{
	double ns = 0;
	const cJSON *row;

	cJSON_ArrayForEach(row, json_at(report, "lines")) {
		const char *name = cJSON_GetStringValue(json_at(row, "function"));

		if (name && strcmp(name, function) == 0 &&
		    cJSON_IsNumber(json_at(row, "wall_ns")) &&
		    (line == 0 || json_number(row, "line") == line))
			ns += json_number(row, "wall_ns");
	}
	return ns;
}

void assert_between(double value, double least, double most, const char *what)
{
	cr_assert(value >= least && value <= most, "%s is %.0f, and not from %.0f to %.0f", what,
		  value, least, most);
}
