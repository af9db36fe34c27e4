#include "sampling/store.h"

#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/base/version.h"
#include "common/format/samples.h"
#include "common/probe/process.h"
#include "common/probe/system_probe.h"
#include "input/trace/definitions.h"
#include "input/trace/file.h"
#include "model/coverage.h"
#include "sampling/finished_trace.h"
#include "sampling/sample_records.h"
#include "sampling/traced_samples.h"
#include "sampling/wall_time.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

/* A trace starts a little after its process and ends a little before. That much is not added to it.
 */
#define LONGEST_LOADING_AND_EXIT_NS 500000000

/* The samples that go in one trace. */
struct share {
	const struct listed_trace *file;
	struct native_sample **samples;
	size_t sample_count;
	const struct python_process **pythons;
	size_t python_count;
	char *const *command;  /* that was run, if this trace is to hold it */
	uint64_t last_seen_ns; /* of the trace's own process, or 0 */
	size_t untraced_children;
};

/* What the traces hold of the run. The times are on the sampler's clock. */
struct traced_part {
	struct lifetime {
		uint64_t start_ns;
		uint64_t end_ns;
	} * lifetimes;
	size_t count;
	size_t exited_count;
	uint64_t cpu_ns;
	uint64_t cpu_wait_ns;
};

static void write_outcome(struct chunk_writer *writer, const char *key, const char *problem)
{
	const char *text = problem ? problem : "sampled";
	write_fact(writer, &(struct fact){SAMPLES_SECTION, key, problem ? FACT_FAILURE : FACT_TEXT,
					  text, strlen(text)});
}

static void write_command(struct chunk_writer *writer, char *const *argv,
			  void (*probe)(fact_sink *, void *, const char *, size_t))
{
	struct memstream command;
	FILE *out = memstream_open(&command);
	for (; *argv; argv++)
		fprintf(out, "%s%c", *argv, '\0');
	char *words = memstream_close(&command);
	words[MIN(command.length, FACT_MAX_LENGTH - 1)] = '\0';
	probe(write_fact, writer, words, MIN(command.length, FACT_MAX_LENGTH - 1));
	free(words);
}

static void write_python_outcome(struct chunk_writer *writer, const struct share *share)
{
	static const char *const problems[] = {
		[PYTHON_UNKNOWN] = "diagtrace cannot read this release of Python",
		[PYTHON_FORBIDDEN] = "this system forbids reading another process's memory",
		[PYTHON_READABLE] = NULL,
	};
	unsigned best = PYTHON_ABSENT;
	for (size_t i = 0; i < share->python_count; i++)
		best = MAX(best, share->pythons[i]->sample_count ? PYTHON_READABLE
								 : share->pythons[i]->state);
	if (best != PYTHON_ABSENT)
		write_outcome(writer, PYTHON_SAMPLES, problems[best]);
}

static void write_untraced_children(struct chunk_writer *writer, size_t count)
{
	char text[24];
	size_t length = (size_t)snprintf(text, sizeof text, "%zu", count);
	if (count > 0)
		write_fact(writer, &(struct fact){SAMPLES_SECTION, UNTRACED_CHILDREN, FACT_NUMBER,
						  text, length});
}

static void write_share(struct chunk_writer *writer, const struct sampler *sampler,
			const struct share *share)
{
	write_outcome(writer, NATIVE_SAMPLES, sampler->native.problem);
	write_python_outcome(writer, share);
	write_untraced_children(writer, share->untraced_children);
	if (share->command)
		write_command(writer, share->command, probe_launch_command);
	share_wall_time(share->samples, share->sample_count, sampler->native.sample_ns);
	write_native_times(writer, share->samples, share->sample_count, sampler->native.sample_ns,
			   sampler->start_unix_ns - sampler->start_ns);
	write_line_times(writer, share->pythons, share->python_count);
	chunk_writer_finish(writer);
}

static struct share *share_of(const struct hash_table *by_pid, uint32_t pid,
			      struct share *otherwise)
{
	struct share *const *share = hash_table_find(by_pid, hash_word(0, pid), NULL, NULL);
	return share ? *share : otherwise;
}

static void share_out(struct sampler *sampler, const struct hash_table *by_pid,
		      struct share *otherwise)
{
	for (size_t i = 0; i < sampler->native.count; i++) {
		struct native_sample *sample = &sampler->native.samples[i];
		struct share *share = share_of(by_pid, sample->pid, otherwise);
		APPEND(share->samples, share->sample_count, sample);
	}
	for (size_t i = 0; i < sampler->process_count; i++) {
		const struct python_process *python = &sampler->processes[i]->python;
		struct share *share = share_of(by_pid, (uint32_t)python->pid, otherwise);
		APPEND(share->pythons, share->python_count, python);
		if (share->file && share->file->header.pid == (uint32_t)python->pid)
			share->last_seen_ns = sampler->processes[i]->last_seen_ns;
	}
}

/* The clocks agree too loosely to place a sample in a call of a few microseconds, and a summary has
 * no times at all. So a BLAS's own file counts as traced. */
static void drop_samples_in_blas(const struct share *share, uint64_t from_ns)
{
	struct hash_table verdicts = {0};
	for (size_t i = 0; i < share->sample_count; i++) {
		struct native_sample *sample = share->samples[i];
		if (!sample->object || sample->time_ns < from_ns ||
		    sample->pid != share->file->header.pid)
			continue;
		int *verdict = hash_table_obtain(&verdicts, hash_word(0, (uintptr_t)sample->object),
						 sizeof *verdict);
		*verdict = *verdict ? *verdict : serves_only_traced_calls(sample->object) ? 1 : -1;
		sample->object = *verdict > 0 ? NULL : sample->object;
	}
	hash_table_free(&verdicts, free);
}

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static uint64_t start_of(const struct sampler *sampler, const struct trace_header *header)
{
	return sampler->start_ns + excess(header->start_unix_ns, sampler->start_unix_ns);
}

/* A killed process cannot record its end, and may have run long after its last call. */
static void note_kill(struct trace_header *header, uint64_t lifetime_ns)
{
	if (!header->exit_ticks && !(header->flags & TRACE_REPLACED) && lifetime_ns > 0)
		header->last_ticks =
			header->start_ticks +
			(uint64_t)(((unsigned __int128)lifetime_ns << 32) / header->ns_per_tick);
}

static void add_traced_part(struct traced_part *part, const struct trace_header *header,
			    struct lifetime lifetime)
{
	APPEND(part->lifetimes, part->count, lifetime);
	part->exited_count += header->exit_ticks != 0;
	part->cpu_ns += header->cpu_ns;
	part->cpu_wait_ns += header->cpu_wait_ns;
}

static int by_start(const void *left, const void *right)
{
	uint64_t a = ((const struct lifetime *)left)->start_ns;
	uint64_t b = ((const struct lifetime *)right)->start_ns;
	return (a > b) - (a < b);
}

static void note_rest_of_run(struct trace_header *header, const struct sampler *sampler,
			     struct traced_part *part)
{
	header->command_wall_ns = sampler->end_ns - sampler->start_ns;
	header->other_cpu_wait_ns = excess(sampler->cpu_wait_ns, part->cpu_wait_ns);
	qsort(part->lifetimes, part->count, sizeof *part->lifetimes, by_start);
	uint64_t reached_ns = sampler->start_ns;
	uint64_t gaps_ns = 0;
	for (size_t i = 0; i < part->count; i++) {
		gaps_ns += excess(part->lifetimes[i].start_ns, reached_ns);
		reached_ns = MAX(reached_ns, part->lifetimes[i].end_ns);
	}
	gaps_ns += excess(sampler->end_ns, reached_ns);
	bool has_every_process =
		part->exited_count == part->count && sampler->process_count <= part->count;
	if (has_every_process && gaps_ns < LONGEST_LOADING_AND_EXIT_NS)
		return;
	header->other_wall_ns = gaps_ns;
	header->other_cpu_ns = excess(sampler->cpu_ns, part->cpu_ns);
}

static void drop_samples_in_calls(struct trace *trace, uint64_t start_ns, const struct share *share)
{
	uint64_t first_call_ns = 0;
	/* Reading the calls also finds the end of a process that called exec. */
	if (share->sample_count > 0 || !trace->header.exit_ticks)
		first_call_ns =
			drop_traced_samples(trace, start_ns, share->samples, share->sample_count);
	/* After a pause or under a filter, time in a BLAS may well be untraced. So may that before
	 * a span's first call, since an earlier call may still have been running. */
	const struct process *process = &trace->process;
	if (process->is_summarised ||
	    !(process_was_paused(process) || process_was_filtered(process)))
		drop_samples_in_blas(share, process->is_span ? first_call_ns : 0);
}

static int by_time(const void *left, const void *right)
{
	uint64_t a = (*(struct native_sample *const *)left)->time_ns;
	uint64_t b = (*(struct native_sample *const *)right)->time_ns;
	return (a > b) - (a < b);
}

/* A worker that outlives its span may still write to its trace, so another takes its samples. */
static void hand_over_samples(const struct sampler *sampler, const struct share *share,
			      struct share *taker)
{
	int descriptor = open(share->file->path, O_RDONLY | O_CLOEXEC);
	struct trace *trace =
		descriptor < 0 ? NULL : trace_open(share->file->path, descriptor, false);
	if (!trace)
		return;
	if (trace_read_definitions(trace)) {
		drop_samples_in_calls(trace, start_of(sampler, &share->file->header), share);
		share_wall_time(share->samples, share->sample_count, sampler->native.sample_ns);
		for (size_t i = 0; i < share->sample_count; i++)
			APPEND(taker->samples, taker->sample_count, share->samples[i]);
		for (size_t i = 0; i < share->python_count; i++)
			APPEND(taker->pythons, taker->python_count, share->pythons[i]);
	}
	trace_close(trace);
}

/* The `first` share takes the rest of the run. It must come last, when `part` has all the others.
 */
static void store_share(const struct sampler *sampler, const struct share *share,
			struct traced_part *part, struct share *first)
{
	uint64_t start_ns = start_of(sampler, &share->file->header);
	struct trace *trace = finished_trace_open(share->file);
	if (!trace) {
		add_traced_part(part, &share->file->header,
				(struct lifetime){start_ns, sampler->end_ns});
		if (share != first && share->file->header.span_end_ticks)
			hand_over_samples(sampler, share, first);
		return;
	}
	struct trace_header *header = &trace->header;
	note_kill(header, excess(share->last_seen_ns, start_ns));
	drop_samples_in_calls(trace, start_ns, share);
	uint64_t end_ticks = MAX(header->start_ticks, MAX(header->exit_ticks, header->last_ticks));
	uint64_t length_ns = MAX(trace->process.end_ns, trace_ns(trace, end_ticks));
	add_traced_part(part, header, (struct lifetime){start_ns, start_ns + length_ns});
	if (share == first)
		note_rest_of_run(header, sampler, part);

	struct memstream chunks;
	struct chunk_writer writer = {memstream_open(&chunks),
				      .header.kind = TRACE_CHUNK_DEFINITIONS,
				      .header.sequence = (uint32_t)trace->definitions.chunk_count};
	write_share(&writer, sampler, share);
	char *bytes = memstream_close(&chunks);
	finished_trace_append(trace, bytes, chunks.length);
	free(bytes);
	trace_close(trace);
}

static bool is_from_this_host(const struct trace_header *header)
{
	char host[sizeof header->host] = "";
	gethostname(host, sizeof host - 1);
	return strncmp(host, header->host, sizeof host) == 0;
}

static bool starts_before(const struct share *a, const struct share *b)
{
	return a->file->header.start_unix_ns < b->file->header.start_unix_ns;
}

void store_samples(struct sampler *sampler, const struct trace_list *traces, char *const *argv)
{
	struct share *shares = allocate(traces->count * sizeof *shares);
	struct share *first = NULL;
	struct hash_table by_pid = {0};
	for (size_t i = 0; i < traces->count; i++) {
		if (!is_from_this_host(&traces->files[i].header))
			continue;
		shares[i].file = &traces->files[i];
		if ((!first || starts_before(&shares[i], first)) &&
		    is_finished_trace(shares[i].file))
			first = &shares[i];
		/* A process that has called exec has several traces, and the last gets its samples.
		 */
		struct share **latest = hash_table_obtain(
			&by_pid, hash_word(0, traces->files[i].header.pid), sizeof(struct share *));
		*latest = !*latest || starts_before(*latest, &shares[i]) ? &shares[i] : *latest;
	}
	struct traced_part part = {0};
	if (first) {
		first->command = argv;
		first->untraced_children = sampler_untraced_children(sampler);
		share_out(sampler, &by_pid, first);
		for (size_t i = 0; i < traces->count; i++)
			if (&shares[i] != first && shares[i].file)
				store_share(sampler, &shares[i], &part, first);
		if (first->sample_count > 1)
			qsort((void *)first->samples, first->sample_count,
			      sizeof(struct native_sample *), by_time);
		store_share(sampler, first, &part, first);
	}
	free(part.lifetimes);
	for (size_t i = 0; i < traces->count; i++) {
		free((void *)shares[i].samples);
		free((void *)shares[i].pythons);
	}
	hash_table_free(&by_pid, free);
	free(shares);
}

static struct trace_header header_of(const struct sampler *sampler, const struct untraced_run *run,
				     size_t chunks_size)
{
	struct trace_header header = {
		.version = TRACE_VERSION,
		.header_size = TRACE_BLOCK_SIZE,
		.writer = DIAGTRACE_VERSION,
		.pid = (uint32_t)sampler->tree.members[0]->pid,
		.rank = TRACE_NO_RANK,
		.start_unix_ns = sampler->start_unix_ns,
		.flags = TRACE_NOTES_EXIT_AT_ONCE | TRACE_HAS_CPU_TIME |
			 (sampler->knows_cpu_wait ? TRACE_HAS_CPU_WAIT : 0),
		.ns_per_tick = (uint64_t)1 << 32,
		.reserved_size = TRACE_BLOCK_SIZE + chunks_size,
		.last_ticks = sampler->end_ns - sampler->start_ns,
		.cpu_ns = sampler->cpu_ns,
		.cpu_wait_ns = sampler->cpu_wait_ns,
	};
	if (WIFEXITED(run->wait_status)) {
		header.exit_ticks = header.last_ticks;
		header.exit_status = WEXITSTATUS(run->wait_status);
	}
	memcpy(header.magic, TRACE_MAGIC, TRACE_MAGIC_SIZE);
	snprintf(header.run, sizeof header.run, "%s", run->id);
	gethostname(header.host, sizeof header.host - 1);
	return header;
}

void write_trace_of_samples(FILE *out, struct sampler *sampler, const struct untraced_run *run)
{
	struct share all = {0};
	share_out(sampler, &(struct hash_table){0}, &all);
	struct memstream chunks;
	struct chunk_writer writer = {memstream_open(&chunks),
				      .header.kind = TRACE_CHUNK_DEFINITIONS};
	write_command(&writer, run->argv, probe_invocation);
	probe_machine(write_fact, &writer);
	write_share(&writer, sampler, &all);
	char *bytes = memstream_close(&chunks);
	struct trace_header header = header_of(sampler, run, chunks.length);
	write_blocks(out, &header, sizeof header, 0);
	fwrite(bytes, 1, chunks.length, out);
	free(bytes);
	free((void *)all.samples);
	free((void *)all.pythons);
}
