/* Loading a call's arguments or results from its saved registers, by the steps of its spec. */
#ifndef DIAGTRACE_RECORD_LOAD_ARGS_H
#define DIAGTRACE_RECORD_LOAD_ARGS_H

#include "arch/machine.h"
#include "common/format/trace_encoding.h"
#include "record/arg_spec.h"
#include "record/limits.h"
#include "writer/texts.h"

#define READ_AS(type, source) \
	({ \
		type value_; \
		memcpy(&value_, source, sizeof value_); \
		value_; \
	})

/* Callers written in C pass an int as the hidden length, or nothing at all; their strings end in a
 * zero, which text_keep also stops at. */
static inline size_t text_limit(const struct step *step, const struct saved_call *saved)
{
	return step->length_offset ? READ_AS(uint32_t, (const char *)saved + step->length_offset)
				   : SIZE_MAX;
}

/* The loads that few functions have, which are kept out of the recorder's loop. */
bool load_rare_word(const struct step *step, const struct saved_call *saved, const char *source,
		    uint64_t *word);

static inline __attribute__((always_inline)) bool
load_word(const struct step *step, const struct saved_call *saved, uint64_t *word)
{
	const char *source = (const char *)saved + step->offset;
	if (step->indirect) {
		source = READ_AS(const char *, source);
		if (__builtin_expect((uintptr_t)source < LOWEST_ADDRESS, 0))
			return false;
	}
	if (step->load == LOAD_I32) {
		*word = word_from_signed(READ_AS(int32_t, source));
		return true;
	}
	if (step->load == LOAD_F64) {
		*word = word_from_f64(source + step->displacement);
		return true;
	}
	switch (step->load) {
	case LOAD_I64:
		*word = word_from_signed(READ_AS(int64_t, source));
		return true;
	case LOAD_U8:
		*word = (uint8_t)*source;
		return true;
	case LOAD_U16:
		*word = READ_AS(uint16_t, source + step->displacement);
		return true;
	case LOAD_U32:
		*word = READ_AS(uint32_t, source);
		return true;
	case LOAD_U64:
		*word = READ_AS(uint64_t, source);
		return true;
	case LOAD_LETTER:
		*word = word_from_letter((uint8_t)*source);
		return true;
	case LOAD_F32:
		*word = word_from_f32(source + step->displacement);
		return true;
	case LOAD_TEXT:
		*word = text_id(text_keep(source, text_limit(step, saved)));
		return *word != 0;
	case LOAD_NOTHING:
		return false;
	default: {
		/* Passing `word` itself would force the caller's variable out of its register. */
		uint64_t rare = 0;
		bool known = load_rare_word(step, saved, source, &rare);
		*word = rare;
		return known;
	}
	}
}

/* Fills `words`, and gives a bit for each that differs from `previous`. */
static inline __attribute__((always_inline)) uint64_t
load_args(const struct step *steps, unsigned count, const struct saved_call *saved, uint64_t *words,
	  const uint64_t *previous)
{
	if (count == 0)
		return 0;
	uint64_t unknown = 0;
	uint64_t changed = 0;
	uint64_t bit = 1;
	for (unsigned i = 0; i < count - 1; i++, bit <<= 1) {
		uint64_t word = 0;
		if (!load_word(&steps[i], saved, &word))
			unknown |= bit;
		changed |= word != previous[i] ? bit : 0;
		words[i] = word;
	}
	changed |= unknown != previous[count - 1] ? bit : 0;
	words[count - 1] = unknown;
	return changed;
}

#endif
