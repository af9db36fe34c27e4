#include "input/log/parse/calls.h"

#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "input/log/parse/limits.h"

#include <stdlib.h>

struct twins {
	uint64_t calls[LOG_FORM_COUNT];
};

struct kept_record {
	struct call call;
	uint64_t inputs[TRACE_MAX_WORDS];
	uint64_t outputs[TRACE_MAX_WORDS];
};

struct log_calls {
	call_sink *sink;
	void *context;
	struct hash_table twins;
	struct hash_table threads;
	/* The latest record at each level. The deepest is not delivered until the next record
	 * arrives, since that may be its twin with the vendor's command. */
	struct kept_record stack[LOG_MAX_DEPTH];
	uint32_t depth;
	struct call *waiting;
	uint64_t waiting_key;
	uint64_t sum_of_calls;
	uint64_t sum_of_ns;
};

struct log_calls *log_calls_open(call_sink *sink, void *context)
{
	struct log_calls *calls = allocate(sizeof *calls);
	calls->sink = sink;
	calls->context = context;
	return calls;
}

static void deliver_waiting(struct log_calls *calls)
{
	const struct call *call = calls->waiting;
	if (call && (call->count > 0 || call->vendor_command || call->elapsed_ns > 0))
		calls->sink(calls->context, calls->waiting);
	calls->waiting = NULL;
}

void log_calls_close(struct log_calls *calls)
{
	deliver_waiting(calls);
	hash_table_free(&calls->twins, free);
	hash_table_free(&calls->threads, NULL);
	free(calls);
}

static uint64_t most_in_one_form(const struct twins *twins)
{
	uint64_t most = 0;
	for (int form = 0; form < LOG_FORM_COUNT; form++)
		most = twins->calls[form] > most ? twins->calls[form] : most;
	return most;
}

static uint64_t count_new_calls(struct log_calls *calls, const struct log_record *record,
				uint64_t key)
{
	if (record->form == LOG_ONLY_FORM)
		return record->totals.calls;
	struct twins *twins = hash_table_obtain(&calls->twins, key, sizeof *twins);
	uint64_t before = most_in_one_form(twins);
	twins->calls[record->form] += record->totals.calls;
	return most_in_one_form(twins) - before;
}

static const struct thread_identity *
thread_of(struct log_calls *calls, const struct process *process, const struct log_record *record)
{
	struct thread_identity thread = {process, record->pid, record->tid};
	uint64_t key = hash_word(hash_word(0, (uintptr_t)process),
				 (uint64_t)record->pid << 32 | record->tid);
	const struct thread_identity *known = hash_table_find(&calls->threads, key, NULL, NULL);
	if (!known) {
		known = intern(&thread, sizeof thread);
		hash_table_add(&calls->threads, key, (void *)known);
	}
	return known;
}

static const struct function *function_of(const struct log_record *record)
{
	if (!record->library)
		return record->draft->function;
	const char *path = redacted_path(intern_text(record->library));
	struct object_file file = {path, path, intern_text("")};
	struct function function = *record->draft->function;
	function.library = intern(&file, sizeof file);
	return intern(&function, sizeof function);
}

static const struct operand_file *operand_file_of(const struct log_record *record)
{
	if (!record->operand_file)
		return NULL;
	struct operand_file file = *record->operand_file;
	file.path = redacted_path(file.path);
	return intern(&file, sizeof file);
}

static const struct handle *handle_of(const struct routine *routine, const uint64_t *inputs)
{
	FOR_EACH_FIELD(field, routine)
		if (field->type == FIELD_HANDLE && field->role == FIELD_INPUT)
			return (const struct handle *)inputs[field->word];
	return NULL;
}

/* One form may have a value that the other lacks. */
static void fill_unknown_inputs(struct kept_record *kept, const struct call_draft *twin)
{
	const struct routine *routine = kept->call.function->routine;
	if (routine != twin->function->routine || routine->input_words == 0)
		return;
	unsigned last = routine->input_words - 1;
	for (uint64_t words = kept->inputs[last] & ~twin->inputs[last]; words; words &= words - 1)
		kept->inputs[__builtin_ctzll(words)] = twin->inputs[__builtin_ctzll(words)];
	kept->inputs[last] &= twin->inputs[last];
}

/* Bounding the sums over all records ensures that no total in any view can overflow. */
static bool add_to_sums(struct log_calls *calls, const struct log_record *record)
{
	const struct bench_totals *totals = &record->totals;
	uint64_t ns = totals->total_ns > totals->device_ns ? totals->total_ns : totals->device_ns;
	ns = record->nested_ns > ns ? record->nested_ns : ns;
	if (totals->calls > LOG_LARGEST_SUM - calls->sum_of_calls ||
	    ns > LOG_LARGEST_SUM - calls->sum_of_ns)
		return false;
	calls->sum_of_calls += totals->calls;
	calls->sum_of_ns += ns;
	return true;
}

bool log_calls_add(struct log_calls *calls, const struct process *process, int32_t rank,
		   const struct log_record *record)
{
	if (!add_to_sums(calls, record))
		return false;
	uint64_t key = hash_word((uint32_t)rank, record->twin_key);
	uint64_t count = count_new_calls(calls, record, key);
	const char *command =
		record->vendor_command ? redacted_text(intern_text(record->vendor_command)) : NULL;
	const char *left_out = record->totals.left_out && *record->totals.left_out
				       ? intern_text(record->totals.left_out)
				       : NULL;
	if (count == 0 && record->form != LOG_ONLY_FORM && command) {
		if (calls->waiting && calls->waiting_key == key &&
		    !calls->waiting->vendor_command) {
			calls->waiting->vendor_command = command;
			calls->waiting->may_be_cut |= record->totals.may_be_cut;
			calls->waiting->left_out = left_out ? left_out : calls->waiting->left_out;
			fill_unknown_inputs(&calls->stack[calls->depth - 1], record->draft);
		}
		return true;
	}
	deliver_waiting(calls);

	uint32_t depth = record->totals.level - 1;
	bool linked =
		record->has_caller && depth > 0 && depth <= calls->depth && depth < LOG_MAX_DEPTH;
	struct kept_record *kept = &calls->stack[linked ? depth : 0];
	calls->depth = linked ? depth + 1 : 1;
	struct call *caller = linked ? &kept[-1].call : NULL;
	const struct routine *routine = record->draft->function->routine;
	const struct handle *handle =
		routine->has_references ? handle_of(routine, record->draft->inputs) : NULL;
	memcpy(kept->inputs, record->draft->inputs, routine->input_words * sizeof *kept->inputs);
	memcpy(kept->outputs, record->draft->outputs,
	       routine->output_words * sizeof *kept->outputs);
	kept->call = (struct call){
		.function = function_of(record),
		.caller = caller,
		.thread = thread_of(calls, process, record),
		.handle = handle || !caller ? handle : caller->handle,
		.outer_handle = caller && caller->outer_handle ? caller->outer_handle : handle,
		.count = count,
		.elapsed_ns = record->totals.total_ns,
		.nested_ns = record->nested_ns,
		.device_ns = record->totals.device_ns,
		.inputs = kept->inputs,
		.outputs = kept->outputs,
		.vendor_command = command,
		.left_out = left_out,
		.operand_file = operand_file_of(record),
		.depth = depth,
		.is_query = !record->is_no_query && routine_is_queried(routine, kept->inputs),
		.is_logged = true,
		.may_be_cut = record->totals.may_be_cut,
		/* A line does not say how many of its calls were timed on the device. */
		.lacks_device_time = count > 1,
	};
	calls->waiting = &kept->call;
	calls->waiting_key = key;
	return true;
}
