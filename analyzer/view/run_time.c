#include "view/run_time.h"

#include "base/demangle.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/base/safe_text.h"
#include "common/base/words.h"
#include "common/call/call_text.h"
#include "common/catalog/libraries.h"
#include "common/format/samples.h"
#include "model/coverage.h"
#include "model/facts.h"
#include "view/places.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A part of the run smaller than this gets no row of its own, and no advice on measuring it. */
#define LEAST_SHARE 0.02
#define LEAST_SHARE_FOR_A_HINT 0.1
#define LEAST_NS_FOR_A_HINT 50000000
#define LEAST_NS_TO_SPLIT 50000000 /* a shorter time has too few samples */
#define LONGEST_LIBRARY_LIST 120

static double share_of(const struct run_time *time, uint64_t ns)
{
	return time->lifetimes_ns ? (double)ns / (double)time->lifetimes_ns : 0;
}

static void start_row_of(FILE *out, uint64_t ns, uint64_t whole_ns)
{
	double percent = whole_ns ? 100 * ((double)ns / (double)whole_ns) : 0;
	fprintf(out, "%7s ", duration_text(ns).text);
	if (percent < 0.5 && ns > 0)
		fputs(" <1%  ", out);
	else if (percent >= 99.5 && ns < whole_ns)
		fputs(">99%  ", out);
	else
		fprintf(out, "%3.0f%%  ", percent);
}

static void start_row(FILE *out, const struct run_time *time, uint64_t ns)
{
	start_row_of(out, ns, time->lifetimes_ns);
}

static uint64_t whole_of(const struct device_use *use)
{
	return use->busy_ns + use->copy_ns + use->gap_ns + use->outside_ns;
}

/* The host's rows count a launcher's time once, so the devices share it. */
static double busy_share(const struct run_time *time, const struct device_use *use)
{
	uint64_t whole_ns = whole_of(use) + time->launcher_ns / time->device_count;
	return (double)use->busy_ns / (double)MAX(whole_ns, 1);
}

static void print_device_share(FILE *out, const char *words, const struct run_time *time,
			       const struct device_use *use)
{
	fprintf(out, "%s %.0f%% (GPU %" PRIu32 " of %s %" PRIu32 ")", words,
		100 * busy_share(time, use), use->device,
		use->process->rank >= 0 ? "rank" : "process",
		use->process->rank >= 0 ? (uint32_t)use->process->rank : use->process->pid);
}

/* Several devices share the rows, and the least and most busy are named. */
static void print_device_rows(FILE *out, const struct run_time *time)
{
	struct device_use sum = {.outside_ns = time->launcher_ns, .is_complete = true};
	const struct device_use *least = time->devices;
	const struct device_use *most = time->devices;
	for (size_t i = 0; i < time->device_count; i++) {
		const struct device_use *use = &time->devices[i];
		sum.busy_ns += use->busy_ns;
		sum.copy_ns += use->copy_ns;
		sum.gap_ns += use->gap_ns;
		sum.outside_ns += use->outside_ns;
		sum.longest_gap_ns = MAX(sum.longest_gap_ns, use->longest_gap_ns);
		sum.is_complete &= use->is_complete;
		least = busy_share(time, use) < busy_share(time, least) ? use : least;
		most = busy_share(time, use) >= busy_share(time, most) ? use : most;
	}
	uint64_t whole_ns = whole_of(&sum);
	start_row_of(out, sum.busy_ns, whole_ns);
	fputs("GPU busy", out);
	if (time->device_count > 1) {
		fprintf(out, ", summed over %zu:", time->device_count);
		print_device_share(out, " from", time, least);
		print_device_share(out, " to", time, most);
	}
	fputc('\n', out);
	if (sum.copy_ns > 0) {
		start_row_of(out, sum.copy_ns, whole_ns);
		fputs("GPU copying, with no kernel running\n", out);
	}
	if (!sum.is_complete) {
		start_row_of(out, sum.gap_ns + sum.outside_ns, whole_ns);
		fputs("GPU not known: some of its work was not measured\n", out);
		return;
	}
	start_row_of(out, sum.gap_ns, whole_ns);
	fputs("GPU idle", out);
	if (sum.longest_gap_ns > MAX(sum.gap_ns / 4, whole_ns / 50))
		fprintf(out, "; the longest gap was %s", duration_text(sum.longest_gap_ns).text);
	fputc('\n', out);
	start_row_of(out, sum.outside_ns, whole_ns);
	fputs("before the GPU's first work, and after its last\n", out);
}

/* The two bases differ if a process has several devices, or none. */
static void print_host_heading(FILE *out, const struct run_time *time)
{
	uint64_t devices_ns = time->launcher_ns;
	for (size_t i = 0; i < time->device_count; i++)
		devices_ns += whole_of(&time->devices[i]);
	fputs("Meanwhile, on the host", out);
	if (fabs(share_of(time, devices_ns) - 1) >= LEAST_SHARE)
		fprintf(out, " (of %s; the GPU rows are of %s)",
			duration_text(time->lifetimes_ns).text, duration_text(devices_ns).text);
	fputs(":\n", out);
}

/* Where threads' calls overlap, each library has its share of the time that they cover. */
static uint64_t covered_by(const struct run_time *time, uint64_t ns)
{
	double share = time->traced_ns ? (double)ns / (double)time->traced_ns : 0;
	return (uint64_t)(MIN(share, 1) * (double)time->covered_ns);
}

static void print_mpi_row(FILE *out, const struct run_time *time)
{
	start_row(out, time, covered_by(time, time->mpi_ns));
	fputs("MPI", out);
	if (time->mpi_calls > 0)
		fprintf(out, ", %" PRIu64 " call%s", time->mpi_calls, plural(time->mpi_calls));
	if (time->nested_mpi_ns > 0)
		fprintf(out, "; %s was inside other libraries' calls",
			duration_text(time->nested_mpi_ns).text);
	fputc('\n', out);
}

static void print_library_row(FILE *out, const struct run_time *time,
			      const struct library_time *library)
{
	uint64_t ns = time_without_mpi(library);
	start_row(out, time, covered_by(time, ns));
	print_plain(out, library->title);
	fprintf(out, ", %" PRIu64 " call%s", library->calls, plural(library->calls));
	if (time->has_overlap)
		fprintf(out, " (%s on all threads together)", duration_text(ns).text);
	if (library->device_ns)
		fprintf(out, "; %s on the device", duration_text(library->device_ns).text);
	fputc('\n', out);
}

/* NULL unless the file is part of an interpreter. */
static const char *interpreter_in(const char *path)
{
	static const char *const interpreters[][2] = {
		{"Python", "python python[23]* libpython3*"},
		{"R", "libR.so"},
		{"Octave", "liboctinterp.so*"},
		{"Julia", "libjulia-internal.so*"},
	};
	for (size_t i = 0; i < COUNT(interpreters); i++)
		if (matches_any_glob(interpreters[i][1], basename(path)))
			return interpreters[i][0];
	return NULL;
}

/* As in pocketfft (scipy). The caller frees it. */
static char *name_of_object(const char *path)
{
	const char *file = basename(path);
	const struct untraced_library *known = catalog_untraced;
	while (known->name && !matches_any_glob(catalog_text(known->sonames), file))
		known++;
	if (interpreter_in(path))
		return format_text("%s itself", interpreter_in(path));
	const char *name = known->name ? catalog_text(known->name) : file;
	const char *suffix = strstr(name, ".cpython-");
	int length = suffix ? (int)(suffix - name) : (int)strlen(name);
	const char *package;
	int package_length = python_package_of(path, &package);
	return package_length ? format_text("%.*s (%.*s)", length, name, package_length, package)
			      : format_text("%.*s", length, name);
}

/* A C++ name is cut before its parameters and the arguments of its templates. */
static size_t length_to_show(const char *name)
{
	const char *end = name;
	do
		end += strcspn(end, "<(");
	while (skip_prefix(&end, "(anonymous namespace)"));
	return end > name ? (size_t)(end - name) : strlen(name);
}

static void print_main_symbol(FILE *out, const struct object_time *object)
{
	if (object->symbol_count == 0 ||
	    object->symbols[0].cpu_ns < MAX(object->cpu_ns / 2, LEAST_NS_TO_SPLIT))
		return;
	const char *name = demangled(object->symbols[0].name);
	skip_prefix(&name, "void ");
	char *shorter = checked(strndup(name, length_to_show(name)));
	fputs(", mostly ", out);
	print_plain(out, shorter);
	free(shorter);
}

/* By chance, the samples may add up to more than the time that is left. */
static void print_sampled_rows(FILE *out, const struct run_time *time, uint64_t rest_ns,
			       size_t most_objects)
{
	double sampled_ns = (double)time->elsewhere_wall_ns;
	double scale = sampled_ns > (double)rest_ns ? (double)rest_ns / sampled_ns : 1;
	double unshown_ns = sampled_ns * scale;
	size_t shown = 0;
	for (; shown < time->elsewhere_count && shown < most_objects; shown++) {
		const struct object_time *object = &time->elsewhere[shown];
		uint64_t ns = (uint64_t)((double)object->wall_ns * scale);
		if (share_of(time, ns) < LEAST_SHARE)
			break;
		char *name = name_of_object(object->path);
		start_row(out, time, ns);
		fputs("not traced: ", out);
		print_plain(out, name);
		if (!interpreter_in(object->path))
			print_main_symbol(out, object);
		fputc('\n', out);
		free(name);
		unshown_ns -= (double)ns;
	}
	if (unshown_ns > 0 && share_of(time, (uint64_t)unshown_ns) >= LEAST_SHARE) {
		start_row(out, time, (uint64_t)unshown_ns);
		fprintf(out, "not traced: %zu other file%s of code\n",
			time->elsewhere_count - shown, plural(time->elsewhere_count - shown));
	}
	uint64_t unsampled_ns = sampled_ns < (double)rest_ns ? rest_ns - (uint64_t)sampled_ns : 0;
	if (share_of(time, unsampled_ns) >= LEAST_SHARE) {
		start_row(out, time, unsampled_ns);
		fputs("not traced: in the kernel, asleep or waiting\n", out);
	}
}

static const struct fact *sampling_fact(const struct inputs *inputs, const char *key)
{
	const struct fact *fact = NULL;
	for (size_t i = 0; i < inputs->count && !fact; i++)
		fact = fact_of(inputs_process(inputs, i), SAMPLES_SECTION, key);
	return fact;
}

static void print_hints(const struct view *view, const struct inputs *inputs)
{
	FILE *out = view->out;
	const struct fact *native = sampling_fact(inputs, NATIVE_SAMPLES);
	const struct fact *python = sampling_fact(inputs, PYTHON_SAMPLES);
	const char *hint = NULL;
	if (!native)
		hint = "To see what took the rest, run the program with `diag-analyze run -- "
		       "PROGRAM`.";
	else if (native->kind == FACT_FAILURE && has_prefix(native->value, PERF_REFUSED))
		hint = "To name the rest: sysctl kernel.perf_event_paranoid=2, or in Docker "
		       "--cap-add PERFMON.";
	else if (native->kind == FACT_FAILURE)
		hint = "To name the rest, let perf lock more memory: raise ulimit -l or "
		       "kernel.perf_event_mlock_kb.";
	if (hint)
		fprintf(out, "%s%s%s\n", view->style.faint, hint, view->style.reset);
	const char *library = unpatched_library(inputs);
	if (library)
		fprintf(out, "%sTo see the numerical calls inside %s, set DIAGTRACE_PATCH=1.%s\n",
			view->style.faint, library, view->style.reset);
	if (python && python->kind == FACT_FAILURE) {
		fputs("Lines have no wall time: ", out);
		print_plain(out, python->value);
		fputs(".\n", out);
	}
}

static void print_cpu_time(FILE *out, const struct run_time *time)
{
	if (!time->knows_cpu_time)
		return;
	fprintf(out, "CPU time was %s", duration_text(time->cpu_ns).text);
	if (time->knows_cpu_wait)
		fprintf(out, ", and threads waited %s for a core",
			duration_text(time->cpu_wait_ns).text);
	fputs(".\n", out);
}

void print_run_time_heading(const struct view *view, const struct inputs *inputs)
{
	fprintf(view->out, "\n%sWhere the time went%s", view->style.heading, view->style.reset);
	if (inputs->count > 1)
		fprintf(view->out, ", summed over %zu processes", inputs->count);
	fputc('\n', view->out);
}

static void print_unsampled_row(FILE *out, const struct run_time *time, uint64_t rest_ns,
				const struct inputs *inputs)
{
	start_row(out, time, rest_ns);
	fputs(time->calls > 0 ? "not traced" : "not traced; no call to a traced library was seen",
	      out);
	char *libraries = untraced_libraries_text(inputs);
	if (*libraries && share_of(time, rest_ns) >= LEAST_SHARE_FOR_A_HINT) {
		fputs("; the program also loaded ", out);
		print_shortened(out, libraries, LONGEST_LIBRARY_LIST);
	}
	free(libraries);
	fputc('\n', out);
}

void print_run_time_text(const struct view *view, const struct run_time *time,
			 const struct inputs *inputs, size_t most_objects)
{
	FILE *out = view->out;
	uint64_t rest_ns = time->lifetimes_ns - MIN(time->covered_ns, time->lifetimes_ns);
	if (time->device_count > 0) {
		print_device_rows(out, time);
		print_host_heading(out, time);
	}
	for (size_t i = 0; i < time->library_count; i++)
		if (time->libraries[i].calls > 0)
			print_library_row(out, time, &time->libraries[i]);
	if (time->mpi_ns > 0)
		print_mpi_row(out, time);
	if (time->elsewhere_count > 0 && rest_ns >= LEAST_NS_TO_SPLIT &&
	    share_of(time, rest_ns) >= 2 * LEAST_SHARE) {
		print_sampled_rows(out, time, rest_ns, most_objects);
	} else {
		print_unsampled_row(out, time, rest_ns, inputs);
	}
	print_cpu_time(out, time);
	if (time->has_summed_device_time)
		fputs("A summary does not say when the GPU worked, so its idle time is not "
		      "known.\n",
		      out);
	if (share_of(time, rest_ns) >= LEAST_SHARE_FOR_A_HINT && rest_ns >= LEAST_NS_FOR_A_HINT)
		print_hints(view, inputs);
}

static cJSON *object_json(const struct object_time *object)
{
	cJSON *item = cJSON_CreateObject();
	json_add(item, "object", json_text(object->path));
	json_add(item, "cpu_ns", json_count(object->cpu_ns));
	json_add(item, "wall_ns", json_count(object->wall_ns));
	cJSON *symbols = json_add(item, "symbols", cJSON_CreateArray());
	for (size_t i = 0; i < object->symbol_count; i++) {
		cJSON *symbol = json_append_object(symbols);
		json_add(symbol, "name", json_text(demangled(object->symbols[i].name)));
		json_add(symbol, "cpu_ns", json_count(object->symbols[i].cpu_ns));
	}
	return item;
}

static cJSON *known_time(uint64_t ns, bool is_known)
{
	return is_known ? json_count(ns) : cJSON_CreateNull();
}

static cJSON *device_json(const struct device_use *use)
{
	cJSON *item = cJSON_CreateObject();
	const struct process *process = use->process;
	json_add(item, "pid", json_count(process->pid));
	json_add(item, "rank",
		 process->rank >= 0 ? json_count((uint64_t)process->rank) : cJSON_CreateNull());
	json_add(item, "device", json_count(use->device));
	json_add(item, "busy_ns", json_count(use->busy_ns));
	json_add(item, "copy_ns", json_count(use->copy_ns));
	json_add(item, "idle_ns", known_time(use->gap_ns, use->is_complete));
	json_add(item, "outside_ns", known_time(use->outside_ns, use->is_complete));
	return item;
}

cJSON *run_time_json(const struct run_time *time, const struct inputs *inputs)
{
	cJSON *item = cJSON_CreateObject();
	json_add(item, "wall_ns", known_time(time->wall_ns, inputs->count > 0));
	json_add(item, "cpu_ns", known_time(time->cpu_ns, time->knows_cpu_time));
	json_add(item, "cpu_wait_ns", known_time(time->cpu_wait_ns, time->knows_cpu_wait));
	json_add(item, "traced_ns", known_time(time->traced_ns, inputs->count > 0));
	json_add(item, "mpi_ns", known_time(time->mpi_ns, inputs->count > 0));
	json_add(item, "untraced_ns",
		 known_time(time->lifetimes_ns - MIN(time->covered_ns, time->lifetimes_ns),
			    inputs->count > 0));
	cJSON *elsewhere =
		json_add(item, "elsewhere",
			 time->has_native_samples ? cJSON_CreateArray() : cJSON_CreateNull());
	for (size_t i = 0; time->has_native_samples && i < time->elsewhere_count; i++)
		cJSON_AddItemToArray(elsewhere, object_json(&time->elsewhere[i]));
	cJSON *devices = json_add(item, "devices",
				  time->device_count ? cJSON_CreateArray() : cJSON_CreateNull());
	for (size_t i = 0; i < time->device_count; i++)
		cJSON_AddItemToArray(devices, device_json(&time->devices[i]));
	return item;
}
