#include "record/counting/rule.h"

#include "common/base/prefix.h"
#include "record/load_args.h"
#include "record/observer.h"
#include "runtime/settings.h"

#define F32_EXPONENT 0x7f800000U
#define F64_EXPONENT 0x7ff00000U /* in the upper half */

static bool is_integer(const struct step *step)
{
	return step->load == LOAD_I32 || step->load == LOAD_I64;
}

static bool is_real(const struct step *step)
{
	return step->load == LOAD_F32 || step->load == LOAD_F64;
}

static struct output_check check_of(const struct step *step, uint32_t mask)
{
	unsigned upper_half = step->load == LOAD_F64 ? sizeof(uint32_t) : 0;
	return (struct output_check){mask, step->offset, step->displacement + upper_half,
				     step->indirect};
}

/* Every integer is taken for a size, except for leading dimensions and strides. */
static bool add_input(struct arg_spec *spec, const struct catalog_field *field)
{
	struct counting_rule *rule = &spec->counting;
	const struct step *step = &spec->steps[field->word];
	const char *name = catalog_field_name(field);
	bool marks_query = spec->aggregate_rule.query_words >> field->word & 1;
	if (field->arg->direction & CATALOG_OUT) {
		rule->updated_words |= field_word_mask(field->type) << field->word;
		return !marks_query;
	}
	if (!is_integer(step) || field->type == FIELD_ENUM)
		return !marks_query &&
		       (is_integer(step) || is_real(step) || step->load == LOAD_LETTER);
	rule->takes_matrix |= has_prefix(name, "ld");
	if (!marks_query && (has_prefix(name, "ld") || has_prefix(name, "inc")))
		return true;
	if (rule->size_count == MOST_SIZES)
		return false;
	rule->sizes[rule->size_count++] = field->word;
	return true;
}

/* A call that fails is recorded only once it has returned. By then it would have overwritten the
 * inputs that it updates, so a function with both a status and such inputs is never counted. */
static bool add_status(struct arg_spec *spec)
{
	const struct aggregate_rule *status = &spec->aggregate_rule;
	if (status->status_kind == STATUS_NONE)
		return true;
	const struct step *step = &spec->steps[spec->input_words + status->status_word];
	spec->counting.status = check_of(step, UINT32_MAX);
	return status->status_kind != STATUS_SUCCESS && is_integer(step) &&
	       !spec->counting.updated_words;
}

void counting_rule_prepare(struct arg_spec *spec)
{
	struct counting_rule *rule = &spec->counting;
	/* A wait for another rank can take any time, whatever its sizes. */
	if (catalog_family_of(spec->function)->communicates || spec->is_gpu ||
	    spec->aggregate_rule.is_error_handler || spec->stack_words > MOST_COUNTED_STACK_WORDS)
		return;
	const struct catalog_fields *list = arg_spec_fields(spec->function, spec->module);
	for (const struct catalog_field *field = list->fields; field < list->fields + list->count;
	     field++) {
		if (field->role == FIELD_INPUT) {
			if (!add_input(spec, field))
				return;
			continue;
		}
		const struct step *step = &spec->steps[spec->input_words + field->word];
		if (is_real(step))
			rule->real = check_of(step,
					      step->load == LOAD_F32 ? F32_EXPONENT : F64_EXPONENT);
	}
	rule->is_possible = add_status(spec);
}

bool load_sizes(const struct arg_spec *spec, const struct saved_call *saved, int64_t *sizes)
{
	for (unsigned i = 0; i < spec->counting.size_count; i++) {
		uint64_t word;
		if (!load_word(&spec->steps[spec->counting.sizes[i]], saved, &word))
			return false;
		sizes[i] = signed_from_word(word);
	}
	return true;
}

static uint32_t checked_bits(const struct output_check *check, const struct saved_call *saved)
{
	const char *source = (const char *)saved + check->offset;
	if (check->indirect)
		source = READ_AS(const char *, source);
	return (uintptr_t)source < LOWEST_ADDRESS
		       ? 0
		       : READ_AS(uint32_t, source + check->displacement) & check->mask;
}

bool has_gone_wrong(const struct arg_spec *spec, const struct saved_call *saved)
{
	const struct counting_rule *rule = &spec->counting;
	return (rule->status.mask && checked_bits(&rule->status, saved)) ||
	       (rule->real.mask && checked_bits(&rule->real, saved) == rule->real.mask);
}

bool poll_may_be_counted(const struct arg_spec *spec)
{
	if (!is_poll(spec) || settings.records_all)
		return false;
	FOR_EACH_OBSERVER(observer, __atomic_load_n(&spec->observers, __ATOMIC_RELAXED))
		if (observer->after_entry || observer->ending)
			return false;
	return true;
}
