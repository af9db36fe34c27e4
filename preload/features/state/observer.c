#include "features/state/observer.h"

#include "features/state/objects.h"
#include "features/state/state_rule.h"
#include "record/fast_path.h"
#include "record/load_args.h"
#include "record/thread.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "writer/trace_file.h"

#include <errno.h>

static unsigned slot;

#define NO_DESCRIPTOR (-1)

/* The fields of a function that only this observer can fill in. */
struct derived_fields {
	int descriptor; /* the argument that the fast path watches, if that is not a handle */
	unsigned count;
	struct catalog_field fields[];
};

/* Such a call, as one that makes a plan, matters to later ones even if it is not recorded. */
static bool changes_state(const struct arg_spec *spec)
{
	return spec->function->on_entry || spec->function->on_success;
}

/* Whether the fields from `first` on are inputs that follow from one argument, or plain outputs. */
static bool rest_follow_from(const struct catalog_fields *list, unsigned first, size_t index,
			     int32_t count)
{
	for (const struct catalog_field *field = list->fields + first;
	     field < list->fields + list->count; field++)
		if (field->role == FIELD_INPUT
			    ? field->arg->passing != CATALOG_DERIVED ||
				      !state_rule_follows_from(field->arg->state_rule, index, count)
			    : is_left_to_observers(field))
			return false;
	return true;
}

/* A call that changes no state can take the fast path if its derived inputs all follow from its
 * first argument, a handle, or from one descriptor. Gives that descriptor's position. */
static int open_fast_path(struct arg_spec *spec, const struct catalog_fields *list)
{
	const struct catalog_function *function = spec->function;
	const struct catalog_arg *args = catalog_args_of(function);
	unsigned first = 0;
	while (first < list->count && !is_left_to_observers(&list->fields[first]))
		first++;
	if (spec->is_gpu || catalog_family_of(function)->communicates || changes_state(spec) ||
	    first == list->count || list->fields[first].role != FIELD_INPUT)
		return NO_DESCRIPTOR;
	if (first == 0 && list->fields[0].arg == args && args->type == CATALOG_HANDLE &&
	    args->passing != CATALOG_DERIVED && rest_follow_from(list, 1, 0, 0)) {
		fast_path_follow_handle(spec, &spec->arguments[0], slot);
		return NO_DESCRIPTOR;
	}
	/* An array that no rule reads may be a dummy. */
	if (spec->integer_bits == 64 || rest_follow_from(list, first, function->arg_count, 0))
		return NO_DESCRIPTOR;
	for (int i = 0; i < function->arg_count; i++) {
		if (args[i].passing == CATALOG_ARRAY &&
		    rest_follow_from(list, first, i, DESCRIPTOR_SIZE / sizeof(int32_t))) {
			fast_path_follow_descriptor(spec, &spec->arguments[i],
						    list->fields[first].word, slot);
			return i;
		}
	}
	return NO_DESCRIPTOR;
}

static bool wants(struct arg_spec *spec)
{
	const struct catalog_fields *list = arg_spec_fields(spec->function, spec->module);
	unsigned count = 0;
	for (unsigned i = 0; i < list->count; i++)
		count += is_left_to_observers(&list->fields[i]);
	if (count == 0 && !changes_state(spec) && !spec->is_gpu &&
	    !catalog_family_of(spec->function)->outermost_only)
		return false;
	struct derived_fields *derived =
		memory_keep(sizeof *derived + count * sizeof *derived->fields);
	if (!derived) {
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
		return false;
	}
	for (unsigned i = 0; i < list->count; i++)
		if (is_left_to_observers(&list->fields[i]))
			derived->fields[derived->count++] = list->fields[i];
	spec->slots[slot].pointer = derived;
	derived->descriptor = open_fast_path(spec, list);
	return true;
}

bool has_succeeded(const struct arg_spec *spec, const struct saved_call *saved)
{
	uint64_t status = 0;
	const struct aggregate_rule *rule = &spec->aggregate_rule;
	if (spec->function->result_type == CATALOG_ENUM && rule->status_kind != STATUS_SIGNED)
		return load_word(&spec->result, saved, &status) && status == 0;
	if (rule->status_kind == STATUS_NONE ||
	    !load_word(&spec->steps[spec->input_words + rule->status_word], saved, &status))
		return true;
	/* A call that only warns has still made its outputs. */
	return rule->status_kind == STATUS_SIGNED
		       ? signed_from_word(status) >= 0
		       : !status_is_failure(rule->status_kind, status == 0);
}

/* A frame that the fast path made has no spec yet. Stacks grow down, so a frame below this call was
 * left by a jump. */
static bool is_inner_call(const struct saved_call *saved)
{
	const struct catalog_function *function = saved->hook->spec->function;
	const struct thread *self = this_thread;
	if (!catalog_family_of(function)->outermost_only || !self || self->depth == 0)
		return false;
	const struct frame *caller = &self->frames[self->depth - 1];
	const struct arg_spec *spec = caller->spec ? caller->spec : caller->site->spec;
	return is_call(spec) && caller->saved > saved && spec->function->family == function->family;
}

static bool entered(const struct arg_spec *spec, const struct saved_call *saved)
{
	if (spec->function->on_entry) {
		int saved_errno = errno;
		state_rule_run(spec->function->on_entry, &(struct rule_call){spec, saved});
		errno = saved_errno;
	}
	return spec->function->on_success != 0;
}

static void returned(const struct saved_call *saved, bool is_recorded)
{
	(void)is_recorded;
	const struct arg_spec *spec = saved->hook->spec;
	int saved_errno = errno;
	if (spec->function->on_success && has_succeeded(spec, saved))
		state_rule_run(spec->function->on_success, &(struct rule_call){spec, saved});
	errno = saved_errno;
}

static bool load_parts(struct step step, unsigned count, unsigned part_size,
		       const struct saved_call *saved, uint64_t *words)
{
	for (unsigned i = 0; i < count; i++, step.displacement += part_size)
		if (!load_word(&step, saved, &words[i]))
			return false;
	return true;
}

static bool load_scalar(struct step step, int64_t format, const struct saved_call *saved,
			uint64_t *words)
{
	static const struct {
		uint8_t load;
		uint8_t size;
	} parts[] = {
		[SCALAR_F16] = {LOAD_U16, 2}, [SCALAR_BF16] = {LOAD_U16, 2},
		[SCALAR_F32] = {LOAD_F32, 4}, [SCALAR_F64] = {LOAD_F64, 8},
		[SCALAR_I32] = {LOAD_I32, 4},
	};
	int64_t part = format & ~SCALAR_COMPLEX;
	if (part < SCALAR_F16 || part > SCALAR_I32)
		return false;
	step.load = parts[part].load;
	words[0] = (uint64_t)format;
	return load_parts(step, format & SCALAR_COMPLEX ? 2 : 1, parts[part].size, saved,
			  words + 1);
}

static bool word_of(struct rule_value value, enum field_type type, uint64_t *word)
{
	if (!value.known)
		return false;
	if (type == FIELD_TEXT)
		*word = text_id((struct text *)value.number);
	else if (type == FIELD_HANDLE)
		*word = object_handle_id(value.number);
	else if (type == FIELD_SIGNED || type == FIELD_ENUM)
		*word = word_from_signed(value.number);
	else
		*word = (uint64_t)value.number;
	return *word != 0 || value.number == 0;
}

static bool load_field(const struct rule_call *call, const struct catalog_field *field,
		       uint64_t *words)
{
	size_t index = field->arg - catalog_args_of(call->spec->function);
	if (!field->arg->state_rule)
		return word_of(state_rule_argument(index, call), field->type, words);
	struct rule_value value = state_rule_run(field->arg->state_rule, call);
	if (field->arg->passing == CATALOG_DERIVED)
		return word_of(value, field->type, words);
	if (!value.known || value.number == 0)
		return false;
	struct step step = call->spec->arguments[index];
	if (field->type == FIELD_SCALAR)
		return load_scalar(step, value.number, call->saved, words);
	return load_parts(step, field_type_words(field->type),
			  step.load == LOAD_F32 ? sizeof(float) : sizeof(double), call->saved,
			  words);
}

/* A call that failed has set none of its outputs. Its status is the last of them. */
static void forget_outputs(uint64_t *words, unsigned count)
{
	unsigned outputs = count - 2;
	memset(words, 0, outputs * sizeof *words);
	words[count - 1] = ((uint64_t)1 << outputs) - 1;
}

/* The last of the words is the mask of those that are unknown. */
static void load_fields(const struct frame *frame, bool inputs, uint64_t *words, unsigned count)
{
	const struct derived_fields *derived = frame->spec->slots[slot].pointer;
	const struct rule_call call = {frame->spec, frame->saved};
	for (const struct catalog_field *field = derived->fields;
	     field < derived->fields + derived->count; field++)
		if ((field->role == FIELD_INPUT) == inputs &&
		    load_field(&call, field, &words[field->word]))
			words[count - 1] &= ~(field_word_mask(field->type) << field->word);
}

static void before_entry(struct thread *self, struct frame *frame)
{
	(void)self;
	if (frame->spec->fast.spared_observers) {
		const struct derived_fields *derived = frame->spec->slots[slot].pointer;
		const struct rule_call call = {frame->spec, frame->saved};
		frame->site->handle =
			derived->descriptor == NO_DESCRIPTOR
				? (uint64_t)state_rule_argument(0, &call).number
				: descriptor_digest(
					  state_rule_argument(derived->descriptor, &call).number);
		frame->site->handle_changes = __atomic_load_n(&handle_changes, __ATOMIC_ACQUIRE);
	}
	load_fields(frame, true, frame->inputs, frame->spec->input_words);
}

static void amend_outputs(const struct frame *frame, uint64_t *outputs)
{
	if (has_succeeded(frame->spec, frame->saved))
		load_fields(frame, false, outputs, frame->spec->output_words);
	else if (frame->spec->function->result_type == CATALOG_ENUM)
		forget_outputs(outputs, frame->spec->output_words);
}

/* An unseen call may switch a handle to device pointers, which must then not be read. */
static void function_unhooked(const struct catalog_function *function)
{
	if (function->on_success)
		objects_distrust();
}

const struct observer state_observer = {
	.slot = &slot,
	.function_unhooked = function_unhooked,
	.wants = wants,
	.wants_while_paused = changes_state,
	.is_own_call = is_inner_call,
	.entered = entered,
	.returned = returned,
	.before_entry = before_entry,
	.amend_outputs = amend_outputs,
};
