#include "findings/nan_scalars.h"

#include "common/base/hash.h"
#include "common/base/memstream.h"
#include "common/catalog/scan_rules.h"
#include "common/format/trace_encoding.h"
#include "findings/capture_advice.h"

#include <math.h>

/* It is no error, since a program may compute with missing values on purpose. */
const struct finding_kind nan_scalar = {.id = "nan-scalar", .severity = SEVERITY_WARNING};

const struct call *outermost_call_of(const struct call *call)
{
	while (call->caller && !call_is_outermost(call))
		call = call->caller;
	return call;
}

static bool is_floating(const struct field *field)
{
	return field->type >= FIELD_F32 && field->type <= FIELD_C64;
}

/* The functions that are off by default include LAPACK's own tests for NaN, such as disnan. */
static __attribute__((noinline)) struct real_words real_words_of(const struct routine *routine)
{
	struct real_words words = {.routine = routine};
	if (!routine->catalog || routine->is_gpu ||
	    (routine->catalog->flags & CATALOG_OFF_BY_DEFAULT))
		return words;
	FOR_EACH_FIELD(field, routine) {
		if (!is_floating(field))
			continue;
		uint64_t mask = field_word_mask(field->type) << field->word;
		bool is_input = field->role == FIELD_INPUT;
		*(is_input ? &words.inputs : &words.outputs) |= mask;
		if (field->type == FIELD_F32 || field->type == FIELD_C32)
			*(is_input ? &words.single_inputs : &words.single_outputs) |= mask;
	}
	return words;
}

static inline bool are_finite(const uint64_t *words, uint64_t reals, uint64_t singles)
{
	for (; words && reals; reals &= reals - 1) {
		int i = __builtin_ctzll(reals);
		if (!isfinite(singles >> i & 1 ? f32_from_word(words[i]) : f64_from_word(words[i])))
			return false;
	}
	return true;
}

/* An argument that a call does not use may hold any bits, and so may an output that it did not set.
 * The rules for scanning say which are used. */
static bool is_used(const struct call *call, const struct field *field)
{
	const struct routine *routine = call->function->routine;
	if (field->role == FIELD_RESULT)
		return true;
	const struct scan_rule *rule = catalog_scan_rules_of(routine->catalog);
	bool is_input = field->role == FIELD_INPUT;
	if (!rule || (!is_input && call_failed(call)))
		return false;
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(routine, call->inputs, numbers);
	if (!is_input && catalog_evaluate(rule->when, numbers) != 1)
		return false;
	for (rule++; rule->storage != SCAN_END; rule++)
		if (rule->storage == SCAN_SCALAR && rule->arg == field->catalog_arg &&
		    (rule->direction & (is_input ? CATALOG_IN : CATALOG_OUT)))
			return catalog_evaluate(rule->when, numbers) == 1;
	return false;
}

static void note(struct nan_scalars *scalars, const struct call *call, const struct field *field,
		 bool is_infinite)
{
	const struct call *owner = outermost_call_of(call);
	if (!nan_scalars_seen_in(scalars, owner)) {
		scalars->current = (struct nan_sighting){call->function->routine, field,
							 is_infinite, owner != call};
		scalars->current_has_nan = false;
		scalars->owner = owner;
		scalars->owner_thread = owner->thread;
		scalars->owner_start_ns = owner->start_ns;
	}
	scalars->current_has_nan |= !is_infinite;
}

static __attribute__((noinline)) void look_closely(struct nan_scalars *scalars,
						   const struct call *call)
{
	FOR_EACH_FIELD(field, call->function->routine) {
		struct value value = call_value(call, field);
		if (!is_floating(field) || value.kind == VALUE_UNKNOWN ||
		    (isfinite(value.real) && isfinite(value.imaginary)) || !is_used(call, field))
			continue;
		note(scalars, call, field, !isnan(value.real) && !isnan(value.imaginary));
	}
}

static void count_programs_call(struct nan_scalars *scalars, const struct call *call)
{
	if (!scalars->first.call.function || call->start_ns < scalars->first.call.start_ns) {
		copy_call(&scalars->first, call);
		scalars->first_sighting = scalars->current;
	}
	scalars->count += call->count;
}

void nan_scalars_add(struct nan_scalars *scalars, const struct call *call)
{
	const struct routine *routine = call->function->routine;
	struct real_words *words =
		&scalars->cache[hash_word(0, (uintptr_t)routine) % CACHED_ROUTINES];
	if (words->routine != routine)
		*words = real_words_of(routine);
	if ((!are_finite(call->inputs, words->inputs, words->single_inputs) ||
	     !are_finite(call->outputs, words->outputs, words->single_outputs)) &&
	    !call->is_query && !call->is_logged)
		look_closely(scalars, call);
	if (scalars->current_has_nan && nan_scalars_seen_in(scalars, call))
		count_programs_call(scalars, call);
	scalars->is_explained |= call->nan.state != NAN_NONE;
}

const struct nan_sighting *nan_scalars_seen_in(const struct nan_scalars *scalars,
					       const struct call *call)
{
	bool is_owner = call == scalars->owner && call->thread == scalars->owner_thread &&
			call->start_ns == scalars->owner_start_ns;
	return is_owner ? &scalars->current : NULL;
}

void print_nan_sighting(FILE *out, const struct nan_sighting *sighting)
{
	const struct field *field = sighting->field;
	fprintf(out, "%s %s ", sighting->routine->name,
		field->role == FIELD_INPUT ? "was handed" : "returned");
	if (field->role != FIELD_RESULT)
		fprintf(out, "%s = ", field->name);
	fputs(sighting->is_infinite ? "Inf" : "NaN", out);
	fputs(sighting->is_nested ? " inside it" : "", out);
}

void nan_scalars_report(const struct nan_scalars *scalars, const struct detector_context *context)
{
	const struct call *call = &scalars->first.call;
	const struct nan_sighting *sighting = &scalars->first_sighting;
	if (!call->function || scalars->is_explained)
		return;
	struct memstream message;
	FILE *out = memstream_open(&message);
	if (sighting->is_nested)
		fprintf(out, "%s computed with NaN: ", call->function->routine->name);
	print_nan_sighting(out, sighting);
	struct finding *finding =
		finding_add(context->list, &nan_scalar, call, memstream_close(&message));
	finding->count = scalars->count ? scalars->count : 1;
	finding->is_numbered = true;
	/* The repeat line has the call's own scalars already. */
	bool is_own_input = !sighting->is_nested && sighting->field->role == FIELD_INPUT;
	finding->fix = is_own_input ? locating_advice(context->inputs)
				    : capture_advice(context->inputs, call, "nan");
}
