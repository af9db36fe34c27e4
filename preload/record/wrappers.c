#include "record/wrappers.h"

#include "common/format/trace_encoding.h"
#include "record/frame_rules.h"
#include "runtime/function_bounds.h"

#define MOST_WRAPPERS 16
#define MOST_FRAMES 8
#define CACHE_SIZE 256
/* A frame pointer that lies further up the stack than this is not followed. */
#define LARGEST_FRAME (1U << 20)

static const struct module *wrappers[MOST_WRAPPERS];
static unsigned wrapper_count;

/* An entry is filled once, by the thread that changes its address from 0 to FILLING. */
#define FILLING 1
static struct cached_rule {
	uintptr_t address;
	struct frame_rule rule;
} cache[CACHE_SIZE];

void wrappers_add(const struct module *module)
{
	for (unsigned i = 0; i < wrapper_count; i++)
		if (wrappers[i] == module)
			return;
	if (wrapper_count == MOST_WRAPPERS)
		return;
	wrappers[wrapper_count] = module;
	__atomic_store_n(&wrapper_count, wrapper_count + 1, __ATOMIC_RELEASE);
}

static const struct module *wrapper_containing(uintptr_t address)
{
	for (unsigned i = __atomic_load_n(&wrapper_count, __ATOMIC_ACQUIRE); i-- > 0;)
		if (address >= wrappers[i]->start && address < wrappers[i]->end)
			return module_containing(address) == wrappers[i] ? wrappers[i] : NULL;
	return NULL;
}

static struct frame_rule rule_for(const struct module *module, uintptr_t return_address)
{
	struct cached_rule *cached = &cache[hash_word(0, return_address) % CACHE_SIZE];
	uintptr_t held = __atomic_load_n(&cached->address, __ATOMIC_ACQUIRE);
	if (held == return_address)
		return cached->rule;
	uintptr_t call = return_address - 1;
	struct function_bounds bounds = function_bounds_around(module, call);
	struct frame_rule rule = frame_rule_at(bounds.description, call - bounds.start);
	if (held == 0 && __atomic_compare_exchange_n(&cached->address, &held, FILLING, false,
						     __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
		cached->rule = rule;
		__atomic_store_n(&cached->address, return_address, __ATOMIC_RELEASE);
	}
	return rule;
}

uintptr_t return_address_beyond_wrappers(const struct saved_call *saved)
{
	uintptr_t address = saved->return_address;
	uintptr_t stack_pointer = (uintptr_t)saved->stack;
	uintptr_t frame_pointer = saved->frame_pointer;
	for (unsigned i = 0; i < MOST_FRAMES; i++) {
		const struct module *module = wrapper_containing(address);
		if (!module)
			return address;
		struct frame_rule rule = rule_for(module, address);
		uintptr_t top =
			(rule.uses_frame_pointer ? frame_pointer : stack_pointer) + rule.top;
		if (rule.return_address == 0 || top <= stack_pointer ||
		    top - stack_pointer > LARGEST_FRAME)
			break;
		address = *(const uintptr_t *)(top + rule.return_address);
		if (rule.frame_pointer)
			frame_pointer = *(const uintptr_t *)(top + rule.frame_pointer);
		stack_pointer = top;
	}
	return saved->return_address;
}
