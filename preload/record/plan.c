#include "record/plan.h"

#include "record/argument_layout.h"
#include "record/memory.h"
#include "record/modules.h"

static enum fortran_results results_of(const struct catalog_function *function,
				       const struct module *module)
{
	return function->abi == CATALOG_ABI_FORTRAN ? module->results : RESULTS_IN_REGISTERS;
}

const struct catalog_fields *plan_fields(const struct catalog_function *function,
					 const struct module *module)
{
	static struct catalog_fields list;

	catalog_list_fields(function, &list);
	if (function->result_type == CATALOG_F32 && results_of(function, module) == RESULTS_AS_F2C)
		list.fields[list.count - 1].type = FIELD_F64;
	return &list;
}

static enum load load_for(const struct catalog_field *field, unsigned declared, bool wide_integers)
{
	switch (field->type) {
	case FIELD_F32:
	case FIELD_C32:
		return LOAD_F32;
	case FIELD_F64:
	case FIELD_C64:
		return LOAD_F64;
	case FIELD_LETTER:
		return LOAD_LETTER;
	case FIELD_TEXT:
		return LOAD_TEXT;
	case FIELD_UNSIGNED:
		return declared == CATALOG_U32 ? LOAD_U32 : LOAD_U64;
	default:
		return declared == CATALOG_I64 || (declared == CATALOG_INT && wide_integers)
			       ? LOAD_I64
			       : LOAD_I32;
	}
}

static void add_steps(struct plan *plan, const struct catalog_field *field, struct step step)
{
	struct step *steps =
		plan->steps + (field->role == FIELD_INPUT ? 0 : plan->input_words) + field->word;
	steps[0] = step;
	if (field_type_words(field->type) == 2) {
		step.displacement = field->type == FIELD_C32 ? sizeof(float) : sizeof(double);
		steps[1] = step;
	}
}

struct plan *plan_make(struct hook *hook)
{
	static struct argument_layout layout;
	static uint32_t plans;

	if (hook->plan)
		return hook->plan;
	const struct catalog_function *function = &catalog_functions[hook->function];
	const struct catalog_fields *list = plan_fields(function, hook->module);
	struct plan *plan = memory_keep(sizeof *plan + (list->input_words + list->output_words) *
							       sizeof(struct step));
	const char *symbol = memory_keep_text(hook->symbol);
	if (!plan || !symbol)
		return NULL;
	bool wide = hook->wide_integers || hook->module->wide_integers;
	*plan = (struct plan){
		.function = function,
		.module = hook->module,
		.symbol = symbol,
		.id = ++plans,
		.integer_bits = wide ? 64 : 0,
		.input_words = list->input_words,
		.output_words = list->output_words,
	};

	enum fortran_results results = catalog_type_is_complex(function->result_type)
					       ? results_of(function, hook->module)
					       : RESULTS_IN_REGISTERS;
	bool by_pointer = results != RESULTS_IN_REGISTERS;
	argument_layout_find(function, by_pointer, &layout);

	for (const struct catalog_field *field = list->fields; field < list->fields + list->count;
	     field++) {
		struct step step = {.offset = layout.result_offset, .indirect = by_pointer};
		unsigned declared = function->result_type;
		if (field->arg) {
			size_t index = field->arg - catalog_args_of(function);
			step.offset = layout.offsets[index];
			step.length_offset = layout.length_offsets[index];
			step.indirect = field->arg->passing == CATALOG_BY_REFERENCE;
			declared = field->arg->type;
		}
		step.load = results == RESULTS_COMPLEX_UNKNOWN ? LOAD_NOTHING
							       : load_for(field, declared, wide);
		add_steps(plan, field, step);
	}

	hook->stack_words = layout.stack_words;
	hook->integers_only = layout.integers_only;
	__atomic_store_n(&hook->plan, plan, __ATOMIC_RELEASE);
	return plan;
}
