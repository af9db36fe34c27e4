#include "findings/capture_advice.h"

#include "common/base/allocate.h"
#include "common/catalog/scan_rules.h"
#include "findings/rerun_command.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define USES_SAVED_OPERANDS "The repeat line uses the operands that were saved."

static bool has_repeat_line(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	return routine->catalog && !routine->is_gpu && !call->is_logged &&
	       !(routine->catalog->flags & CATALOG_NO_BENCH);
}

/* The preload copies a call only if it has arrays, and knows the size of each that is an input. */
static bool can_be_captured(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(routine, call->inputs, numbers);
	bool has_arrays = false;
	for (unsigned i = 0; i < routine->catalog->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(routine->catalog)[i];
		if (arg->passing != CATALOG_ARRAY || !(arg->direction & CATALOG_IN))
			continue;
		if (isnan(catalog_evaluate(arg->extent, numbers)))
			return false;
		has_arrays = true;
	}
	return has_arrays;
}

char *capture_advice(const struct inputs *inputs, const struct call *call, const char *items)
{
	if (!has_repeat_line(call))
		return NULL;
	if (call->operand_file)
		return format_text(USES_SAVED_OPERANDS);
	const char *command = rerun_command(inputs);
	bool locates = strstr(items, "nan") && call->nan.state == NAN_NONE &&
		       catalog_scan_rules_of(call->function->routine->catalog);
	if (can_be_captured(call))
		return format_text(
			"The repeat line cannot reproduce this without the real operands. "
			"To %ssave them: diag-analyze run --capture %s -- %s",
			locates ? "find the element and " : "", items, command);
	if (locates)
		return format_text(
			"The repeat line cannot reproduce this without the real operands. "
			"To find the element: diag-analyze run --check nan -- %s",
			command);
	return format_text("The repeat line cannot reproduce this without the real operands, and "
			   "those of this call cannot be saved.");
}

char *locating_advice(const struct inputs *inputs)
{
	return format_text(
		"To see whether an earlier call made it: diag-analyze run --check nan -- %s",
		rerun_command(inputs));
}

static char *crash_advice(const struct inputs *inputs, const struct finding *finding)
{
	const struct call *call = finding_call(finding);
	if (call->operand_file)
		return format_text(USES_SAVED_OPERANDS);
	if (!finding->number || !can_be_captured(call))
		return NULL;
	return format_text("If the repeat line does not crash, it may need the real operands. To "
			   "save them: diag-analyze run --capture %s@%" PRIu64 " -- %s",
			   call->function->routine->name, finding->number, rerun_command(inputs));
}

/* The errors come first in the list, and the frames of a crash last among them. */
void advise_capture_of_crashes(struct finding_list *list, const struct inputs *inputs)
{
	for (size_t i = 0; i < list->count; i++) {
		struct finding *finding = list->items[i];
		if (finding->severity != SEVERITY_ERROR || !finding->kind->is_stack_frame)
			return;
		if (!finding->fix && !finding->is_continued &&
		    finding->process->fate == PROCESS_VANISHED &&
		    has_repeat_line(finding_call(finding)))
			finding->fix = crash_advice(inputs, finding);
	}
}
