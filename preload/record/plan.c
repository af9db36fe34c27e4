#include "record/plan.h"

#include "common/catalog_rules.h"
#include "record/argument_layout.h"
#include "record/live.h"
#include "record/memory.h"
#include "record/modules.h"
#include "record/quick.h"
#include "record/route.h"
#include "record/settings.h"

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

const struct catalog_fields *plan_fields(const struct catalog_function *function,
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
		[CATALOG_SCALAR] = LOAD_NOTHING,
	};
	return type == CATALOG_INT && wide_integers ? LOAD_I64 : loads[type];
}

static struct step step_for_arg(const struct plan *plan, const struct argument_layout *layout,
				const struct catalog_arg *arg)
{
	size_t index = arg - catalog_args_of(plan->function);
	struct step step = {
		.offset = layout->offsets[index],
		.length_offset = layout->length_offsets[index],
		.load = load_for(arg->type, plan->integer_bits == 64),
		.indirect = arg->passing == CATALOG_BY_REFERENCE ||
			    arg->passing == CATALOG_MAYBE_ON_DEVICE,
	};
	if (arg->grouping == CATALOG_PER_GROUP) {
		int count = catalog_group_count_arg(plan->function);
		step.length_offset = layout->offsets[count];
		step.count_is_indirect =
			catalog_args_of(plan->function)[count].passing == CATALOG_BY_REFERENCE;
		step.is_complex = catalog_type_is_complex(arg->type);
		step.element_load = step.load;
		step.load = LOAD_PER_GROUP;
	}
	return step;
}

static bool needs_more_than_a_step(const struct catalog_field *field)
{
	return field->arg && (field->arg->recipe || field->type == FIELD_HANDLE);
}

static const struct gpu_plan *make_gpu_plan(const struct plan *plan,
					    const struct catalog_fields *list,
					    const struct argument_layout *layout,
					    struct step result)
{
	const struct catalog_function *function = plan->function;
	struct gpu_plan *gpu = memory_keep(sizeof *gpu + function->arg_count * sizeof(struct step));
	struct catalog_field *fields = memory_keep((list->count + 1U) * sizeof *fields);
	if (!gpu || !fields)
		return NULL;
	gpu->result = result;
	gpu->fields = fields;
	for (unsigned i = 0; i < function->arg_count; i++)
		gpu->arguments[i] = step_for_arg(plan, layout, &catalog_args_of(function)[i]);
	for (unsigned i = 0; i < list->count; i++)
		if (needs_more_than_a_step(&list->fields[i]))
			fields[gpu->field_count++] = list->fields[i];
	return gpu;
}

static void add_steps(struct plan *plan, const struct catalog_field *field, struct step step)
{
	struct step *steps =
		plan->steps + (field->role == FIELD_INPUT ? 0 : plan->input_words) + field->word;
	for (unsigned i = 0; i < field_type_words(field->type); i++) {
		steps[i] = step;
		step.displacement = argument_part_distance(
			step.offset, field->type == FIELD_C32 ? sizeof(float) : sizeof(double));
	}
}

static struct tally_rule tally_rule_for(const struct catalog_function *function,
					const struct catalog_fields *list)
{
	struct tally_rule rule = {.input_words = list->input_words,
				  .output_words = list->output_words,
				  .is_error_handler = catalog_is_error_handler(function)};
	for (const struct catalog_field *field = list->fields; field < list->fields + list->count;
	     field++)
		tally_rule_add_field(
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

static bool add_operand_plan(struct plan *plan, const struct catalog_fields *list,
			     const struct argument_layout *layout)
{
	struct operand_choice choice = operand_choice_for(plan->function);
	bool has_status = plan->tally_rule.status_type == FIELD_SIGNED;
	choice.on_error &= has_status;
	const struct scan_rule *scan_rules =
		settings.check_nan ? catalog_scan_rules_of(plan->function) : NULL;
	if (!choice.items && !choice.on_error && !scan_rules)
		return true;
	struct operand_plan *operands =
		memory_keep(sizeof *operands + list->count * sizeof *operands->fields);
	if (!operands)
		return false;
	operands->choice = choice;
	operands->scan_rules = scan_rules;
	operands->has_status = has_status;
	if (has_status)
		operands->status = plan->steps[plan->input_words + plan->tally_rule.status_word];
	memcpy(operands->offsets, layout->offsets, sizeof operands->offsets);
	for (unsigned i = 0; i < list->count; i++)
		if (list->fields[i].role == FIELD_INPUT)
			operands->fields[operands->field_count++] = list->fields[i];
	operands->input_count = operands->field_count;
	for (unsigned i = 0; i < list->count; i++)
		if (list->fields[i].role != FIELD_INPUT)
			operands->fields[operands->field_count++] = list->fields[i];
	plan->operands = operands;
	return true;
}

static bool add_all_steps(struct plan *plan, const struct catalog_fields *list, struct hook *hook)
{
	static struct argument_layout layout;

	const struct catalog_function *function = plan->function;
	enum fortran_results results = catalog_type_is_complex(function->result_type)
					       ? results_of(function, plan->module)
					       : RESULTS_IN_REGISTERS;
	bool by_pointer = results != RESULTS_IN_REGISTERS;
	argument_layout_find(function, by_pointer, &layout);
	/* Stack arguments start at a multiple of 16, so one more word is on the same page. */
	hook->stack_words = layout.stack_words + layout.stack_words % 2;

	struct step result = {
		.offset = layout.result_offset,
		.load = load_for(result_type_of(function, plan->module), plan->integer_bits == 64),
		.indirect = by_pointer,
	};
	for (const struct catalog_field *field = list->fields; field < list->fields + list->count;
	     field++) {
		struct step step = field->arg ? step_for_arg(plan, &layout, field->arg) : result;
		if (results == RESULTS_COMPLEX_UNKNOWN || needs_more_than_a_step(field))
			step = (struct step){.load = LOAD_NOTHING};
		add_steps(plan, field, step);
	}
	if (!catalog_families[function->family].is_gpu) {
		quick_prepare(plan, &layout);
		return add_operand_plan(plan, list, &layout);
	}
	plan->gpu = make_gpu_plan(plan, list, &layout, result);
	return plan->gpu != NULL;
}

uint32_t plan_next_id(void)
{
	static uint32_t plans;

	return ++plans;
}

struct plan *plan_make(struct hook *hook)
{
	if (hook->plan)
		return hook->plan;
	const struct catalog_function *function = &catalog_functions[hook->function];
	const struct catalog_fields *list = plan_fields(function, hook->module);
	struct plan *plan = memory_keep(sizeof *plan + (list->input_words + list->output_words) *
							       sizeof(struct step));
	const char *symbol = memory_keep_text(hook->symbol);
	if (!plan || !symbol)
		return NULL;
	*plan = (struct plan){
		.function = function,
		.module = hook->module,
		.symbol = symbol,
		.id = plan_next_id(),
		.integer_bits = hook->wide_integers || hook->module->wide_integers ? 64 : 0,
		.input_words = list->input_words,
		.output_words = list->output_words,
		.tally_rule = tally_rule_for(function, list),
	};
	if (!add_all_steps(plan, list, hook))
		return NULL;
	plan->stays_special =
		plan->gpu || plan->operands || settings.backtrace_frames > 0 || live_is_on();
	plan->is_special = true;
	__atomic_store_n(&hook->plan, plan, __ATOMIC_RELEASE);
	hook_route(hook);
	return plan;
}
