#include "record/gpu_calls.h"

#include "record/capture.h"
#include "record/modules.h"
#include "record/objects.h"
#include "record/recipe.h"

#include <errno.h>

static const struct module *ignored_caller;

void gpu_calls_ignore_from(const struct module *module)
{
	__atomic_store_n(&ignored_caller, module, __ATOMIC_RELEASE);
}

bool gpu_call_is_the_tracers(const struct saved_call *saved)
{
	const struct module *module = __atomic_load_n(&ignored_caller, __ATOMIC_ACQUIRE);
	return module && module->start <= saved->return_address &&
	       saved->return_address < module->end;
}

static bool has_succeeded(const struct plan *plan, const struct saved_call *saved)
{
	uint64_t status = 0;
	return plan->function->result_type != CATALOG_ENUM ||
	       (capture_word(&plan->gpu->result, saved, &status) && status == 0);
}

bool gpu_call_entered(const struct plan *plan, const struct saved_call *saved)
{
	if (plan->function->on_entry) {
		int saved_errno = errno;
		recipe_run(plan->function->on_entry, &(struct live_call){plan, saved});
		errno = saved_errno;
	}
	return plan->function->on_success != 0;
}

void gpu_call_returned(const struct plan *plan, const struct saved_call *saved, bool recorded)
{
	int saved_errno = errno;
	if (plan->function->on_success && has_succeeded(plan, saved))
		recipe_run(plan->function->on_success, &(struct live_call){plan, saved});
	if (recorded && !__atomic_load_n(&plan->module->version_known, __ATOMIC_RELAXED))
		family_find_version(plan, has_succeeded(plan, saved));
	errno = saved_errno;
}

static bool capture_parts(struct step step, unsigned count, unsigned part_size,
			  const struct saved_call *saved, uint64_t *words)
{
	for (unsigned i = 0; i < count; i++, step.displacement += part_size)
		if (!capture_word(&step, saved, &words[i]))
			return false;
	return true;
}

static bool capture_scalar(struct step step, int64_t format, const struct saved_call *saved,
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
	return capture_parts(step, format & SCALAR_COMPLEX ? 2 : 1, parts[part].size, saved,
			     words + 1);
}

static bool word_of(struct recipe_value value, enum field_type type, uint64_t *word)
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

static bool capture_field(const struct live_call *call, const struct catalog_field *field,
			  uint64_t *words)
{
	size_t index = field->arg - catalog_args_of(call->plan->function);
	if (!field->arg->recipe)
		return word_of(recipe_argument(index, call), field->type, words);
	struct recipe_value value = recipe_run(field->arg->recipe, call);
	if (field->arg->passing == CATALOG_DERIVED)
		return word_of(value, field->type, words);
	if (!value.known || value.number == 0)
		return false;
	struct step step = call->plan->gpu->arguments[index];
	if (field->type == FIELD_SCALAR)
		return capture_scalar(step, value.number, call->saved, words);
	return capture_parts(step, field_type_words(field->type),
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

uint64_t gpu_capture(const struct plan *plan, const struct saved_call *saved, enum field_role side,
		     uint64_t *words, const uint64_t *previous)
{
	bool inputs = side == FIELD_INPUT;
	unsigned count = inputs ? plan->input_words : plan->output_words;
	const struct catalog_field *field = plan->gpu->fields;
	const struct catalog_field *end = field + plan->gpu->field_count;
	if (!inputs && !has_succeeded(plan, saved)) {
		forget_outputs(words, count);
		field = end;
	}
	for (; field < end; field++)
		if ((field->role == FIELD_INPUT) == inputs &&
		    capture_field(&(struct live_call){plan, saved}, field, &words[field->word]))
			words[count - 1] &= ~(field_word_mask(field->type) << field->word);

	uint64_t changed = 0;
	for (unsigned i = 0; i < count; i++)
		changed |= (uint64_t)(words[i] != previous[i]) << i;
	return changed;
}
