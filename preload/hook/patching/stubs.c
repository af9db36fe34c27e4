#include "hook/patching/stubs.h"

#include "common/format/blind_spot.h"
#include "hook/patch.h"
#include "hook/patching/prologue.h"
#include "hook/running_code.h"
#include "runtime/message.h"
#include "trampoline/preserving.h"
#include "writer/definitions.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* How much code to examine where a symbol has no size, as in hand-written assembly. */
#define ASSUMED_SIZE 256
#define SEARCH_STEP ((uintptr_t)1 << 20)

struct stub {
	uint8_t code[16];
	struct hook *hook;
	uintptr_t trampoline;
	uint8_t jump[JUMP_SIZE]; /* to be written into the function */
	uintptr_t function;	 /* hook_address reads this, just before the moved code */
	struct moved_prologue moved;
};

_Static_assert(offsetof(struct stub, moved) == offsetof(struct stub, function) + sizeof(uintptr_t),
	       "hook_address depends on this order");

/* It changes no register. */
static const uint8_t stub_code[] = {
	0x55,							     /* push %rbp */
	0xff, 0x35, offsetof(struct stub, hook) - 7,	    0, 0, 0, /* push hook(%rip) */
	0xff, 0x25, offsetof(struct stub, trampoline) - 13, 0, 0, 0, /* jmp *trampoline(%rip) */
};

static const char *name_of(const struct elf_object *object)
{
	return *object->name ? object->name : "the program";
}

static size_t mapped_size(const struct stubs *stubs)
{
	return roundup(stubs->capacity * sizeof(struct stub), (size_t)getpagesize());
}

/* Searches downwards, since the heap grows upwards from the end of a program. Where a hint is
 * taken, the kernel chooses another place, which may be near enough too. */
static void *map_near(const struct elf_object *object, size_t size)
{
	uintptr_t start;
	uintptr_t end;
	elf_object_code(object, &start, &end);
	for (uintptr_t gap = size; gap < object->start && gap < INT32_MAX;
	     gap += MAX(gap / 8, SEARCH_STEP)) {
		void *room = mmap(pointer_at(object->start - gap), size, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (room == MAP_FAILED)
			return NULL;
		if (MAX((uintptr_t)room + size, end) - MIN((uintptr_t)room, start) < INT32_MAX)
			return room;
		munmap(room, size);
	}
	return NULL;
}

bool stubs_open(struct stubs *stubs, const struct elf_object *object, uint32_t capacity)
{
	*stubs = (struct stubs){.capacity = capacity};
	/* A thread could be between two of the instructions that the jump replaces. */
	if (other_threads_may_run_code()) {
		message(MESSAGE_WARNING,
			"cannot patch %s, which other threads may be running; some calls will be "
			"missed. Load diagtrace before it",
			name_of(object));
		return false;
	}
	stubs->first = map_near(object, mapped_size(stubs));
	if (!stubs->first)
		message(MESSAGE_WARNING,
			"cannot patch %s: no memory is free near it; some calls will be missed",
			name_of(object));
	return stubs->first != NULL;
}

/* The bytes from the address to the end of its segment, or 0 if that is not readable code. */
static size_t code_after(const struct elf_object *object, uintptr_t address)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const Elf64_Phdr *segment = &object->segments[i];
		uintptr_t offset = address - (object->base + segment->p_vaddr);
		if (segment->p_type == PT_LOAD && offset < segment->p_filesz &&
		    (segment->p_flags & PF_X) && (segment->p_flags & PF_R))
			return segment->p_filesz - offset;
	}
	return 0;
}

static uintptr_t jump_address(const struct stub *stub)
{
	return stub->function + stub->moved.jump_at;
}

void stubs_add(struct stubs *stubs, const struct elf_object *object, struct hook *hook, size_t size)
{
	if (stubs->count == stubs->capacity)
		return;
	struct stub *stub = &stubs->first[stubs->count];
	*stub = (struct stub){
		.hook = hook, .trampoline = preserving_trampoline(), .function = hook->target};
	memcpy(stub->code, stub_code, sizeof stub_code);
	size_t available = code_after(object, hook->target);
	struct function_code function = {pointer_at(hook->target),
					 MIN(size ? size : ASSUMED_SIZE, available), hook->target};
	if (prologue_move(&function, (uintptr_t)stub->moved.code, has_shadow_stack(),
			  &stub->moved) &&
	    encode_jump(stub->jump, jump_address(stub), (uintptr_t)stub->code)) {
		hook->target = (uintptr_t)stub->moved.code;
		hook->is_patched = true;
		stubs->count++;
	}
}

static void give_up(const struct stub *stub)
{
	stub->hook->is_patched = false;
	stub->hook->target = stub->function;
}

/* The opcode is not compared, since a debugger may have put a breakpoint on it. */
static bool has_jump(const struct stub *stub)
{
	return memcmp(pointer_at(jump_address(stub) + 1), stub->jump + 1, JUMP_SIZE - 1) == 0;
}

/* The patcher stores aligned words, and the jump may straddle two. */
static bool write_jump(struct patcher *patcher, const struct stub *stub)
{
	size_t offset = jump_address(stub) % sizeof(uint64_t);
	uint64_t *place = pointer_at(jump_address(stub) - offset);
	size_t count = offset + JUMP_SIZE > sizeof *place ? 2 : 1;
	uint64_t before[2];
	uint64_t after[2];
	memcpy(before, place, count * sizeof *place);
	memcpy(after, place, count * sizeof *place);
	memcpy((uint8_t *)after + offset, stub->jump, JUMP_SIZE);
	for (size_t i = 0; i < count; i++)
		patch_word(patcher, place + i, after[i]);
	if (memcmp(place, after, count * sizeof *place) == 0)
		return true;
	for (size_t i = 0; i < count; i++)
		patch_word(patcher, place + i, before[i]);
	return false;
}

static bool is_pending(const struct stub *stub)
{
	return stub->hook->is_patched && !has_jump(stub);
}

static void install(struct stubs *stubs, struct patcher *patcher, const struct stub *stub)
{
	if (write_jump(patcher, stub))
		stubs->sentinel = stub;
	else
		give_up(stub);
}

void stubs_install(struct stubs *stubs, const struct elf_object *object)
{
	if (mprotect(stubs->first, mapped_size(stubs), PROT_READ | PROT_EXEC) != 0) {
		message(MESSAGE_WARNING, "cannot patch %s: %s; some calls will be missed",
			name_of(object), error_text(errno));
		stubs_close(stubs);
		return;
	}
	/* Symbols are not in order of address, and the patcher takes two system calls to open other
	 * pages. So after each function come all the others on the pages that are open. */
	struct patcher patcher = {.object = object};
	const struct stub *end = stubs->first + stubs->count;
	for (const struct stub *first = stubs->first; first < end; first++) {
		if (!is_pending(first))
			continue;
		install(stubs, &patcher, first);
		for (const struct stub *stub = first + 1; stub < end; stub++)
			if (stub->function >= patcher.start && stub->function < patcher.end &&
			    is_pending(stub))
				install(stubs, &patcher, stub);
	}
	patch_finish(&patcher);
}

bool stubs_are_in_place(const struct stubs *stubs, const struct elf_object *object)
{
	const struct stub *stub = stubs->sentinel;
	return !stub || (code_after(object, jump_address(stub)) >= JUMP_SIZE && has_jump(stub));
}

void stubs_close(struct stubs *stubs)
{
	for (uint32_t i = 0; i < stubs->count; i++)
		give_up(&stubs->first[i]);
	if (stubs->first)
		munmap(stubs->first, mapped_size(stubs));
	*stubs = (struct stubs){0};
}

void report_unpatched(const struct module *module, const char *example, uint32_t count)
{
	static unsigned files;

	message(MESSAGE_WARNING, "%s: cannot patch %s%s; calls to %s are not traced", module->name,
		example, count > 1 ? " and others" : "", count > 1 ? "them" : "it");
	char key[BLIND_SPOT_KEY_SIZE];
	if (blind_spot_key(key, BLIND_SPOT_UNPATCHED, &files))
		define_late_fact(BLIND_SPOT_SECTION, key, FACT_TEXT, module->name);
}
