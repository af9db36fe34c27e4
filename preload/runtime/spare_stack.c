#include "runtime/spare_stack.h"

#include "arch/machine.h"

#include <sys/mman.h>

/* The realpath of glibc 2.28 takes 4 KiB for each link, and follows up to 40. */
#define STACK_SIZE ((size_t)512 << 10)
/* Unmapped space on each side. Valgrind takes a smaller jump of the stack pointer for a large
 * frame, not for a switch of stacks. */
#define MARGIN ((size_t)2 << 20)
#define MOST_STACKS 256

static __thread bool is_on_spare_stack __attribute__((tls_model("initial-exec")));

/* Stacks are mapped on demand, and reused. */
static struct stack {
	char *base;
	bool is_taken;
} stacks[MOST_STACKS];

static char *map_stack(void)
{
	char *start = mmap(NULL, STACK_SIZE + 2 * MARGIN, PROT_NONE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (start == MAP_FAILED)
		return NULL;
	if (mprotect(start + MARGIN, STACK_SIZE, PROT_READ | PROT_WRITE) == 0)
		return start + MARGIN;
	munmap(start, STACK_SIZE + 2 * MARGIN);
	return NULL;
}

static struct stack *take_stack(void)
{
	for (struct stack *stack = stacks; stack < stacks + MOST_STACKS; stack++) {
		if (__atomic_exchange_n(&stack->is_taken, true, __ATOMIC_ACQUIRE))
			continue;
		stack->base = stack->base ? stack->base : map_stack();
		if (stack->base)
			return stack;
		__atomic_store_n(&stack->is_taken, false, __ATOMIC_RELEASE);
		break;
	}
	return NULL;
}

/* If no stack can be mapped, use the program's, which is most likely large enough. */
void run_on_spare_stack(void (*work)(void *context), void *context)
{
	struct stack *stack = is_on_spare_stack ? NULL : take_stack();
	if (!stack) {
		work(context);
		return;
	}
	is_on_spare_stack = true;
	machine_call_on_stack(work, context, stack->base + STACK_SIZE);
	is_on_spare_stack = false;
	__atomic_store_n(&stack->is_taken, false, __ATOMIC_RELEASE);
}

bool spare_stack_is_in_use(void)
{
	return is_on_spare_stack;
}
