#include "findings/capture_advice.h"

#include "common/base/allocate.h"
#include "common/catalog/scan_rules.h"
#include "findings/rerun_command.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define USES_SAVED_OPERANDS "The repeat line uses the operands that were saved."
#define NEEDS_OPERANDS "The repeat line cannot reproduce this without the real operands. "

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

static char *with_capture(const struct inputs *inputs, const char *purpose, const char *items)
{
	const char *command = rerun_command(inputs);
	return command ? format_text("%s: diag-analyze run --capture %s -- %s", purpose, items,
				     command)
		       : format_text(
				 "%s, start the program or kernel again with DIAGTRACE_CAPTURE=%s.",
				 purpose, items);
}

static char *with_nan_check(const struct inputs *inputs, const char *purpose)
{
	const char *command = rerun_command(inputs);
	return command ? format_text("%s: diag-analyze run --check nan -- %s", purpose, command)
		       : format_text("%s, trace it again with DIAGTRACE_CHECK=nan in the program's "
				     "environment.",
				     purpose);
}

char *capture_advice(const struct inputs *inputs, const struct call *call, const char *items)
{
	if (!has_repeat_line(call))
		return NULL;
	if (call->operand_file)
		return format_text(USES_SAVED_OPERANDS);
	bool locates = strstr(items, "nan") && call->nan.state == NAN_NONE &&
		       catalog_scan_rules_of(call->function->routine->catalog);
	/* For a span the check comes first, since unlike a capture it needs no restart. */
	if (can_be_captured(call) && (!locates || rerun_command(inputs)))
		return with_capture(inputs,
				    locates ? NEEDS_OPERANDS "To find the element and save them"
					    : NEEDS_OPERANDS "To save them",
				    items);
	if (locates)
		return with_nan_check(inputs, NEEDS_OPERANDS "To find the element");
	return format_text("The repeat line cannot reproduce this without the real operands, and "
			   "those of this call cannot be saved.");
}

char *locating_advice(const struct inputs *inputs)
{
	return with_nan_check(inputs, "To see whether an earlier call made it");
}

static char *crash_advice(const struct inputs *inputs, const struct finding *finding)
{
	const struct call *call = finding_call(finding);
	if (call->operand_file)
		return format_text(USES_SAVED_OPERANDS);
	/* A call's number in a span is not its number in a whole run. */
	if (!finding->number || !can_be_captured(call) || !rerun_command(inputs))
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
