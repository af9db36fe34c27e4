#include "features/source_lines/observer.h"

#include "features/source_lines/interpreter.h"
#include "features/source_lines/openmp.h"
#include "record/source_reader.h"
#include "record/thread.h"
#include "record/workers.h"
#include "runtime/memory.h"

#include <errno.h>
#include <sys/mman.h>

static unsigned slot;
static const struct interpreter *interpreter;

static __attribute__((noinline, cold)) void *add_state(struct thread *self)
{
	int saved_errno = errno;
	self->slots[slot].pointer = memory_map(interpreter->state_size);
	errno = saved_errno;
	return self->slots[slot].pointer;
}

static struct source *read_source(struct thread *self)
{
	void *state = self->slots[slot].pointer ? self->slots[slot].pointer : add_state(self);
	struct source *source = state ? interpreter->find_line(state) : NULL;
	return source ? source : openmp_line();
}

static unsigned library_frames(const struct thread *self)
{
	const void *state = self->slots[slot].pointer;
	return state && interpreter->library_frames ? interpreter->library_frames(state) : 0;
}

static void choose_interpreter(void)
{
	static const struct interpreter *const known[] = {
		&python_interpreter, &r_interpreter, &julia_interpreter, &octave_interpreter, NULL};
	for (size_t i = 0; known[i] && !interpreter; i++)
		if (known[i]->is_present())
			interpreter = known[i];
	if (interpreter) {
		count_library_frames = library_frames;
		source_reader = read_source;
	}
}

static void object_loaded(const struct elf_object *object, struct module *module)
{
	static bool has_chosen;

	if (!has_chosen)
		choose_interpreter();
	has_chosen = true;
	if (!interpreter)
		return;
	if (interpreter->object_loaded)
		interpreter->object_loaded(object);
	if (is_thread_runtime(module))
		openmp_object_loaded(object);
}

static void thread_ended(struct thread *thread)
{
	openmp_thread_ended();
	if (thread->slots[slot].pointer)
		munmap(thread->slots[slot].pointer, interpreter->state_size);
}

const struct observer source_lines_observer = {
	.slot = &slot,
	.on[PROCESS_FORKED] = openmp_after_fork,
	.object_loaded = object_loaded,
	.thread_ended = thread_ended,
};
