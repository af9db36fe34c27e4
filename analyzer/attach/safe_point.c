#include "attach/safe_point.h"

#include "attach/tracee.h"
#include "common/base/prefix.h"

#include <linux/futex.h>
#include <string.h>
#include <sys/syscall.h>

#define C_LIBRARY "the C library, perhaps in malloc"
#define TRACER "diagtrace's own code"

static bool waits_for_lock(const struct registers *registers)
{
	return registers->system_call == SYS_futex &&
	       ((int)registers->rsi & FUTEX_CMD_MASK) == FUTEX_WAIT;
}

/* glibc's own locks wait with FUTEX_WAIT, and it may hold one while it waits for another. The same
 * wait is the program's if the program called for it by one of these names. Apart from that, glibc
 * never sleeps with a lock that dlopen needs. */
static bool only_waits(const struct stack_frame *entry, const struct registers *registers)
{
	if (registers->system_call == SYS_sched_yield)
		return true;
	if (!was_asleep(registers) || !waits_for_lock(registers))
		return was_asleep(registers);
	const char *name = frame_symbol(entry);
	return name &&
	       (strcmp(name, "syscall") == 0 || strstr(name, "pthread_mutex_") ||
		strstr(name, "pthread_cond_") || strstr(name, "join") || strstr(name, "sem_wait"));
}

/* A program may spend nearly all its time in memcpy or its like. Their variants for each processor
 * are not exported, and have no stack frame: the return address is on top. */
static bool is_in_string_function(const struct objects *objects, const struct stack *stack,
				  const struct registers *registers)
{
	uint64_t top;
	if (registers->system_call >= 0 ||
	    !read_memory_of(objects->pid, &top, registers->rsp, sizeof top) ||
	    top != stack->frames[1].address + 1)
		return false;
	const char *name = frame_symbol(&stack->frames[0]);
	return !name || has_prefix(name, "__mem") || has_prefix(name, "__str");
}

/* The trampoline calls a traced function through a pointer, and holds no lock meanwhile. A direct
 * call is one from the tracer to itself. */
static bool made_direct_call(const struct objects *objects, const struct stack_frame *frame)
{
	const unsigned char call_opcode = 0xe8;
	const uint64_t length = 5;
	unsigned char opcode;
	return !read_memory_of(objects->pid, &opcode, frame->address + 1 - length, 1) ||
	       opcode == call_opcode;
}

/* The C library calls main and each thread's function. Only the program's entry point lies beyond.
 */
static size_t count_without_start_up(const struct stack *stack)
{
	size_t count = stack->count;
	if (count > 1 && stack->frames[count - 1].kind == OBJECT_OTHER &&
	    stack->frames[count - 2].kind == OBJECT_C_LIBRARY)
		count--;
	while (count > 0 && stack->frames[count - 1].kind == OBJECT_C_LIBRARY)
		count--;
	return count;
}

const char *hazard_in(const struct objects *objects, const struct stack *stack,
		      const struct registers *registers)
{
	const struct stack_frame *frames = stack->frames;
	for (size_t i = 0; i < stack->count; i++) {
		if (frames[i].is_interrupted)
			return "a signal handler";
		if (frames[i].kind == OBJECT_LOADER)
			return "the dynamic loader";
	}
	size_t caller = 0;
	while (caller < stack->count && frames[caller].kind == OBJECT_C_LIBRARY)
		caller++;
	if (caller == stack->count)
		return C_LIBRARY;
	if (caller > 0 && !only_waits(&frames[caller - 1], registers) &&
	    !(caller == 1 && is_in_string_function(objects, stack, registers)))
		return C_LIBRARY;
	if (frames[caller].kind == OBJECT_TRACER)
		return TRACER;
	if (frames[caller].object && (!was_asleep(registers) || waits_for_lock(registers)) &&
	    object_function(frames[caller].object, "malloc"))
		return "a memory allocator";
	for (size_t i = caller + 1, count = count_without_start_up(stack); i < count; i++) {
		if (frames[i].kind == OBJECT_C_LIBRARY)
			return "a function that the C library had called";
		if (frames[i].kind == OBJECT_TRACER && made_direct_call(objects, &frames[i]))
			return TRACER;
	}
	return NULL;
}
