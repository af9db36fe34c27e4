/* hipBLASLt's trace, bench and profile lines. */
#include "common/client/hipblaslt.h"

#include "common/base/prefix.h"
#include "input/log/amd/blaslt_trace.h"
#include "input/log/amd/hipblaslt_options.h"
#include "input/log/amd/hipblaslt_profile.h"
#include "input/log/parse/held_calls.h"
#include "input/log/parse/parse_cache.h"

#include <stddef.h>
#include <string.h>

#define CLIENT "hipblaslt-bench "
#define PROFILE "{ function: matmul,"

/* A trace line shows the descriptors as the program made them. Bench and profile lines show them
 * after the library has rewritten them. Only these inputs are the same in all three. */
static uint64_t twin_key(const struct call_draft *draft)
{
	static uint64_t words;

	for (const char *names = words ? "" : "m n k lda ldb ldd batchcount atype"; *names;)
		words |= (uint64_t)1
			 << routine_field(draft->function->routine, next_word(&names))->word;
	return twin_key_of(known_form_of(&hipblaslt_client, draft->function->routine->catalog),
			   draft, words);
}

/* The library logs these as switches, but the client wants a number after each. */
static bool give_number(struct command_text *command, const char *flag)
{
	char *end = strstr(command->text, flag);
	if (!end)
		return true;
	end += strlen(flag);
	if (*end && !has_prefix(end, " --"))
		return true;
	if (command->length + sizeof " 1" > sizeof command->text)
		return false;
	memmove(end + 2, end, strlen(end) + 1);
	end[0] = ' ';
	end[1] = '1';
	command->length += 2;
	return true;
}

static bool correct_logged_flags(struct client_line *bench)
{
	const struct bench_command command = {bench->draft.function->routine, bench->draft.inputs,
					      NULL};
	return give_number(&bench->text, " --scaleC") && give_number(&bench->text, " --scaleD") &&
	       (strstr(bench->command, " --any_stride") || !needs_any_stride(&command) ||
		command_add(&bench->text, "--any_stride"));
}

/* Detects a logged line that lost its end, where the types are. A person who trims a line drops
 * --api_method and zero strides before dropping the types. So a line that has those but no type was
 * cut, or wrapped by a terminal. */
static bool is_cut_short(const struct client_line *bench)
{
	const char *command = bench->command;
	return (has_prefix(command, CLIENT "--api_method ") || strstr(command, " --stride_d 0 ")) &&
	       !strstr(command, " --compute_type ") && !strstr(command, " --d_type ") &&
	       !strstr(command, " -r ") && !strstr(command, " --precision ");
}

static enum log_verdict read_bench(struct log *log, struct held_calls *held,
				   const struct log_line *line)
{
	struct client_line bench;
	enum log_verdict verdict = read_client_line(&hipblaslt_client, line, line->marker,
						    read_hipblaslt_options, &bench);
	if (verdict != LOG_UNDERSTOOD || add_if_uncatalogued(log, &bench))
		return verdict;
	if (is_cut_short(&bench) || !correct_logged_flags(&bench))
		return LOG_NOT_UNDERSTOOD;
	/* Always keep the command, even if we would spell it alike: it may have values that its
	 * twin, the trace line, lacks. */
	bench.record.vendor_command = bench.command;
	bench.record.twin_key = twin_key(&bench.draft);
	if (bench.record.form == LOG_BENCH_FORM)
		release_twin(held, log, line->rank, bench.record.twin_key);
	log_add(log, &bench.record);
	return LOG_UNDERSTOOD;
}

/* Rows are cached, since every rank of a job writes the same ones. */
static bool read_row(const char *pairs, struct client_line *row)
{
	static struct hash_table cache;

	if (!parse_cache_find(&cache, span_of(pairs), row, sizeof *row)) {
		if (!read_hipblaslt_profile(pairs, row))
			return false;
		parse_cache_add(&cache, span_of(pairs), row,
				offsetof(struct client_line, command) + row->length + 1);
	}
	/* A record from the cache still points into the struct that was first parsed. */
	row->record.draft = &row->draft;
	row->record.vendor_command = row->command;
	return true;
}

static enum log_verdict read_profile(struct log *log, const struct log_line *line)
{
	struct client_line row;
	if (is_commented_out(line))
		return LOG_NOT_MINE;
	if (!read_row(line->marker + strlen(PROFILE), &row))
		return LOG_NOT_UNDERSTOOD;
	row.record.twin_key = twin_key(&row.draft);
	log_add(log, &row.record);
	return LOG_UNDERSTOOD;
}

/* A trace line lacks scales and swizzles, so it is held in case a bench line or profile row
 * supplies them. */
static enum log_verdict read_trace(struct log *log, struct held_calls *held,
				   const struct log_line *line)
{
	struct call_draft draft;
	struct log_record record = {0};
	enum log_verdict verdict = read_blaslt_trace(line, &draft, &record);
	if (record.draft) {
		record.totals = repeated_totals(record.totals, line->repeats);
		record.form = LOG_TRACE_FORM;
		record.twin_key = twin_key(&draft);
		hold_call(held, log, line->rank, &record);
	}
	return verdict;
}

static enum log_verdict read_line(struct log *log, void *state, struct log_line *line)
{
	if (*line->marker == '[')
		return read_trace(log, state, line);
	return *line->marker == '{' ? read_profile(log, line) : read_bench(log, state, line);
}

static void finish(struct log *log, void *state)
{
	release_calls(state, log);
}

const struct log_format hipblaslt_log_format = {.markers = {CLIENT, PROFILE, HIPBLASLT_MARKER},
						.state_size = sizeof(struct held_calls),
						.read = read_line,
						.finish = finish};
