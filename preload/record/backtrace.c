#include "record/backtrace.h"

#include "record/call_records.h"
#include "record/critical.h"
#include "record/definitions.h"
#include "record/hexadecimal.h"
#include "record/settings.h"
#include "record/texts.h"

#include <errno.h>

#define MOST_OWN_FRAMES 8
#define LONGEST_FRAME_TEXT (8 + 1 + 16 + 1)

int (*backtrace_unwinder)(void **addresses, int most);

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
void backtrace_record(struct thread *self, uintptr_t return_address)
{
	int (*unwind)(void **, int) = __atomic_load_n(&backtrace_unwinder, __ATOMIC_ACQUIRE);
	if (!unwind)
		return;
	void *addresses[MOST_OWN_FRAMES + TRACE_MAX_STACK_FRAMES];
	int saved_errno = errno;
	int count = unwind(addresses, MOST_OWN_FRAMES + (int)settings.backtrace_frames);
	errno = saved_errno;
	int first = 0;
	while (first < count && (uintptr_t)addresses[first] != return_address)
		first++;

	char text[TRACE_MAX_STACK_FRAMES * LONGEST_FRAME_TEXT + 1];
	char *end = text;
	for (int i = first; i < count && i - first < (int)settings.backtrace_frames; i++)
		end = put_frame(end, (uintptr_t)addresses[i]);
	uint32_t id = end > text ? text_id(text_keep(text, end - text)) : 0;
	self->frames[self->depth].stack = id;
	if (id)
		record_number(self, TRACE_STACK, id);
}
