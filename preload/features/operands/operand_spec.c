#include "features/operands/operand_spec.h"

#include <errno.h>

#include "runtime/memory.h"
#include "runtime/message.h"
#include "writer/trace_file.h"

unsigned operands_slot;

static void add_fields(struct operand_spec *operands, const struct catalog_fields *list,
		       bool inputs)
{
	for (unsigned i = 0; i < list->count; i++)
		if ((list->fields[i].role == FIELD_INPUT) == inputs)
			operands->fields[operands->field_count++] = list->fields[i];
}

bool operand_spec_make(struct arg_spec *spec)
{
	struct operand_choice choice = operand_choice_for(spec->function);
	bool has_status = spec->aggregate_rule.status_kind == STATUS_INFO;
	choice.on_error &= has_status;
	const struct scan_rule *scan_rules =
		nan_check_is_wanted() ? catalog_scan_rules_of(spec->function) : NULL;
	if (!catalog_is_linear_algebra(spec->function) ||
	    (!choice.items && !choice.on_error && !scan_rules))
		return false;

	const struct catalog_fields *list = arg_spec_fields(spec->function, spec->module);
	struct operand_spec *operands = spec->slots[operands_slot].pointer;
	if (!operands)
		operands = memory_keep(sizeof *operands + list->count * sizeof *operands->fields);
	if (!operands) {
		trace_file_stop(TRACE_STOP_WRITE_FAILED, error_text(ENOMEM));
		return false;
	}
	operands->field_count = 0;
	operands->choice = choice;
	operands->scan_rules = scan_rules;
	operands->has_status = has_status;
	if (has_status)
		operands->status =
			spec->steps[spec->input_words + spec->aggregate_rule.status_word];
	add_fields(operands, list, true);
	operands->input_count = operands->field_count;
	add_fields(operands, list, false);
	spec->slots[operands_slot].pointer = operands;
	return true;
}
