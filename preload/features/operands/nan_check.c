#include "features/operands/nan_check.h"

#include "common/call/nan_place.h"
#include "features/operands/element_scan.h"
#include "features/operands/operand_spec.h"
#include "record/call_stream.h"
#include "record/load_args.h"
#include "runtime/modules.h"

#include <math.h>

/* The arithmetic must not be moved across the changes to the floating-point state. */
#define SEPARATE __attribute__((noinline))

#define LONGEST_NAME 64

struct check {
	const struct frame *frame;
	double numbers[CATALOG_MAX_ARGS];
	uint8_t scalars[CATALOG_MAX_ARGS]; /* what each real or complex scalar holds */
	uint8_t result;
};

struct discovery {
	unsigned found;
	const char *argument; /* the first with a NaN or Inf, or NULL */
	struct nan_place place;
};

static bool is_floating(const struct catalog_field *field)
{
	return field->type >= FIELD_F32 && field->type <= FIELD_C64;
}

/* Rules ask only whether a scalar is 0 or 1. So NaN, Inf and any value with an imaginary part are
 * given as 2. */
static unsigned read_floating(const struct catalog_field *field, const uint64_t *words,
			      double *number)
{
	bool is_single = field->type == FIELD_F32 || field->type == FIELD_C32;
	unsigned found = 0;
	double parts[2] = {0, 0};
	for (unsigned i = 0; i < 2 && i < field_type_words(field->type); i++) {
		found |= is_single ? scan_f32_bits(__builtin_bswap32((uint32_t)words[i]))
				   : scan_f64_bits(__builtin_bswap64(words[i]));
		parts[i] = is_single ? f32_from_word(words[i]) : f64_from_word(words[i]);
	}
	*number = found || parts[1] != 0 ? 2 : parts[0];
	return found;
}

static void read_field(struct check *check, const struct catalog_field *field,
		       const uint64_t *words, bool is_known)
{
	double number = NAN;
	unsigned found = is_known || !is_floating(field) ? 0 : FOUND_UNKNOWN;
	if (is_known && is_floating(field))
		found = read_floating(field, words, &number);
	else if (is_known && (field->type == FIELD_SIGNED || field->type == FIELD_ENUM))
		number = (double)signed_from_word(*words);
	else if (is_known && field->type == FIELD_LETTER)
		number = (double)*words;
	if (!field->arg) {
		check->result = (uint8_t)found;
		return;
	}
	size_t index = field->arg - catalog_args_of(check->frame->spec->function);
	check->numbers[index] = number;
	check->scalars[index] = (uint8_t)found;
}

static void start_check(struct check *check, const struct frame *frame)
{
	const struct arg_spec *spec = frame->spec;
	*check = (struct check){.frame = frame};
	for (unsigned i = 0; i < spec->function->arg_count; i++)
		check->numbers[i] = NAN;
	uint64_t unknown = frame->inputs[spec->input_words - 1];
	for (unsigned i = 0; i < operands_of(spec)->input_count; i++) {
		const struct catalog_field *field = &operands_of(spec)->fields[i];
		read_field(check, field, &frame->inputs[field->word],
			   !(unknown >> field->word & 1));
	}
}

static void read_outputs(struct check *check)
{
	const struct arg_spec *spec = check->frame->spec;
	for (unsigned i = operands_of(spec)->input_count; i < operands_of(spec)->field_count; i++) {
		const struct catalog_field *field = &operands_of(spec)->fields[i];
		const struct step *steps = spec->steps + spec->input_words + field->word;
		uint64_t words[2] = {0, 0};
		bool is_known = true;
		for (unsigned part = 0; part < 2 && part < field_type_words(field->type); part++)
			is_known &= load_word(&steps[part], check->frame->saved, &words[part]);
		read_field(check, field, words, is_known);
	}
}

static unsigned scan_by_rule(const struct check *check, const struct scan_rule *rule,
			     struct nan_place *place)
{
	const struct arg_spec *spec = check->frame->spec;
	double applies = catalog_evaluate(rule->when, check->numbers);
	if (isnan(applies))
		return FOUND_UNKNOWN;
	if (applies == 0)
		return 0;
	if (rule->storage == SCAN_SCALAR)
		return check->scalars[rule->arg];
	const char *argument =
		(const char *)check->frame->saved + spec->arguments[rule->arg].offset;
	return scan_array(spec->function, rule, check->numbers, READ_AS(const char *, argument),
			  place);
}

/* Scans the arguments whose direction includes all of `wanted`. */
static struct discovery scan_arguments(const struct check *check, enum catalog_direction wanted)
{
	const struct arg_spec *spec = check->frame->spec;
	unsigned unknown = 0;
	for (const struct scan_rule *rule = operands_of(spec)->scan_rules + 1;
	     rule->storage != SCAN_END; rule++) {
		struct nan_place place = {0};
		unsigned found = (rule->direction & wanted) == wanted
					 ? scan_by_rule(check, rule, &place)
					 : 0;
		if (found & (FOUND_INF | FOUND_NAN))
			return (struct discovery){
				found,
				catalog_text(catalog_args_of(spec->function)[rule->arg].name),
				place};
		unknown |= found;
	}
	return (struct discovery){.found = unknown};
}

static void record_discovery(struct thread *self, enum trace_nan origin, struct discovery discovery)
{
	if (!records_make_room(self))
		return;
	size_t length = strnlen(discovery.argument, LONGEST_NAME);
	uint8_t *size = self->chunk.cursor + 1;
	uint8_t *out = varint_put(size + 1, origin);
	out = varint_put(out, !(discovery.found & FOUND_NAN));
	out = mempcpy(varint_put(out, length), discovery.argument, length);
	out = nan_place_put(out, &discovery.place);
	*size = (uint8_t)(out - size - 1);
	records_commit_note(self, TRACE_NAN, out);
}

/* How a NaN in this call's outputs is to be reported: an enum trace_nan, or 0 if they are not to be
 * scanned. */
static uint64_t *nan_origin(struct thread *self)
{
	return &self->frames[self->depth - 1].slots[operands_slot].numbers[0];
}

/* A call beneath a solver, such as CHOLMOD or ScaLAPACK, counts as outermost. */
static bool is_nested(const struct thread *self)
{
	for (uint32_t i = 0; i + 1 < self->depth; i++) {
		const struct arg_spec *outer = self->frames[i].spec;
		if (!outer->is_region &&
		    (outer->is_gpu || catalog_is_linear_algebra(outer->function)))
			return true;
	}
	return false;
}

/* Calls from inside LAPACK are not scanned: it makes Inf and NaN on purpose, and passes half-filled
 * workspace to BLAS. The outer call may be filtered out or on another thread, so go by the call
 * site. */
static bool is_from_library(const struct frame *frame)
{
	const struct module *caller = module_containing(frame->return_address);
	return caller && caller->is_linear_algebra;
}

SEPARATE static bool check_inputs(struct thread *self)
{
	struct check check;
	start_check(&check, &self->frames[self->depth - 1]);
	const struct arg_spec *spec = check.frame->spec;
	catalog_expression query = spec->function->query;
	if (catalog_evaluate(operands_of(spec)->scan_rules->when, check.numbers) != 1 ||
	    (query && catalog_evaluate(query, check.numbers) != 0))
		return false;
	struct discovery discovery = scan_arguments(&check, CATALOG_IN);
	if (discovery.argument)
		record_discovery(self, TRACE_NAN_HANDED, discovery);
	else
		*nan_origin(self) = discovery.found ? TRACE_NAN_RETURNED : TRACE_NAN_MADE;
	return discovery.argument != NULL;
}

bool nan_check_inputs(struct thread *self)
{
	if (is_nested(self))
		return false;
	*nan_origin(self) = 0;
	if (is_from_library(&self->frames[self->depth - 1]))
		return false;
	uint32_t state = machine_quiet_floating_point();
	bool found = check_inputs(self);
	machine_restore_floating_point(state);
	return found;
}

SEPARATE static bool check_outputs(struct thread *self)
{
	const struct frame *frame = &self->frames[self->depth - 1];
	const struct operand_spec *operands = operands_of(frame->spec);
	uint64_t word = 0;
	if (operands->has_status && !load_word(&operands->status, frame->saved, &word))
		return false;
	int64_t status = signed_from_word(word);
	if (status < 0)
		return false;

	struct check check;
	start_check(&check, frame);
	read_outputs(&check);
	/* A failed call may leave its outputs unset. So scan only the arrays that were inputs
	 * too. */
	struct discovery discovery = scan_arguments(&check, status ? CATALOG_INOUT : CATALOG_OUT);
	if (!discovery.argument && (check.result & (FOUND_INF | FOUND_NAN)))
		discovery = (struct discovery){.found = check.result, .argument = "result"};
	if (discovery.argument)
		record_discovery(self, *nan_origin(self), discovery);
	return discovery.argument != NULL;
}

bool nan_check_outputs(struct thread *self)
{
	if (is_nested(self) || !*nan_origin(self))
		return false;
	uint32_t state = machine_quiet_floating_point();
	bool found = check_outputs(self);
	machine_restore_floating_point(state);
	return found;
}
