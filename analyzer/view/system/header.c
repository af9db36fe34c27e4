#include "view/system/header.h"

#include "common/base/safe_text.h"
#include "common/format/coverage.h"
#include "findings/missing_calls.h"
#include "model/coverage.h"
#include "view/system/hosts.h"
#include "view/system/hosts_text.h"
#include "view/system/system.h"
#include "view/system/text.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_COMMAND 300
#define MOST_LIBRARIES 16

static void start_line(const struct view *view, const char *label)
{
	fprintf(view->out, "%s%-9s%s", view->style.heading, label, view->style.reset);
}

static void print_item(FILE *out, const char *before, const cJSON *item, const char *after)
{
	char *text = system_item_text(item);
	fputs(before, out);
	print_plain(out, text);
	fputs(after, out);
	free(text);
}

static void print_command(FILE *out, const cJSON *command)
{
	char *text = system_item_text(command);
	print_shortened(out, text, LONGEST_COMMAND);
	fputc('\n', out);
	free(text);
}

static void print_memory(FILE *out, const cJSON *owner)
{
	const cJSON *memory = json_member(owner, "memory_bytes");
	if (cJSON_IsRaw(memory))
		fprintf(out, ", %.1f GiB", strtod(memory->valuestring, NULL) / (1 << 30));
	fputc('\n', out);
}

static void print_cuda(const struct view *view, const cJSON *cuda)
{
	if (!json_member(cuda, "driver_version"))
		return;
	start_line(view, "CUDA");
	print_item(view->out, "driver ", json_member(cuda, "driver_version"), "\n");
	int ordinal = 0;
	const cJSON *device;
	cJSON_ArrayForEach(device, json_member(cuda, "devices")) {
		start_line(view, "");
		fprintf(view->out, "GPU %d: ", ordinal++);
		print_item(view->out, "", json_member(device, "name"), ", ");
		print_item(view->out, "compute capability ",
			   json_member(device, "compute_capability"), "");
		print_memory(view->out, device);
	}
}

void print_endings(FILE *out, const struct inputs *inputs)
{
	size_t running = 0;
	size_t killed = 0;
	size_t failed = 0;
	const char *cause = "a signal";
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		bool was_killed = process->fate == PROCESS_VANISHED && !process->called_exec;
		running += process->fate == PROCESS_RUNNING;
		/* A trace that has stopped or been cut may not have noted the exit. */
		killed += was_killed && !process->stop_cause && !process->is_damaged;
		failed += process->exit_status != 0;
		cause = was_killed && process->hides_exit_at_once ? "a signal, _exit or exec"
								  : cause;
	}
	const struct process *first = inputs_process(inputs, 0);
	if (inputs->count > 1) {
		if (running)
			fprintf(out, ", %zu still running", running);
		if (failed)
			fprintf(out, ", %zu exited with a failure", failed);
		if (killed)
			fprintf(out, ", %zu ended by %s", killed, cause);
	} else {
		fputs(running ? ", still running" : "", out);
		if (failed)
			fprintf(out, ", exit status %u", first->exit_status);
		if (killed)
			fprintf(out, ", ended by %s", cause);
	}
}

void print_missing_calls(const struct view *view, const struct inputs *inputs)
{
	char *text = missing_calls_text(inputs);
	if (text)
		fprintf(view->out, "%sIncomplete%s: %s\n", view->style.alarm, view->style.reset,
			text);
	free(text);
	bool was_paused = false;
	for (size_t i = 0; i < inputs->count; i++)
		was_paused |= process_was_paused(inputs_process(inputs, i));
	if (was_paused)
		fputs("Recording was paused for part of the run; calls made then are not here.\n",
		      view->out);
}

int host_count(const cJSON *system)
{
	int count = 0;
	const cJSON *group;
	cJSON_ArrayForEach(group, hosts_of(system))
		count += cJSON_GetArraySize(json_member(group, "names"));
	return count;
}

static void print_place(FILE *out, const cJSON *system)
{
	int count = host_count(system);
	if (count > 0)
		fprintf(out, "%d hosts, ", count);
	else
		print_item(out, "", json_member(json_member(system, "run"), "host"), ", ");
}

void print_summarised(const struct view *view, const struct inputs *inputs)
{
	size_t count = 0;
	for (size_t i = 0; i < inputs->count; i++)
		count += inputs_process(inputs, i)->is_summarised;
	if (count == 0)
		return;
	start_line(view, "Summary");
	if (inputs->count > 1)
		fprintf(view->out, "in %zu of %zu processes, ", count, inputs->count);
	fputs("some or all calls are kept only as totals for each call path and shape\n",
	      view->out);
}

static void print_machine(FILE *out, const cJSON *hardware)
{
	print_item(out, "", json_member(hardware, "cpu"), ", ");
	print_item(out, "", json_member(hardware, "usable_cores"), " of ");
	print_item(out, "", json_member(hardware, "online_cores"), " cores usable");
	const cJSON *quota = json_member(hardware, "cpu_quota_millicores");
	if (cJSON_IsRaw(quota))
		fprintf(out, ", CPU quota %g", strtod(quota->valuestring, NULL) / 1000);
	print_memory(out, hardware);
}

static void print_thread_variables(const struct view *view, const cJSON *system)
{
	const char *separator = "";
	const cJSON *variable;
	start_line(view, "Threads");
	cJSON_ArrayForEach(variable, json_member(system, "threading")) {
		if (!cJSON_IsString(variable))
			continue;
		fputs(separator, view->out);
		print_plain(view->out, variable->string);
		print_item(view->out, "=", variable, "");
		separator = " ";
	}
	fputs(*separator ? "\n" : "no thread variable is set\n", view->out);
}

void print_filters(const struct view *view, const cJSON *system)
{
	const char *label = "Filters";
	const cJSON *variable;
	cJSON_ArrayForEach(variable, json_member(system, "environment")) {
		if (!cJSON_IsString(variable) ||
		    !setting_is_filter(variable->string, variable->valuestring))
			continue;
		start_line(view, label);
		print_plain(view->out, variable->string);
		print_item(view->out, "=", variable, "\n");
		label = "";
	}
	const cJSON *levels = json_member(json_member(system, COVERAGE_SECTION), COVERAGE_LEVELS);
	if (levels) {
		start_line(view, label);
		print_item(view->out, "diagtrace_set_max_levels(", levels, ")\n");
	}
}

static void print_libraries(const struct view *view, const cJSON *libraries)
{
	FILE *out = view->out;
	int shown = 0;
	const cJSON *library = libraries->child;
	for (; library && (view->shows_all || shown < MOST_LIBRARIES); library = library->next) {
		start_line(view, shown++ ? "" : "Library");
		print_item(out, "", json_member(library, "families"), ": ");
		print_item(out, "", json_member(library, "path"), "");
		if (json_member_text(library, "version"))
			print_item(out, " (", json_member(library, "version"), ")");
		if (cJSON_IsRaw(json_member(library, "integer_bits")))
			print_item(out, ", ", json_member(library, "integer_bits"),
				   "-bit integers");
		fputc('\n', out);
	}
	if (library) {
		start_line(view, "");
		fprintf(out, "... %d more; `diag-analyze sysinfo` shows them\n",
			cJSON_GetArraySize(libraries) - shown);
	}
}

static void print_run(const struct view *view, const struct inputs *inputs)
{
	FILE *out = view->out;
	cJSON *system = system_json(inputs);
	blank_what_varies(system);
	const cJSON *run = json_member(system, "run");
	const cJSON *os = json_member(system, "os");

	print_missing_calls(view, inputs);
	start_line(view, "Command");
	print_command(out, json_member(run, "command"));
	start_line(view, "Started");
	print_item(out, "", json_member(run, "time"), " on ");
	print_place(out, system);
	if (inputs->count > 1)
		fprintf(out, "%zu processes", inputs->count);
	else
		fprintf(out, "process %u", inputs_process(inputs, 0)->pid);
	print_endings(out, inputs);
	fputc('\n', out);
	print_summarised(view, inputs);
	start_line(view, "Machine");
	print_machine(out, json_member(system, "hardware"));
	start_line(view, "System");
	print_item(out, "", json_member(os, "distribution"), ", ");
	print_item(out, "Linux ", json_member(os, "kernel"), ", ");
	print_item(out, "glibc ", json_member(os, "glibc"), "\n");
	print_cuda(view, json_member(system, "cuda"));
	print_thread_variables(view, system);
	print_filters(view, system);
	print_libraries(view, json_member(system, "libraries"));
	if (hosts_of(system)) {
		start_line(view, "Hosts");
		print_hosts(out, hosts_of(system), "         ", !view->shows_all);
	}
	cJSON_Delete(system);
}

static void print_log(const struct view *view, const struct process *log)
{
	start_line(view, "Log");
	print_plain(view->out, log->path);
	fputc('\n', view->out);
	for (size_t i = 0; i < log->fact_count; i++) {
		start_line(view, "");
		fprintf(view->out, "%s: ", log->facts[i].key);
		print_shortened(view->out, log->facts[i].value, LONGEST_COMMAND);
		fputc('\n', view->out);
	}
}

void print_system_header(const struct view *view, const struct inputs *inputs)
{
	if (inputs->count > 0)
		print_run(view, inputs);
	for (size_t i = 0; i < inputs->log_count; i++)
		print_log(view, inputs_log(inputs, i));
}
