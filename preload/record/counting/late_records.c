#include "record/counting/late_records.h"

#include "record/call_stream.h"
#include "record/counting/ranges.h"
#include "record/fast_path.h"
#include "record/load_args.h"
#include "runtime/safe_read.h"

#include <errno.h>
#include <sys/param.h>

union saved_copy {
	struct saved_call call;
	char bytes[sizeof(struct saved_call) + MOST_COUNTED_STACK_WORDS * sizeof(uint64_t)];
};

static bool load_safely(const struct step *step, const union saved_copy *copy, uint64_t *word)
{
	if (!step->indirect)
		return load_word(step, &copy->call, word);
	uintptr_t address = READ_AS(uintptr_t, copy->bytes + step->offset);
	struct saved_call value = {0};
	return address >= LOWEST_ADDRESS &&
	       read_safely(&value, address + step->displacement, sizeof(uint64_t)) &&
	       load_word(&(struct step){.load = step->load}, &value, word);
}

/* The program may have left the call by a jump that we did not see, so neither its stack nor its
 * arguments can be trusted to be there. Inputs that the call updates have been lost. */
static void load_frame(struct frame *frame, const struct call_path *path)
{
	const struct arg_spec *spec = path->spec;
	union saved_copy copy;
	bool is_there = read_safely(&copy, (uintptr_t)path->saved,
				    sizeof copy.call + spec->stack_words * sizeof(uint64_t)) &&
			copy.call.hook == path->hook;
	*frame = (struct frame){
		.saved = path->saved,
		.spec = path->spec,
		.return_address = is_there ? copy.call.return_address : 0,
		.level = path->level,
		.name = path->name,
	};
	for (unsigned i = 0; i + 1 < spec->input_words; i++)
		if (!is_there || (spec->counting.updated_words >> i & 1) ||
		    !load_safely(&spec->steps[i], &copy, &frame->inputs[i]))
			frame->inputs[spec->input_words - 1] |= (uint64_t)1 << i;
}

/* A call that was not timed is taken to have lasted as long as its path's calls do on average. */
static uint64_t likely_start(const struct call_path *path, uint64_t now)
{
	const struct trace_counter *counter = path->counter;
	uint64_t timed_calls = __atomic_load_n(&counter->timed_calls, __ATOMIC_RELAXED);
	return path->start ? path->start : now - (timed_calls ? counter->ticks / timed_calls : 0);
}

static bool record_late(struct thread *self, struct call_path *path, uint64_t start)
{
	struct frame *frame = &self->frames[self->depth];
	load_frame(frame, path);
	struct path_site *site =
		path_site_of(self->paths, path->parent, path->spec, frame->return_address);
	if (site)
		ranges_forget(site);
	frame->site = records_site(self, frame->spec, frame->return_address, NULL);
	if (!frame->site)
		return false;
	site_make_plain(frame->site);
	uint64_t changed = 0;
	for (unsigned i = 0; i < frame->spec->input_words; i++)
		changed |= (uint64_t)(frame->inputs[i] != frame->site->words[i]) << i;
	uint8_t tag;
	uint8_t *out = put_entry_start(self, frame->site, changed, start, &tag);
	if (changed)
		out = put_changes(out, changed, frame->inputs, frame->site->words);
	/* A kill between these two stores loses a call that had not returned. */
	path->counter->calls--;
	records_commit(self, tag, out);
	frame->start = self->last_ticks;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	self->depth++;
	if (!path->start && records_make_room(self))
		record_mark(self, TRACE_START_ESTIMATED);
	return true;
}

void record_counted_calls(struct thread *self, uint64_t now)
{
	int saved_errno = errno;
	struct call_path *innermost = self->scope;
	uint32_t count = self->counted_depth;
	self->counted_depth = 0;
	self->scope = NULL;
	for (bool has_room = true; count > 0; count--) {
		struct call_path *path = innermost;
		uint64_t start = likely_start(path, now);
		for (uint32_t i = 1; i < count; i++) {
			path = path->parent;
			start = path->start ? path->start : MIN(start, likely_start(path, now));
		}
		has_room = has_room && record_late(self, path, start);
		path->start = 0;
	}
	errno = saved_errno;
}
