#include "record/fast_path.h"

#include "record/call_records.h"
#include "record/load_args.h"
#include "record/source_reader.h"
#include "runtime/clock.h"
#include "runtime/safe_read.h"

_Static_assert(MOST_FAST_WORDS <= TRACE_MAX_WORDS, "changed words wait in the frame's inputs");

static struct fast_path_code fast_path_code;
static struct counting_code counting_code;

uint64_t handle_changes = 1;

uintptr_t fast_path_entry(const struct arg_spec *spec)
{
	if (!spec->fast.is_possible)
		return 0;
	return source_reader ? fast_path_code.entry_with_source : fast_path_code.entry;
}

/* The entries for sizes by reference save no vector registers. */
uintptr_t fast_path_counting_entry(const struct arg_spec *spec)
{
	const struct counting_rule *rule = &spec->counting;
	struct step first = rule->size_count ? spec->steps[rule->sizes[0]] : (struct step){0};
	for (unsigned i = 0; i < rule->size_count; i++) {
		const struct step *step = &spec->steps[rule->sizes[i]];
		if (step->load != first.load || step->indirect != first.indirect)
			return 0;
	}
	if (!spec->fast.is_possible || (first.indirect && spec->vector_words > 0))
		return 0;
	return first.indirect ? counting_code.by_reference[first.load == LOAD_I64][rule->size_count]
			      : counting_code.by_value[first.load == LOAD_I64][rule->size_count];
}

uintptr_t fast_path_poll_entry(const struct arg_spec *spec)
{
	return clock_uses_counter && spec->stack_words == 0 ? counting_code.poll : 0;
}

void fast_path_use(const struct fast_path_code *code, const struct counting_code *counting)
{
	fast_path_code = *code;
	counting_code = *counting;
}

static uintptr_t code_for(const struct step *step)
{
	static const uint8_t sizes[] = {
		[LOAD_LETTER] = 1, [LOAD_I32] = 2, [LOAD_F32] = 2,
		[LOAD_I64] = 3,	   [LOAD_F64] = 3, [LOAD_NOTHING] = 0,
	};
	unsigned size = sizes[step->load];
	if (size == 0)
		return 0;
	if (!step->indirect)
		return fast_path_code.by_value[size - 1];
	return step->displacement ? fast_path_code.second_by_reference[size - 1]
				  : fast_path_code.by_reference[size - 1];
}

/* Inputs and outputs each end with a mask of the arguments that could not be read. The fast path
 * never loads it, so that slot holds the code for the end of the list. */
static void prepare(struct arg_spec *spec, unsigned first_derived)
{
	struct fast_steps *fast = &spec->fast;
	unsigned inputs = spec->input_words;
	unsigned words = inputs + (spec->output_words ? spec->output_words : 1);
	if (!fast_path_code.entry || !clock_uses_counter || inputs == 0 ||
	    words > MOST_FAST_WORDS || spec->vector_words > fast_path_code.vector_words)
		return;
	for (unsigned i = 0; i + 1 < words; i++) {
		const struct step *step = &spec->steps[i];
		if (i >= first_derived && i < inputs)
			continue;
		fast->code[i] = i + 1 == inputs ? fast_path_code.inputs_end : code_for(step);
		fast->offsets[i] = step->offset + (step->indirect ? 0 : step->displacement);
		if (!fast->code[i])
			return;
	}
	fast->code[words - 1] = fast_path_code.outputs_end;
	fast->name = spec->function->name;
	fast->first_output = inputs;
	fast->is_possible = true;
}

void fast_path_prepare(struct arg_spec *spec)
{
	prepare(spec, spec->input_words);
}

/* One step stands for all the derived inputs, and goes straight to the end of the inputs. */
static void follow(struct arg_spec *spec, unsigned first_derived, uintptr_t code,
		   const struct step *source, unsigned observer_slot)
{
	prepare(spec, first_derived);
	if (!spec->fast.is_possible)
		return;
	spec->fast.code[first_derived] = code;
	spec->fast.offsets[first_derived] = source->offset;
	spec->fast.spared_observers = 1U << observer_slot;
}

void fast_path_follow_handle(struct arg_spec *spec, const struct step *handle,
			     unsigned observer_slot)
{
	follow(spec, 0, fast_path_code.same_handle[handle->indirect], handle, observer_slot);
}

void fast_path_follow_descriptor(struct arg_spec *spec, const struct step *descriptor,
				 unsigned first_derived, unsigned observer_slot)
{
	follow(spec, first_derived, fast_path_code.same_descriptor, descriptor, observer_slot);
}

uint64_t descriptor_digest(uintptr_t address)
{
	if (address < LOWEST_ADDRESS || address % SMALLEST_PAGE > SMALLEST_PAGE - DESCRIPTOR_SIZE)
		return 0;
	uint64_t digest = 1;
	for (size_t offset = 0; offset < DESCRIPTOR_SIZE; offset += sizeof(uint64_t)) {
		digest += READ_AS(uint64_t, (const char *)address + offset);
		digest = __builtin_bswap64(digest * DESCRIPTOR_DIGEST_FACTOR);
	}
	return digest;
}

/* The mask of unreadable arguments is treated as an integer, which leaves 0 as it is. A word that
 * an observer fills in is never raw. */
static inline uint64_t plain_word(const struct step *step, uint64_t raw)
{
	if (step->load == LOAD_I32)
		return word_from_signed((int32_t)raw);
	if (step->load == LOAD_F64)
		return __builtin_bswap64(raw);
	if (step->load == LOAD_I64)
		return word_from_signed((int64_t)raw);
	if (step->load == LOAD_NOTHING)
		return raw;
	return step->load == LOAD_F32 ? __builtin_bswap32((uint32_t)raw)
				      : word_from_letter((uint8_t)raw);
}

static uint64_t raw_word(const struct step *step, uint64_t plain)
{
	if (step->load == LOAD_I32 || step->load == LOAD_I64)
		return (uint64_t)signed_from_word(plain);
	return plain_word(step, plain);
}

void site_make_plain(struct site *site)
{
	const struct arg_spec *spec = site->raw_spec;
	site->raw_spec = NULL;
	for (unsigned i = 0; spec && i < spec->input_words + spec->output_words; i++)
		site->words[i] = plain_word(&spec->steps[i], site->words[i]);
}

void site_make_raw(struct site *site)
{
	const struct arg_spec *spec = site->spec;
	unsigned words = spec->input_words + spec->output_words;
	if (!spec->fast.is_possible || site->words[spec->input_words - 1] || site->words[words - 1])
		return;
	for (unsigned i = 0; i < words; i++)
		site->words[i] = raw_word(&spec->steps[i], site->words[i]);
	site->raw_spec = spec;
}

/* Frames are filled in from the outermost. If a signal handler jumps out of this loop, the
 * incomplete ones are then still on top, where the next call looks for them. */
void complete_frames(struct thread *self)
{
	struct frame *end = &self->frames[self->depth];
	struct frame *frame = end;
	while (frame > self->frames && !frame[-1].spec)
		frame--;
	for (; frame < end; frame++) {
		const struct site *site = frame->site;
		frame->stack = frame->notes_length = 0;
		frame->return_address = site->return_address;
		frame->source = site->source;
		frame->trial = NULL;
		for (unsigned i = 0; i < site->spec->input_words; i++)
			frame->inputs[i] = plain_word(&site->spec->steps[i], site->words[i]);
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		frame->spec = (struct arg_spec *)site->spec;
	}
}

/* A varint without branches. A computed real takes 9 bytes or 10, and a loop would mispredict
 * which. The tenth byte is always stored: when it is not needed it is zero, as the byte after a
 * record must be. */
static __attribute__((noinline)) uint8_t *put_long_word(uint8_t *out, uint64_t word)
{
	uint64_t low = (word & 0x0fffffff) | (word & 0x00fffffff0000000) << 4;
	low += (low & 0x0fffc0000fffc000) * 3;
	low += low & 0x3f803f803f803f80;
	low |= 0x8080808080808080;
	memcpy(out, &low, sizeof low);
	out[8] = (uint8_t)(word >> 56);
	out[9] = (uint8_t)(word >> 63);
	return out + 9 + (word >> 63);
}

static inline uint8_t *put_word(uint8_t *out, uint64_t word)
{
	return word >> 56 ? put_long_word(out, word) : varint_put(out, word);
}

static inline __attribute__((always_inline)) uint8_t *
put_raw_changes(uint8_t *out, const struct frame *frame, uint64_t changed, unsigned first)
{
	struct site *site = frame->site;
	const struct step *steps = site->spec->steps;
	out = varint_put(out, changed >> first);
	for (; changed; changed &= changed - 1) {
		int i = __builtin_ctzll(changed);
		site->words[i] = frame->inputs[i];
		out = put_word(out, plain_word(&steps[i], frame->inputs[i]));
	}
	return out;
}

static inline __attribute__((always_inline)) void
commit_entry(struct thread *self, struct frame *frame, uint64_t changed, uint64_t now)
{
	uint8_t tag;
	uint8_t *out = put_entry_start(self, frame->site, changed, now, &tag);
	records_commit(self, tag, changed ? put_raw_changes(out, frame, changed, 0) : out);
	frame->start = self->last_ticks;
}

static __attribute__((noinline)) void
record_recursive_entry(struct thread *self, struct frame *frame, uint64_t changed, uint64_t now)
{
	complete_frames(self);
	commit_entry(self, frame, changed, now);
}

void fast_path_record_entry(struct thread *self, struct frame *frame, uint64_t changed,
			    uint64_t now)
{
	for (const struct frame *outer = self->frames; outer < frame; outer++) {
		if (outer->site == frame->site) {
			record_recursive_entry(self, frame, changed, now);
			return;
		}
	}
	commit_entry(self, frame, changed, now);
}

void fast_path_record_return(struct thread *self, struct frame *frame, uint64_t changed,
			     uint64_t now)
{
	uint8_t *out = put_elapsed(self, self->chunk.cursor + 1, now);
	if (changed)
		out = put_raw_changes(out, frame, changed, frame->site->spec->input_words);
	records_commit(self, changed ? TRACE_LEAVE_CHANGED : TRACE_LEAVE_SAME, out);
}
