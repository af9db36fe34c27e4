#include "input/inputs.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "input/lead_thread.h"
#include "input/log/file.h"
#include "input/trace/command_line.h"
#include "input/trace/decoder.h"
#include "input/trace/definitions.h"
#include "input/trace/device.h"
#include "input/trace/file.h"
#include "input/trace/order.h"
#include "input/trace/run_files.h"
#include "input/trace/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void explain_missing_trace(void)
{
	fputs("A program that makes no visible BLAS, LAPACK or CUDA call writes no trace.\n"
	      "Things to try:\n"
	      "  - `diag-analyze run -- PROGRAM` sets up the preload and finds the trace itself.\n"
	      "  - The trace goes to the folder that the program started in, or to "
	      "DIAGTRACE_OUTPUT.\n"
	      "  - DIAGTRACE_LOG_LEVEL=info shows which libraries are hooked and where the trace "
	      "goes.\n"
	      "  - A library that is linked statically needs DIAGTRACE_PATCH=1; `ldd PROGRAM` "
	      "lists the others.\n",
	      stderr);
}

static bool is_trace(const struct byte_source *source)
{
	return source->end >= TRACE_MAGIC_SIZE &&
	       memcmp(source->bytes, TRACE_MAGIC, TRACE_MAGIC_SIZE) == 0;
}

static bool add_trace(struct inputs *inputs, const char *name, const struct stat *status,
		      struct byte_source *source, bool is_plain_file)
{
	int descriptor = is_plain_file ? dup(source->descriptor) : spool_trace(name, source);
	if (descriptor < 0 && is_plain_file)
		print_message("%s: %s", name, strerror(errno));
	source_close(source);
	struct trace *trace = descriptor < 0 ? NULL : trace_open(name, descriptor, is_plain_file);
	for (struct trace *each = trace; each;
	     each = trace_open_next(each, &inputs->unreadable_count)) {
		each->device = status->st_dev;
		each->inode = status->st_ino;
		APPEND(inputs->traces, inputs->count, each);
	}
	return trace != NULL;
}

static bool add_file(struct inputs *inputs, const char *path)
{
	bool is_stdin = strcmp(path, "-") == 0;
	const char *name = is_stdin ? "standard input" : path;
	int descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	if (descriptor < 0 || fstat(descriptor, &status) != 0) {
		bool missing = errno == ENOENT;
		print_message("%s: %s", path, strerror(errno));
		if (missing && !point_to_ranks(path))
			explain_missing_trace();
		return false;
	}
	struct byte_source source;
	source_open(&source, descriptor);
	if (is_trace(&source))
		return add_trace(inputs, name, &status, &source,
				 S_ISREG(status.st_mode) && !is_stdin && !source.gzip);
	struct log_file *log = log_file_open(name, &status, source);
	if (log)
		APPEND(inputs->logs, inputs->log_count, log);
	return log != NULL;
}

/* One unreadable file among a run's does not stop the rest. */
static bool add_directory(struct inputs *inputs, const char *path)
{
	size_t count_before = inputs->count;
	struct trace_list run = newest_run_in(path);
	inputs->unreadable_count += run.unreadable_count;
	for (size_t i = 0; i < run.count; i++)
		inputs->unreadable_count += !add_file(inputs, run.files[i].path);
	if (run.count == 0) {
		print_message("%s: no trace in this directory", path);
		explain_missing_trace();
	}
	trace_list_free(&run);
	return inputs->count > count_before;
}

static int by_process(const struct process *a, const struct process *b)
{
	if (a->start_unix_ns != b->start_unix_ns)
		return a->start_unix_ns < b->start_unix_ns ? -1 : 1;
	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return strcmp(a->host, b->host);
}

/* Ranks two copies of one process's trace. A complete summary is better than an incomplete trace,
 * and a complete trace is better than its summary. */
static int worth(const struct trace *trace)
{
	bool is_whole = !trace->process.incomplete && trace->process.fate != PROCESS_RUNNING;
	return 2 * is_whole + !(trace->header.flags & TRACE_REDUCED);
}

static int by_process_then_best(const void *left, const void *right)
{
	const struct trace *a = *(struct trace *const *)left;
	const struct trace *b = *(struct trace *const *)right;
	int order = by_process(&a->process, &b->process);
	order = order ? order : worth(b) - worth(a);
	uint64_t a_size = a->size - a->start;
	uint64_t b_size = b->size - b->start;
	return order ? order : (a_size < b_size) - (a_size > b_size);
}

static void sort_and_drop_repeats(struct inputs *inputs)
{
	qsort(inputs->traces, inputs->count, sizeof(struct trace *), by_process_then_best);
	size_t kept = 1;
	for (size_t i = 1; i < inputs->count; i++) {
		struct trace *trace = inputs->traces[i];
		const struct process *previous = &inputs->traces[kept - 1]->process;
		if (by_process(previous, &trace->process) != 0) {
			inputs->traces[kept++] = trace;
			continue;
		}
		if (i == kept)
			print_message("%s: the same process as %s; counting it once",
				      trace->process.path, previous->path);
		trace_close(trace);
	}
	if (inputs->count - kept > 1)
		print_message("likewise for %zu more", inputs->count - kept - 1);
	inputs->count = kept;
}

/* An unreadable file among several traces is skipped. A path that does not exist is an error, since
 * it is probably mistyped. */
static bool open_paths(struct inputs *inputs, char *const *paths, size_t count, bool is_share)
{
	*inputs = (struct inputs){0};
	bool is_file = false;
	size_t unreadable = 0;
	for (size_t i = 0; i < count; i++) {
		struct stat status;
		bool exists = stat(paths[i], &status) == 0;
		bool is_directory = exists && S_ISDIR(status.st_mode);
		is_file = exists && S_ISREG(status.st_mode);
		if (is_directory ? add_directory(inputs, paths[i]) : add_file(inputs, paths[i]))
			continue;
		if (!exists || is_directory)
			return false;
		unreadable++;
	}
	inputs->unreadable_count += unreadable;
	if (inputs->count == 0)
		return inputs->log_count > 0 && unreadable == 0;
	if (unreadable > 0)
		print_message("going on without %zu of the %zu inputs", unreadable, count);
	if (count == 1 && !is_share && is_file && inputs->count == 1)
		point_to_rest_of_run(paths[0], &inputs->traces[0]->header);

	sort_and_drop_repeats(inputs);
	for (size_t i = 0; i < inputs->count; i++) {
		struct trace *trace = inputs->traces[i];
		struct process *process = &trace->process;
		process->start_ns =
			process->start_unix_ns - inputs->traces[0]->process.start_unix_ns;
		process->end_ns =
			trace_ns(trace, trace->header.last_ticks ? trace->header.last_ticks
								 : trace->header.exit_ticks);
		if (!trace_read_definitions(trace))
			return false;
		if (trace->header.version == 1)
			hide_evident_secrets(process);
		trace_read_device_work(trace);
		trace_find_lead_thread(trace);
	}
	return true;
}

bool inputs_open(struct inputs *inputs, char *const *paths, size_t count)
{
	return open_paths(inputs, paths, count, false);
}

bool inputs_open_share(struct inputs *inputs, char *const *paths, size_t count)
{
	return open_paths(inputs, paths, count, true);
}

const struct process *inputs_process(const struct inputs *inputs, size_t index)
{
	return &inputs->traces[index]->process;
}

const struct process *inputs_log(const struct inputs *inputs, size_t index)
{
	return &inputs->logs[index]->log.process;
}

const char *inputs_fact(const struct inputs *inputs, const char *section, const char *key)
{
	for (size_t i = 0; i < inputs->count; i++) {
		const struct process *process = inputs_process(inputs, i);
		for (const struct fact *fact = process->facts;
		     fact < process->facts + process->fact_count; fact++)
			if (strcmp(fact->section, section) == 0 && strcmp(fact->key, key) == 0)
				return fact->value;
	}
	return NULL;
}

bool inputs_have_device_time(const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++)
		if (inputs_process(inputs, i)->has_device_time)
			return true;
	return false;
}

bool inputs_include_file(const struct inputs *inputs, const char *path)
{
	struct stat status;
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return false;
	for (size_t i = 0; i < inputs->count; i++)
		if (inputs->traces[i]->device == status.st_dev &&
		    inputs->traces[i]->inode == status.st_ino)
			return true;
	for (size_t i = 0; i < inputs->log_count; i++)
		if (inputs->logs[i]->status.st_dev == status.st_dev &&
		    inputs->logs[i]->status.st_ino == status.st_ino)
			return true;
	return false;
}

static uint64_t total_size(const struct inputs *inputs, unsigned trace_readings)
{
	uint64_t size = 0;
	for (size_t i = 0; i < inputs->count; i++)
		size += trace_readings * (inputs->traces[i]->size - inputs->traces[i]->start);
	for (size_t i = 0; i < inputs->log_count; i++)
		size += (uint64_t)inputs->logs[i]->status.st_size;
	return size;
}

static void read_logs(struct inputs *inputs, call_sink *sink, void *context)
{
	struct log_calls *calls = log_calls_open(sink, context);
	for (int last = 0; last <= 1; last++)
		for (size_t i = 0; i < inputs->log_count; i++)
			if (inputs->logs[i]->is_read_last == last)
				log_file_read(inputs->logs[i], calls);
	log_calls_close(calls);
}

static void read_calls(struct inputs *inputs, enum summing summing, call_sink *sink, void *context)
{
	progress_start(total_size(inputs, 1));
	for (size_t i = 0; i < inputs->count; i++) {
		struct trace *trace = inputs->traces[i];
		trace->process.pooled_calls = 0;
		for (size_t j = 0; j < trace->thread_count; j++)
			decode_stream(trace, &trace->threads[j], summing, sink, context);
	}
	read_logs(inputs, sink, context);
	progress_finish();
}

void inputs_read(struct inputs *inputs, call_sink *sink, void *context)
{
	read_calls(inputs, SUM_NOTHING, sink, context);
}

void inputs_read_totals(struct inputs *inputs, call_sink *sink, void *context)
{
	read_calls(inputs, SUM_EQUAL_CALLS, sink, context);
}

void inputs_read_times(struct inputs *inputs, call_sink *sink, void *context)
{
	read_calls(inputs, SUM_CALLS_OF_A_SITE, sink, context);
}

void inputs_reduce(struct inputs *inputs, const struct reducer *reducer, void *context)
{
	progress_start(total_size(inputs, 1));
	if (!traces_reduce(inputs->traces, inputs->count, reducer, context)) {
		read_calls(inputs, reducer->summing, reducer->add, context);
		return;
	}
	read_logs(inputs, reducer->add, context);
	progress_finish();
}

static void give_to_both(void *context, struct call *call)
{
	const struct two_sinks *sinks = context;
	sinks->first(sinks->context, call);
	sinks->second(sinks->context, call);
}

void inputs_read_twice(struct inputs *inputs, struct two_sinks *sinks)
{
	progress_start(total_size(inputs, 2));
	if (!traces_read_twice(inputs->traces, inputs->count, sinks)) {
		inputs_read_totals(inputs, give_to_both, sinks);
		return;
	}
	read_logs(inputs, give_to_both, sinks);
	progress_finish();
}

void inputs_read_in_order(struct inputs *inputs, call_sink *sink, void *context, bool show_progress)
{
	for (size_t i = 0; i < inputs->count; i++)
		inputs->has_left_out_totals |= inputs_process(inputs, i)->is_summarised;
	progress_start(show_progress ? total_size(inputs, 2) : 0);
	traces_read_in_order(inputs->traces, inputs->count, sink, context);
	read_logs(inputs, sink, context);
	progress_finish();
}

bool inputs_have_counters(const struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++)
		for (size_t j = 0; j < inputs->traces[i]->thread_count; j++)
			if (inputs->traces[i]->threads[j].counters.chunk_count > 0)
				return true;
	return false;
}

uint64_t inputs_wall_ns(const struct inputs *inputs)
{
	uint64_t end = 0;
	for (size_t i = 0; i < inputs->count; i++)
		if (inputs->traces[i]->process.end_ns > end)
			end = inputs->traces[i]->process.end_ns;
	return end;
}

static void report_summaries(const struct inputs *inputs)
{
	if (inputs->has_left_out_totals)
		print_message(
			"calls that a summary keeps only as totals are left out; `profile` and "
			"`shapes` count them");
	uint64_t pooled = 0;
	for (size_t i = 0; i < inputs->count; i++)
		pooled += inputs_process(inputs, i)->pooled_calls;
	if (pooled > 0)
		print_message("%" PRIu64
			      " calls came past a summary's limit on shapes; they are pooled "
			      "by function, with no arguments, flops or bench lines",
			      pooled);
}

void inputs_close(struct inputs *inputs)
{
	report_summaries(inputs);
	for (size_t i = 0; i < inputs->count; i++) {
		trace_report_losses(inputs->traces[i]);
		trace_close(inputs->traces[i]);
	}
	for (size_t i = 0; i < inputs->log_count; i++)
		log_file_close(inputs->logs[i]);
	free(inputs->logs);
	free(inputs->traces);
	*inputs = (struct inputs){0};
}
