#include "features/source_lines/observer.h"

#include "features/source_lines/choice.h"
#include "features/source_lines/openmp.h"
#include "features/source_lines/unloading.h"
#include "hook/libraries.h"
#include "hook/scan.h"
#include "record/source_reader.h"
#include "record/thread.h"
#include "record/workers.h"
#include "runtime/memory.h"

#include <errno.h>
#include <sys/mman.h>

static unsigned slot;
static const struct interpreter *interpreter;

/* It grows with each interpreter, so that a thread can tell that its state is of an unloaded one.
 */
static uint32_t generation;

/* A thread's slot holds the address of its state, and then these two. */
static uint64_t generation_and_size(void)
{
	return (uint64_t)generation << 32 | interpreter->state_size;
}

static void free_state(struct thread *thread)
{
	union observer_slot *own = &thread->slots[slot];
	if (own->pointer)
		munmap(own->pointer, (uint32_t)own->numbers[1]);
	own->pointer = NULL;
}

static __attribute__((noinline, cold)) void *add_state(struct thread *self)
{
	int saved_errno = errno;
	self->slots[slot].pointer = memory_map(interpreter->state_size);
	self->slots[slot].numbers[1] = generation_and_size();
	errno = saved_errno;
	return self->slots[slot].pointer;
}

static struct source *read_source(struct thread *self)
{
	void *state = self->slots[slot].pointer ? self->slots[slot].pointer : add_state(self);
	struct source *source = state ? interpreter->find_line(state) : NULL;
	return source ? source : openmp_line();
}

static struct source *read_source_while_loaded(struct thread *self)
{
	if (!unloading_hold())
		return NULL;
	if (self->slots[slot].numbers[1] != generation_and_size())
		free_state(self);
	struct source *source = read_source(self);
	unloading_release();
	return source;
}

static unsigned library_frames(const struct thread *self)
{
	const struct interpreter *current = interpreter;
	const union observer_slot *own = &self->slots[slot];
	return own->pointer && own->numbers[1] == generation_and_size() && current->library_frames
		       ? current->library_frames(own->pointer)
		       : 0;
}

static void show_objects(struct elf_object *objects, size_t first, size_t count)
{
	for (struct elf_object *object = objects + first; object < objects + count; object++) {
		uintptr_t code;
		uintptr_t code_end;
		elf_object_read(object);
		elf_object_code(object, &code, &code_end);
		if (interpreter->object_loaded)
			interpreter->object_loaded(object);
		const struct module *module = module_containing(code);
		if (module && is_thread_runtime(module))
			openmp_object_loaded(object);
	}
}

static void objects_scanned(struct elf_object *objects, size_t first_new, size_t count)
{
	if (source_reader && !unloading_has_happened()) {
		show_objects(objects, first_new, count);
		return;
	}
	const struct elf_object *home;
	const struct interpreter *chosen = choose_interpreter(objects, first_new, count, &home);
	if (!chosen)
		return;
	interpreter = chosen;
	generation++;
	bool is_permanent = scan_startup_object(home->start) != NULL;
	if (!is_permanent && !unloading_watch(home))
		return;
	count_library_frames = library_frames;
	source_reader_runs_interpreter = chosen->runs_its_code;
	__atomic_store_n(&source_reader, is_permanent ? read_source : read_source_while_loaded,
			 __ATOMIC_RELEASE);
	show_objects(objects, 0, count);
	/* Functions that have already been called need the entry that reads the line. */
	hooks_follow_pause();
}

static void after_fork(void)
{
	openmp_after_fork();
	unloading_after_fork();
}

static void thread_ended(struct thread *thread)
{
	openmp_thread_ended();
	free_state(thread);
}

const struct observer source_lines_observer = {
	.slot = &slot,
	.on[PROCESS_FORKED] = after_fork,
	.objects_scanned = objects_scanned,
	.thread_ended = thread_ended,
};
