#include "features/live/format_context.h"

#include "arch/machine.h"
#include "common/base/allocate.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/message.h"

#include <locale.h>
#include <stdio_ext.h>
#include <string.h>

#define STACK_SIZE ((size_t)1 << 20)
#define TEXT_SIZE ((size_t)16 << 20)
#define SMALLEST_BLOCK_BITS 5

static struct {
	FILE *stream;
	locale_t locale;
	char *stack;
	char *text;
	size_t length;
	const char *prefix;
	bool exhausted;
} state;

/* Blocks have sizes that are powers of two, and a list of free ones for each. */
static struct block {
	struct block *next_free;
	size_t size_bits;
} * free_blocks[64];

static __attribute__((noreturn)) void run_out(void)
{
	machine_abandon_stack(state.stack + STACK_SIZE);
}

static void *take_block(size_t size)
{
	size_t bits = SMALLEST_BLOCK_BITS;
	while (((size_t)1 << bits) < sizeof(struct block) + size)
		bits++;
	struct block *block = free_blocks[bits];
	if (!block)
		block = checked(memory_keep((size_t)1 << bits));
	free_blocks[bits] = block->next_free;
	block->size_bits = bits;
	return memset(block + 1, 0, size);
}

static void free_block(void *allocation)
{
	if (!allocation)
		return;
	struct block *block = (struct block *)allocation - 1;
	block->next_free = free_blocks[block->size_bits];
	free_blocks[block->size_bits] = block;
}

static void *enlarge_block(void *allocation, size_t old_size, size_t size)
{
	void *larger = take_block(size);
	if (allocation)
		memcpy(larger, allocation, old_size);
	free_block(allocation);
	return larger;
}

/* qsort takes memory from malloc. */
static void shell_sort(void *array, size_t count, size_t size,
		       int (*compare)(const void *, const void *))
{
	char *first = array;
	char *held = take_block(size);
	for (size_t gap = count / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11) {
		for (size_t i = gap; i < count; i++) {
			size_t j = i;
			memcpy(held, first + i * size, size);
			for (; j >= gap && compare(first + (j - gap) * size, held) > 0; j -= gap)
				memcpy(first + j * size, first + (j - gap) * size, size);
			memcpy(first + j * size, held, size);
		}
	}
	free_block(held);
}

static const struct allocator own_allocator = {take_block, enlarge_block, free_block, shell_sort,
					       run_out};

static ssize_t collect(void *cookie, const char *bytes, size_t count)
{
	(void)cookie;
	size_t limit = TEXT_SIZE - strlen(state.prefix) - 1;
	for (size_t i = 0; i < count && state.length < limit; i++) {
		if (state.length == 0 || state.text[state.length - 1] == '\n')
			state.length = stpcpy(state.text + state.length, state.prefix) - state.text;
		state.text[state.length++] = bytes[i];
	}
	return (ssize_t)count;
}

/* The stream has no buffer and no lock, so the program's fflush(NULL) finds nothing to do there.
 * It is opened outside the critical section, where a thread that is inside malloc may be waiting.
 */
bool format_context_prepare(void)
{
	if (__atomic_load_n(&state.stream, __ATOMIC_ACQUIRE))
		return !state.exhausted;
	FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = collect});
	if (!stream)
		return false;
	(void)setvbuf(stream, NULL, _IONBF, 0);
	__fsetlocking(stream, FSETLOCKING_BYCALLER);
	locale_t locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	critical_enter();
	state.stack = state.stack ? state.stack : memory_map(STACK_SIZE + TEXT_SIZE);
	bool used = !state.stream && state.stack && locale;
	if (used) {
		state.text = state.stack + STACK_SIZE;
		state.locale = locale;
		allocator_use(&own_allocator);
		__atomic_store_n(&state.stream, stream, __ATOMIC_RELEASE);
	}
	bool ready = state.stream != NULL;
	critical_leave();
	if (!used)
		(void)fclose(stream);
	return ready;
}

static void work_unseen(void (*work)(void *context), void *context)
{
	uint32_t floating_point = machine_quiet_floating_point();
	locale_t locale = uselocale(state.locale);
	state.exhausted = !machine_call_on_stack(work, context, state.stack + STACK_SIZE);
	uselocale(locale);
	machine_restore_floating_point(floating_point);
	if (state.exhausted)
		message(MESSAGE_WARNING, "out of memory; live text has stopped");
}

bool format_context_run(void (*work)(void *context), void *context)
{
	critical_enter();
	if (state.stream && !state.exhausted)
		work_unseen(work, context);
	bool done = state.stream && !state.exhausted;
	critical_leave();
	return done;
}

FILE *format_context_start_text(const char *prefix)
{
	state.prefix = prefix;
	state.length = 0;
	return state.stream;
}

const char *format_context_text(size_t *length)
{
	*length = state.length;
	return state.text;
}
