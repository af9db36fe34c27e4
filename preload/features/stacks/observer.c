#include "features/stacks/observer.h"

#include "features/stacks/unwinder.h"
#include "record/call_records.h"
#include "runtime/critical.h"
#include "runtime/hexadecimal.h"
#include "runtime/settings.h"
#include "writer/definitions.h"
#include "writer/texts.h"

#include <errno.h>
#include <stdlib.h>

#define MOST_OWN_FRAMES 8
#define LONGEST_FRAME_TEXT (8 + 1 + 16 + 1)

static unsigned slot;
static int wanted_frames;
static unwind_function *unwinder; /* NULL until it is loaded */

static const char *parse_backtrace(const char *value)
{
	char *end;
	long frames = strtol(value, &end, 10);
	if (*end || frames < 0 || frames > TRACE_MAX_STACK_FRAMES)
		return "expected a number of frames up to 64; keeping call sites alone";
	wanted_frames = (int)frames;
	return NULL;
}

static void load_unwinder(void)
{
	if (wanted_frames > 0)
		__atomic_store_n(&unwinder, unwinder_load(), __ATOMIC_RELEASE);
}

static bool wants(struct arg_spec *spec)
{
	(void)spec;
	return wanted_frames > 0;
}

static char *put_frame(char *out, uintptr_t address)
{
	struct module *module = module_containing(address);
	if (module && !is_defined(&module->defined_in)) {
		critical_enter();
		define_module(module);
		critical_leave();
	}
	out = stpcpy(put_hexadecimal(out, module ? module->id : 0), "+");
	return stpcpy(put_hexadecimal(out, address - (module ? module->base : 0)), " ");
}

/* A stack is kept as a text, so that one which recurs costs a call a few bytes. */
static void record_stack(struct thread *self, struct frame *frame)
{
	unwind_function *unwind = __atomic_load_n(&unwinder, __ATOMIC_ACQUIRE);
	if (!unwind || has_call_within(self, self->depth))
		return;
	void *addresses[MOST_OWN_FRAMES + TRACE_MAX_STACK_FRAMES];
	int saved_errno = errno;
	int count = unwind(addresses, MOST_OWN_FRAMES + wanted_frames);
	errno = saved_errno;
	int first = 0;
	while (first < count && (uintptr_t)addresses[first] != frame->return_address)
		first++;

	char text[TRACE_MAX_STACK_FRAMES * LONGEST_FRAME_TEXT + 1];
	char *end = text;
	for (int i = first; i < count && i - first < wanted_frames; i++)
		end = put_frame(end, (uintptr_t)addresses[i]);
	uint32_t id = end > text ? text_id(text_keep(text, end - text)) : 0;
	frame->stack = id;
	if (id)
		record_number(self, TRACE_STACK, id);
}

const struct observer stacks_observer = {
	.slot = &slot,
	.variables = (const struct variable[]){{"DIAGTRACE_BACKTRACE", parse_backtrace}, {0}},
	.on[PROCESS_STARTED] = load_unwinder,
	.wants = wants,
	.before_entry = record_stack,
};
