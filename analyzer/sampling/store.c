#include "sampling/store.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/base/memstream.h"
#include "common/format/samples.h"
#include "common/probe/process.h"
#include "common/probe/system_probe.h"
#include "input/trace/definitions.h"
#include "input/trace/file.h"
#include "sampling/sample_records.h"
#include "sampling/traced_samples.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The samples that go in one trace. */
struct share {
	const struct listed_trace *file;
	struct native_sample **samples;
	size_t sample_count;
	const struct python_process **pythons;
	size_t python_count;
};

static void write_outcome(struct chunk_writer *writer, const char *key, const char *problem)
{
	const char *text = problem ? problem : "sampled";
	write_fact(writer, &(struct fact){SAMPLES_SECTION, key, problem ? FACT_FAILURE : FACT_TEXT,
					  text, strlen(text)});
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

static void write_share(struct chunk_writer *writer, const struct sampler *sampler,
			const struct share *share)
{
	write_outcome(writer, NATIVE_SAMPLES, sampler->native.problem);
	write_python_outcome(writer, share);
	write_native_times(writer, share->samples, share->sample_count, sampler->native.sample_ns);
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
	}
}

/* The clocks agree too loosely to place a sample in a call of a few microseconds, and a summary has
 * no times at all. So a BLAS's own file always counts as traced. */
static void drop_samples_in_blas(const struct share *share)
{
	struct hash_table verdicts = {0};
	for (size_t i = 0; i < share->sample_count; i++) {
		struct native_sample *sample = share->samples[i];
		if (!sample->object || sample->pid != share->file->header.pid)
			continue;
		int *verdict = hash_table_obtain(&verdicts, hash_word(0, (uintptr_t)sample->object),
						 sizeof *verdict);
		*verdict = *verdict ? *verdict : serves_only_traced_calls(sample->object) ? 1 : -1;
		sample->object = *verdict > 0 ? NULL : sample->object;
	}
	hash_table_free(&verdicts, free);
}

/* After the last whole chunk, since a killed process may have left one without its header. */
static void append_chunks(const struct trace *trace, const char *chunks, size_t size)
{
	struct trace_header header = trace->header;
	uint64_t end = header.header_size;
	for (size_t i = 0; i < trace->chunk_count; i++)
		end = MAX(end, trace->chunks[i].offset + trace->chunks[i].size);
	header.reserved_size = end + size;
	if (pwrite(trace->spool, chunks, size, (off_t)end) == (ssize_t)size &&
	    pwrite(trace->spool, &header, sizeof header, 0) == sizeof header &&
	    ftruncate(trace->spool, (off_t)header.reserved_size) == 0)
		return;
	print_message("cannot add the samples to %s: %s", trace->process.path, strerror(errno));
	if (ftruncate(trace->spool, (off_t)trace->size) != 0)
		print_message("%s may now read as damaged at its end", trace->process.path);
}

static void store_share(const struct sampler *sampler, const struct share *share)
{
	int descriptor = open(share->file->path, O_RDWR | O_CLOEXEC);
	struct trace *trace =
		descriptor < 0 ? NULL : trace_open(share->file->path, descriptor, false);
	if (!trace)
		return;
	/* A trace that has stopped has no room to spare, and one that goes on is not ours to write.
	 */
	if (trace->process.fate != PROCESS_RUNNING && !trace->header.stop && !trace->cut_short &&
	    !trace->damaged_at && trace_read_definitions(trace)) {
		uint64_t start_ns =
			sampler->start_ns + (trace->header.start_unix_ns - sampler->start_unix_ns);
		drop_traced_samples(trace, start_ns, share->samples, share->sample_count);
		drop_samples_in_blas(share);
		struct memstream chunks;
		struct chunk_writer writer = {
			memstream_open(&chunks), .header.kind = TRACE_CHUNK_DEFINITIONS,
			.header.sequence = (uint32_t)trace->definitions.chunk_count};
		write_share(&writer, sampler, share);
		char *bytes = memstream_close(&chunks);
		append_chunks(trace, bytes, chunks.length);
		free(bytes);
	}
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

void store_samples(struct sampler *sampler, const struct trace_list *traces)
{
	struct share *shares = allocate(traces->count * sizeof *shares);
	struct share *first = NULL;
	struct hash_table by_pid = {0};
	for (size_t i = 0; i < traces->count; i++) {
		if (!is_from_this_host(&traces->files[i].header))
			continue;
		shares[i].file = &traces->files[i];
		first = !first || starts_before(&shares[i], first) ? &shares[i] : first;
		/* A process that has called exec has several traces, and the last gets its samples.
		 */
		struct share **latest = hash_table_obtain(
			&by_pid, hash_word(0, traces->files[i].header.pid), sizeof(struct share *));
		*latest = !*latest || starts_before(*latest, &shares[i]) ? &shares[i] : *latest;
	}
	if (first)
		share_out(sampler, &by_pid, first);
	for (size_t i = 0; i < traces->count; i++) {
		if (shares[i].file)
			store_share(sampler, &shares[i]);
		free((void *)shares[i].samples);
		free((void *)shares[i].pythons);
	}
	hash_table_free(&by_pid, free);
	free(shares);
}

static void write_invocation(struct chunk_writer *writer, char *const *argv)
{
	struct memstream command;
	FILE *out = memstream_open(&command);
	for (; *argv; argv++)
		fprintf(out, "%s%c", *argv, '\0');
	char *words = memstream_close(&command);
	words[MIN(command.length, FACT_MAX_LENGTH - 1)] = '\0';
	probe_invocation(write_fact, writer, words, MIN(command.length, FACT_MAX_LENGTH - 1));
	free(words);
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
		.cpu_ns = run->cpu_ns,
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
	write_invocation(&writer, run->argv);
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
