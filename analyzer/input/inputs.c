#include "input/inputs.h"

#include "common/allocate.h"
#include "input/notice.h"
#include "input/run_files.h"
#include "input/trace_decoder.h"
#include "input/trace_definitions.h"
#include "input/trace_device.h"
#include "input/trace_order.h"

#include <errno.h>
#include <fcntl.h>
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
	      "  - A library that is linked statically cannot be traced; `ldd PROGRAM` lists the "
	      "others.\n",
	      stderr);
}

/* A trace is read out of order, which a pipe does not allow. What does not start as one is copied
 * only far enough to be refused. */
static int spool(int source)
{
	FILE *in = fdopen(source, "rb");
	FILE *copy = tmpfile();
	if (!in || !copy)
		return -1;
	static char block[1 << 16];
	bool first = true;
	for (size_t length; (length = fread(block, 1, sizeof block, in)) > 0; first = false)
		if (fwrite(block, 1, length, copy) != length ||
		    (first && memcmp(block, TRACE_MAGIC, TRACE_MAGIC_SIZE) != 0))
			break;
	int descriptor = fflush(copy) != 0 || ferror(copy) || ferror(in) ? -1 : dup(fileno(copy));
	int failure = errno;
	fclose(copy);
	fclose(in);
	errno = failure;
	return descriptor;
}

static bool add_file(struct inputs *inputs, const char *path)
{
	bool is_stdin = strcmp(path, "-") == 0;
	int descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	struct stat status;
	bool is_regular =
		descriptor >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
	if (descriptor >= 0 && !is_regular)
		descriptor = spool(descriptor);
	if (descriptor < 0) {
		bool missing = errno == ENOENT;
		notice("%s: %s", path, strerror(errno));
		if (missing && !point_to_ranks(path))
			explain_missing_trace();
		return false;
	}
	struct trace *trace =
		trace_open(is_stdin ? "standard input" : path, descriptor, is_regular && !is_stdin);
	if (trace)
		APPEND(inputs->traces, inputs->count, trace);
	return trace != NULL;
}

/* One unreadable file among a run's does not stop the rest. */
static bool add_directory(struct inputs *inputs, const char *path)
{
	size_t count_before = inputs->count;
	struct trace_list run = newest_run_in(path);
	for (size_t i = 0; i < run.count; i++)
		add_file(inputs, run.files[i].path);
	if (run.count == 0) {
		notice("%s: no trace in this directory", path);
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

static int by_process_then_longest(const void *left, const void *right)
{
	const struct trace *a = *(struct trace *const *)left;
	const struct trace *b = *(struct trace *const *)right;
	int order = by_process(&a->process, &b->process);
	return order ? order : (a->size < b->size) - (a->size > b->size);
}

static void sort_and_drop_repeats(struct inputs *inputs)
{
	qsort(inputs->traces, inputs->count, sizeof(struct trace *), by_process_then_longest);
	size_t kept = 1;
	for (size_t i = 1; i < inputs->count; i++) {
		struct trace *trace = inputs->traces[i];
		const struct process *previous = &inputs->traces[kept - 1]->process;
		if (by_process(previous, &trace->process) != 0) {
			inputs->traces[kept++] = trace;
			continue;
		}
		notice("%s: the same process as %s; counting it once", trace->process.path,
		       previous->path);
		trace_close(trace);
	}
	inputs->count = kept;
}

bool inputs_open(struct inputs *inputs, char *const *paths, size_t count)
{
	*inputs = (struct inputs){0};
	bool is_directory = false;
	for (size_t i = 0; i < count; i++) {
		struct stat status;
		is_directory = stat(paths[i], &status) == 0 && S_ISDIR(status.st_mode);
		if (!(is_directory ? add_directory(inputs, paths[i]) : add_file(inputs, paths[i])))
			return false;
	}
	if (inputs->count == 0)
		return false;
	if (count == 1 && !is_directory && inputs->traces[0]->spool < 0)
		point_to_rest_of_run(paths[0], &inputs->traces[0]->header);

	sort_and_drop_repeats(inputs);
	for (size_t i = 0; i < inputs->count; i++) {
		struct trace *trace = inputs->traces[i];
		struct process *process = &trace->process;
		process->start_ns =
			process->start_unix_ns - inputs->traces[0]->process.start_unix_ns;
		process->end_ns = trace_ns(trace, trace->header.exit_ticks);
		trace_read_definitions(trace);
		trace_read_device_work(trace);
	}
	return true;
}

const struct process *inputs_process(const struct inputs *inputs, size_t index)
{
	return &inputs->traces[index]->process;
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
	if (stat(path, &status) != 0)
		return false;
	for (size_t i = 0; i < inputs->count; i++)
		if (inputs->traces[i]->device == status.st_dev &&
		    inputs->traces[i]->inode == status.st_ino)
			return true;
	return false;
}

static uint64_t total_size(const struct inputs *inputs)
{
	uint64_t size = 0;
	for (size_t i = 0; i < inputs->count; i++)
		size += inputs->traces[i]->size;
	return size;
}

void inputs_read(struct inputs *inputs, call_sink *sink, void *context)
{
	progress_start(total_size(inputs));
	for (size_t i = 0; i < inputs->count; i++) {
		struct trace *trace = inputs->traces[i];
		for (size_t j = 0; j < trace->thread_count; j++) {
			struct decoder *decoder = decoder_open(trace, &trace->threads[j]);
			struct call *call;
			for (enum call_event event;
			     (event = decoder_next(decoder, &call)) != NO_MORE_CALLS;)
				if (event == CALL_ENDED)
					sink(context, call);
			decoder_close(decoder);
		}
	}
	progress_finish();
}

void inputs_read_in_order(struct inputs *inputs, call_sink *sink, void *context, bool show_progress)
{
	const int readings = 2;
	progress_start(show_progress ? readings * total_size(inputs) : 0);
	traces_read_in_order(inputs->traces, inputs->count, sink, context);
	progress_finish();
}

uint64_t inputs_wall_ns(const struct inputs *inputs)
{
	uint64_t end = 0;
	for (size_t i = 0; i < inputs->count; i++)
		if (inputs->traces[i]->process.end_ns > end)
			end = inputs->traces[i]->process.end_ns;
	return end;
}

void inputs_close(struct inputs *inputs)
{
	for (size_t i = 0; i < inputs->count; i++) {
		trace_report_losses(inputs->traces[i]);
		trace_close(inputs->traces[i]);
	}
	free(inputs->traces);
	*inputs = (struct inputs){0};
}
