#include "record/quick.h"

#include "record/call_records.h"
#include "record/clock.h"
#include "record/mapping.h"
#include "record/settings.h"

#define IS_AT(type, member, offset) \
	_Static_assert(offsetof(struct type, member) == (offset), "see quick_layout.h")

IS_AT(thread, chunk.cursor, THREAD_CURSOR);
IS_AT(thread, limit, THREAD_LIMIT);
IS_AT(thread, last_ticks, THREAD_LAST_TICKS);
IS_AT(thread, upkeep_due, THREAD_UPKEEP_DUE);
IS_AT(thread, busy, THREAD_BUSY);
IS_AT(thread, depth, THREAD_DEPTH);
IS_AT(thread, site_table, THREAD_SITE_TABLE);
IS_AT(thread, no_frame, THREAD_NO_FRAME);
IS_AT(thread, frames, THREAD_NO_FRAME + FRAME_SIZE);
IS_AT(thread, site_arena, THREAD_SITE_ARENA);
IS_AT(frame, saved, FRAME_SAVED);
IS_AT(frame, plan, FRAME_PLAN);
IS_AT(frame, site, FRAME_SITE);
IS_AT(frame, start, FRAME_START);
IS_AT(frame, level, FRAME_LEVEL);
IS_AT(frame, name, FRAME_NAME);
IS_AT(frame, inputs, FRAME_INPUTS);
IS_AT(site, return_address, SITE_RETURN_ADDRESS);
IS_AT(site, raw_plan, SITE_RAW_PLAN);
IS_AT(site, repeat_tag, SITE_REPEAT_TAG);
IS_AT(site, words, SITE_WORDS);
IS_AT(plan, quick.code, PLAN_CODE);
IS_AT(plan, quick.offsets, PLAN_OFFSETS);
IS_AT(plan, quick.name, PLAN_NAME);
IS_AT(plan, quick.first_output, PLAN_FIRST_OUTPUT);
IS_AT(sentinel, word, SENTINEL_WORD);
IS_AT(sentinel, expected, SENTINEL_EXPECTED);
IS_AT(settings, levels, SETTINGS_LEVELS);
_Static_assert(MOST_FRAMES == TRACE_MAX_DEPTH && TAG_OF_SAME_RETURN == TRACE_LEAVE_SAME &&
		       MOST_QUICK_WORDS <= TRACE_MAX_WORDS,
	       "see quick_layout.h");

/* The addresses of the trampoline's parts. Each list is for 1, 4 and 8 bytes. */
struct quick_code {
	uintptr_t entry;
	uintptr_t inputs_end;
	uintptr_t outputs_end;
	uintptr_t by_value[3];
	uintptr_t by_reference[3];
	uintptr_t second_by_reference[3]; /* an imaginary part */
	uintptr_t vector_words;		  /* that it saves */
};

/* Weak, since only some processors have one. */
extern const struct quick_code quick_code __attribute__((weak, visibility("hidden")));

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
		return quick_code.by_value[size - 1];
	return step->displacement ? quick_code.second_by_reference[size - 1]
				  : quick_code.by_reference[size - 1];
}

/* The word that marks unknown values ends each side, so its place takes the code for the end. */
void quick_prepare(struct plan *plan, const struct argument_layout *layout)
{
	struct quick_plan *quick = &plan->quick;
	unsigned inputs = plan->input_words;
	unsigned words = inputs + (plan->output_words ? plan->output_words : 1);
	if (!&quick_code || !clock_uses_counter || inputs == 0 || words > MOST_QUICK_WORDS ||
	    layout->vector_words > quick_code.vector_words)
		return;
	for (unsigned i = 0; i + 1 < words; i++) {
		const struct step *step = &plan->steps[i];
		quick->code[i] = i + 1 == inputs ? quick_code.inputs_end : code_for(step);
		quick->offsets[i] = step->offset + (step->indirect ? 0 : step->displacement);
		if (!quick->code[i])
			return;
	}
	quick->code[words - 1] = quick_code.outputs_end;
	quick->name = plan->function->name;
	quick->first_output = inputs;
	quick->entry = quick_code.entry;
}

/* The word for unknown values has the step of an integer, and 0 stays 0. */
static inline uint64_t plain_word(const struct step *step, uint64_t raw)
{
	if (step->load == LOAD_I32)
		return word_from_signed((int32_t)raw);
	if (step->load == LOAD_F64)
		return __builtin_bswap64(raw);
	if (step->load == LOAD_I64)
		return word_from_signed((int64_t)raw);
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
	const struct plan *plan = site->raw_plan;
	site->raw_plan = NULL;
	for (unsigned i = 0; plan && i < plan->input_words + plan->output_words; i++)
		site->words[i] = plain_word(&plan->steps[i], site->words[i]);
}

void site_make_raw(struct site *site)
{
	const struct plan *plan = site->plan;
	unsigned words = plan->input_words + plan->output_words;
	if (!plan->quick.entry || site->words[plan->input_words - 1] || site->words[words - 1])
		return;
	for (unsigned i = 0; i < words; i++)
		site->words[i] = raw_word(&plan->steps[i], site->words[i]);
	site->raw_plan = plan;
}

/* It works upwards, so that the brief frames are still on top if a signal handler jumps away. */
void complete_frames(struct thread *self)
{
	struct frame *end = &self->frames[self->depth];
	struct frame *frame = end;
	while (frame > self->frames && !frame[-1].plan)
		frame--;
	for (; frame < end; frame++) {
		const struct site *site = frame->site;
		frame->stack = frame->notes_length = 0;
		frame->return_address = site->return_address;
		for (unsigned i = 0; i < site->plan->input_words; i++)
			frame->inputs[i] = plain_word(&site->plan->steps[i], site->words[i]);
		__atomic_signal_fence(__ATOMIC_SEQ_CST);
		frame->plan = (struct plan *)site->plan;
	}
}

/* A computed real nearly always takes 9 bytes or 10, and a loop would have to guess which. The
 * tenth is stored in any case, as the zero that must follow a record. */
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
	const struct step *steps = site->plan->steps;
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

void quick_record_entry(struct thread *self, struct frame *frame, uint64_t changed, uint64_t now)
{
	for (const struct frame *outer = self->frames; outer < frame; outer++) {
		if (outer->site == frame->site) {
			record_recursive_entry(self, frame, changed, now);
			return;
		}
	}
	commit_entry(self, frame, changed, now);
}

void quick_record_return(struct thread *self, struct frame *frame, uint64_t changed, uint64_t now)
{
	uint8_t *out = put_elapsed(self, self->chunk.cursor + 1, now);
	if (changed)
		out = put_raw_changes(out, frame, changed, frame->site->plan->input_words);
	records_commit(self, changed ? TRACE_LEAVE_CHANGED : TRACE_LEAVE_SAME, out);
}
