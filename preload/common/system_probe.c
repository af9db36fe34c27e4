#include "common/system_probe.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#define MAX_CPUS 8192

struct probe {
	fact_sink *sink;
	void *context;
	const char *section;
};

static char buffer[FACT_MAX_LENGTH];

static void report(const struct probe *probe, const char *key, enum fact_kind kind,
		   const char *value, size_t length)
{
	probe->sink(probe->context, &(struct fact){probe->section, key, kind, value, length});
}

static void report_text(const struct probe *probe, const char *key, const char *text)
{
	report(probe, key, FACT_TEXT, text, strlen(text));
}

static void report_number(const struct probe *probe, const char *key, uint64_t number)
{
	report(probe, key, FACT_NUMBER, buffer,
	       snprintf(buffer, sizeof buffer, "%" PRIu64, number));
}

static void report_errno(const struct probe *probe, const char *key, const char *source)
{
	report(probe, key, FACT_FAILURE, buffer,
	       snprintf(buffer, sizeof buffer, "%s: %s", source, strerror(errno)));
}

/* Reads the start of a file into the buffer, as a string. */
static ssize_t read_start(const char *path, size_t limit)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return -1;
	size_t length = 0;
	ssize_t count;
	while ((count = read(file, buffer + length, limit - 1 - length)) > 0)
		length += count;
	close(file);
	buffer[length] = '\0';
	return count < 0 ? -1 : (ssize_t)length;
}

/* Reports the value on the line that starts with `label`, as in `label : value` or `LABEL="value"`.
 * A page is enough, and the kernel takes long over all of cpuinfo on a large machine. */
static void report_labelled(const struct probe *probe, const char *key, const char *path,
			    const char *label)
{
	if (read_start(path, 4096) < 0) {
		report_errno(probe, key, path);
		return;
	}
	const char *line = buffer;
	while (line && strncmp(line, label, strlen(label)) != 0) {
		line = strchr(line, '\n');
		line = line ? line + 1 : NULL;
	}
	if (!line) {
		report(probe, key, FACT_FAILURE, buffer,
		       snprintf(buffer, sizeof buffer, "%s has no %s", path, label));
		return;
	}
	const char *value = line + strlen(label);
	value += strspn(value, " \t:=\"");
	report(probe, key, FACT_TEXT, value, strcspn(value, "\"\n"));
}

void probe_process(fact_sink *sink, void *context)
{
	const struct probe probe = {sink, context, "run"};

	ssize_t length = read_start("/proc/self/cmdline", sizeof buffer);
	if (length < 0)
		report_errno(&probe, "argv", "/proc/self/cmdline");
	else
		report(&probe, "argv", FACT_LIST, buffer, length);

	if (getcwd(buffer, sizeof buffer))
		report_text(&probe, "directory", buffer);
	else
		report_errno(&probe, "directory", "getcwd");
}

static void probe_hardware(const struct probe *probe)
{
	report_labelled(probe, "cpu", "/proc/cpuinfo", "model name");
	report_number(probe, "online_cores", get_nprocs());

	static cpu_set_t usable[MAX_CPUS / CPU_SETSIZE];
	if (sched_getaffinity(0, sizeof usable, usable) == 0)
		report_number(probe, "usable_cores", CPU_COUNT_S(sizeof usable, usable));
	else
		report_errno(probe, "usable_cores", "sched_getaffinity");

	struct sysinfo system;
	if (sysinfo(&system) == 0)
		report_number(probe, "memory_bytes", (uint64_t)system.totalram * system.mem_unit);
	else
		report_errno(probe, "memory_bytes", "sysinfo");
}

static void probe_os(const struct probe *probe)
{
	report_labelled(probe, "distribution", "/etc/os-release", "PRETTY_NAME");

	static struct utsname names;
	if (uname(&names) == 0) {
		report_text(probe, "kernel", names.release);
		report_text(probe, "architecture", names.machine);
	} else {
		report_errno(probe, "kernel", "uname");
	}
	report_text(probe, "glibc", gnu_get_libc_version());
}

static void probe_variables(const struct probe *probe, const char *const *names)
{
	for (; *names; names++) {
		const char *value = getenv(*names);
		if (value)
			report_text(probe, *names, value);
	}
}

static const char *const threading_variables[] = {
	"OMP_NUM_THREADS",	"OMP_THREAD_LIMIT", "OMP_DYNAMIC",
	"OMP_PROC_BIND",	"OMP_PLACES",	    "OMP_MAX_ACTIVE_LEVELS",
	"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "BLIS_NUM_THREADS",
	"MKL_NUM_THREADS",	"MKL_DYNAMIC",	    "MKL_DOMAIN_NUM_THREADS",
	"MKL_THREADING_LAYER",	"KMP_AFFINITY",	    NULL,
};

/* An allow-list: a trace gets attached to bug reports, and environments hold secrets. */
static const char *const other_variables[] = {
	"LD_PRELOAD",
	"LD_LIBRARY_PATH",
	"OPENBLAS_CORETYPE",
	"MKL_INTERFACE_LAYER",
	"CUDA_VISIBLE_DEVICES",
	"CUDA_LAUNCH_BLOCKING",
	"NVIDIA_TF32_OVERRIDE",
	"DIAGTRACE_INCLUDE",
	"DIAGTRACE_EXCLUDE",
	"DIAGTRACE_LEVELS",
	NULL,
};

void probe_machine(fact_sink *sink, void *context)
{
	probe_hardware(&(struct probe){sink, context, "hardware"});
	probe_os(&(struct probe){sink, context, "os"});
	probe_variables(&(struct probe){sink, context, "threading"}, threading_variables);
	probe_variables(&(struct probe){sink, context, "environment"}, other_variables);
}
