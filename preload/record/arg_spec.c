#include "record/arg_spec.h"

#include "common/catalog/replay_rules.h"
#include "record/argument_layout.h"
#include "runtime/memory.h"
#include "runtime/modules.h"

#include <string.h>

static enum fortran_results results_of(const struct catalog_function *function,
				       const struct module *module)
{
	return function->abi == CATALOG_ABI_FORTRAN ? module->results : RESULTS_IN_REGISTERS;
}

static unsigned result_type_of(const struct catalog_function *function, const struct module *module)
{
	bool widened = function->result_type == CATALOG_F32 &&
		       results_of(function, module) == RESULTS_AS_F2C;
	return widened ? CATALOG_F64 : function->result_type;
}

const struct catalog_fields *arg_spec_fields(const struct catalog_function *function,
					     const struct module *module)
{
	static struct catalog_fields list;

	catalog_list_fields(function, &list);
	if (result_type_of(function, module) != function->result_type)
		list.fields[list.count - 1].type = FIELD_F64;
	return &list;
}

static enum load load_for(unsigned type, bool wide_integers)
{
	static const uint8_t loads[] = {
		[CATALOG_VOID] = LOAD_NOTHING,	 [CATALOG_INT] = LOAD_I32,
		[CATALOG_I32] = LOAD_I32,	 [CATALOG_I64] = LOAD_I64,
		[CATALOG_U8] = LOAD_U8,		 [CATALOG_U16] = LOAD_U16,
		[CATALOG_U32] = LOAD_U32,	 [CATALOG_U64] = LOAD_U64,
		[CATALOG_CHAR] = LOAD_LETTER,	 [CATALOG_STRING] = LOAD_TEXT,
		[CATALOG_ENUM] = LOAD_I32,	 [CATALOG_F32] = LOAD_F32,
		[CATALOG_F64] = LOAD_F64,	 [CATALOG_C32] = LOAD_F32,
		[CATALOG_C64] = LOAD_F64,	 [CATALOG_POINTER] = LOAD_U64,
		[CATALOG_ADDRESS] = LOAD_U64,	 [CATALOG_HANDLE] = LOAD_U64,
		[CATALOG_HANDLE32] = LOAD_U32,	 [CATALOG_STRUCT] = LOAD_NOTHING,
		[CATALOG_I8] = LOAD_I8,		 [CATALOG_I16] = LOAD_I16,
		[CATALOG_F16] = LOAD_F16,	 [CATALOG_BF16] = LOAD_BF16,
		[CATALOG_SCALAR] = LOAD_NOTHING, [CATALOG_LIST] = LOAD_NOTHING,
	};
	return type == CATALOG_INT && wide_integers ? LOAD_I64 : loads[type];
}

static struct step step_for_arg(const struct arg_spec *spec, const struct argument_layout *layout,
				const struct catalog_arg *arg)
{
	size_t index = arg - catalog_args_of(spec->function);
	struct step step = {
		.offset = layout->offsets[index],
		.length_offset = layout->length_offsets[index],
		.load = load_for(arg->type, spec->integer_bits == 64),
		.indirect = arg->passing == CATALOG_BY_REFERENCE ||
			    arg->passing == CATALOG_MAYBE_ON_DEVICE,
	};
	if (arg->grouping == CATALOG_PER_GROUP) {
		int count = catalog_group_count_arg(spec->function);
		step.length_offset = layout->offsets[count];
		step.count_is_indirect =
			catalog_args_of(spec->function)[count].passing == CATALOG_BY_REFERENCE;
		step.is_complex = catalog_type_is_complex(arg->type);
		step.element_load = step.load;
		step.load = LOAD_PER_GROUP;
	}
	return step;
}

static void add_steps(struct arg_spec *spec, const struct catalog_field *field, struct step step)
{
	struct step *steps =
		spec->steps + (field->role == FIELD_INPUT ? 0 : spec->input_words) + field->word;
	for (unsigned i = 0; i < field_type_words(field->type); i++) {
		steps[i] = step;
		step.displacement = argument_part_distance(
			step.offset, field->type == FIELD_C32 ? sizeof(float) : sizeof(double));
	}
}

static struct aggregate_rule aggregate_rule_for(const struct catalog_function *function,
						const struct catalog_fields *list)
{
	struct aggregate_rule rule = {.input_words = list->input_words,
				      .output_words = list->output_words,
				      .is_error_handler = catalog_is_error_handler(function)};
	for (const struct catalog_field *field = list->fields; field < list->fields + list->count;
	     field++)
		aggregate_rule_add_field(
			&rule, function, catalog_text(catalog_families[function->family].name),
			&(struct field){
				.name = catalog_field_name(field),
				.type = field->type,
				.role = field->role,
				.word = field->word,
				.catalog_arg = (int16_t)(field->arg ? field->arg - catalog_args_of(
											   function)
								    : -1),
			});
	return rule;
}

static bool add_all_steps(struct arg_spec *spec, const struct catalog_fields *list)
{
	static struct argument_layout layout;

	const struct catalog_function *function = spec->function;
	enum fortran_results results = catalog_type_is_complex(function->result_type)
					       ? results_of(function, spec->module)
					       : RESULTS_IN_REGISTERS;
	bool by_pointer = results != RESULTS_IN_REGISTERS;
	argument_layout_find(function, by_pointer, &layout);
	spec->stack_words = layout.stack_words;
	spec->vector_words = layout.vector_words;
	spec->result = (struct step){
		.offset = layout.result_offset,
		.load = load_for(result_type_of(function, spec->module), spec->integer_bits == 64),
		.indirect = by_pointer,
	};
	for (const struct catalog_field *field = list->fields; field < list->fields + list->count;
	     field++) {
		struct step step =
			field->arg ? step_for_arg(spec, &layout, field->arg) : spec->result;
		if (results == RESULTS_COMPLEX_UNKNOWN || is_left_to_observers(field))
			step = (struct step){.load = LOAD_NOTHING};
		add_steps(spec, field, step);
	}
	struct step *arguments = memory_keep((function->arg_count + 1U) * sizeof *arguments);
	for (unsigned i = 0; arguments && i < function->arg_count; i++)
		arguments[i] = step_for_arg(spec, &layout, &catalog_args_of(function)[i]);
	spec->arguments = arguments;
	return arguments != NULL;
}

uint32_t arg_spec_next_id(void)
{
	static uint32_t specs;

	return ++specs;
}

struct arg_spec *arg_spec_make(const struct hook *hook)
{
	const struct catalog_function *function = &catalog_functions[hook->function];
	const struct catalog_fields *list = arg_spec_fields(function, hook->module);
	struct arg_spec *spec = memory_keep(
		sizeof *spec + (list->input_words + list->output_words) * sizeof(struct step));
	const char *symbol = memory_keep_text(hook->symbol);
	if (!spec || !symbol)
		return NULL;
	*spec = (struct arg_spec){
		.function = function,
		.module = hook->module,
		.symbol = symbol,
		.id = arg_spec_next_id(),
		.is_gpu = catalog_families[function->family].is_gpu,
		.integer_bits = hook->wide_integers || hook->module->wide_integers ? 64 : 0,
		.input_words = list->input_words,
		.output_words = list->output_words,
		.aggregate_rule = aggregate_rule_for(function, list),
	};
	return add_all_steps(spec, list) ? spec : NULL;
}
