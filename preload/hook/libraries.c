#include "hook/libraries.h"

#include "arch/machine.h"
#include "common/format/trace_encoding.h"
#include "hook/overhead_calibration.h"
#include "hook/own_addresses.h"
#include "hook/patch.h"
#include "hook/patching/own_addresses.h"
#include "hook/patching/stubs.h"
#include "record/arg_spec.h"
#include "record/hook_entry.h"
#include "record/named_spec.h"
#include "record/observer.h"
#include "runtime/filter.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/settings.h"
#include "trampoline/thunks.h"
#include "writer/coverage.h"

#include <sys/param.h>

#define LIBRARY_HOOKS FIRST_ENTRY_HOOK
#define TARGET_FILTER_BITS 65536

/* A library keeps its hooks when it is unloaded, and gets them back if it is loaded again. */
struct library {
	struct library *older;
	struct module *module;
	bool loaded;
	uintptr_t base;
	struct elf_symbols symbols;
	const Elf64_Sym
		/* A symbol that we pointed at a thunk. If it no longer points at one, the file has
		 * been loaded afresh. */
		*sentinel_symbol;
	struct stubs stubs;
	uintptr_t lowest_target;
	uintptr_t highest_target;
	struct hook *first_hook;
	uint32_t hook_count;
	uint32_t hook_capacity;
	/* A bit for each target, by its low bits. Most symbols and slots are not hooked, and this
	 * rejects them without searching the table. */
	uint8_t target_filter[TARGET_FILTER_BITS / 8];
	uint32_t table_size;
	uint32_t table[]; /* by hash of the target: an index from first_hook, plus 1 */
};

static uint32_t hooks_taken;
static struct library *newest;

static uint32_t *table_entry(struct library *library, uintptr_t target)
{
	for (uint64_t i = hash_word(0, target);; i++) {
		uint32_t *entry = &library->table[i & (library->table_size - 1)];
		if (*entry == 0 || hook_address(&library->first_hook[*entry - 1]) == target)
			return entry;
	}
}

static unsigned filter_bit(uintptr_t target)
{
	return target / 16 % TARGET_FILTER_BITS;
}

static struct hook *active_hook(struct library *library, uintptr_t target)
{
	if (target < library->lowest_target || target > library->highest_target ||
	    !isset(library->target_filter, filter_bit(target)))
		return NULL;
	uint32_t entry = *table_entry(library, target);
	return entry && library->first_hook[entry - 1].active ? &library->first_hook[entry - 1]
							      : NULL;
}

struct hook *hook_for_target(uintptr_t address)
{
	struct library *library = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
	for (; library; library = library->older) {
		struct hook *hook = __atomic_load_n(&library->loaded, __ATOMIC_ACQUIRE)
					    ? active_hook(library, address)
					    : NULL;
		if (hook)
			return hook->keeps_address ? NULL : hook;
	}
	return NULL;
}

static struct library *find_or_add(struct module *module, uint32_t symbol_count)
{
	for (struct library *library = newest; library; library = library->older)
		if (library->module == module)
			return library;
	uint32_t table_size = 2;
	while (table_size < 2 * symbol_count)
		table_size *= 2;
	struct library *library = memory_keep(sizeof *library + table_size * sizeof(uint32_t));
	if (!library)
		return NULL;
	uint32_t left = LIBRARY_HOOKS - hooks_taken;
	*library = (struct library){
		.older = newest,
		.module = module,
		.first_hook = &hooks[hooks_taken],
		.hook_capacity = symbol_count < left ? symbol_count : left,
		.table_size = table_size,
	};
	__atomic_store_n(&newest, library, __ATOMIC_RELEASE);
	return library;
}

static uintptr_t target_of(const struct library *library, const Elf64_Sym *symbol)
{
	uintptr_t address = library->base + symbol->st_value;
	if (ELF64_ST_TYPE(symbol->st_info) != STT_GNU_IFUNC)
		return address;
	return machine_resolve_ifunc(address);
}

/* Aliases share one hook, so a call cannot tell which of them it came by. The trace names the usual
 * spelling, such as dgemm_. */
static bool is_usual_spelling(const char *symbol, const struct catalog_spelling *spelling)
{
	const char *plain = catalog_text(spelling->function->symbol);
	size_t length = strlen(plain);
	return strncmp(symbol, plain, length) == 0 &&
	       strcmp(symbol + length, spelling->function->abi == CATALOG_ABI_FORTRAN ? "_" : "") ==
		       0;
}

static bool has_state_rules(const struct catalog_function *function)
{
	return function->on_entry || function->on_success;
}

static bool is_interchangeable(const struct catalog_function *a, const struct catalog_function *b)
{
	return a->name == b->name && a->first_arg == b->first_arg && a->arg_count == b->arg_count &&
	       a->on_entry == b->on_entry && a->on_success == b->on_success;
}

static void note_unhooked(const struct catalog_function *function)
{
	FOR_EACH_OBSERVER(observer, all_observers)
		if (observer->function_unhooked)
			observer->function_unhooked(function);
}

static void add_alias(struct hook *hook, const char *symbol,
		      const struct catalog_spelling *spelling)
{
	/* Two different functions share one address, as stubs may. A call could be to either, so
	 * its arguments cannot be read safely. */
	if (!is_interchangeable(&catalog_functions[hook->function], spelling->function)) {
		note_unhooked(&catalog_functions[hook->function]);
		note_unhooked(spelling->function);
		hook->active = false;
		message(MESSAGE_DEBUG, "%s and %s share an address; neither is traced",
			hook->symbol, symbol);
	}
	if (is_usual_spelling(symbol, spelling))
		hook->symbol = symbol;
	hook->wide_integers |= spelling->wide_integers;
}

static void warn_of_exhaustion(const struct library *library)
{
	static bool warned;

	if (!warned)
		message(MESSAGE_WARNING,
			"more than %d functions are loaded; from %s on, some are not traced",
			LIBRARY_HOOKS, library->module->name);
	warned = true;
}

static void add_hook(struct library *library, const Elf64_Sym *symbol, const char *name,
		     const struct catalog_spelling *spelling)
{
	uintptr_t target = target_of(library, symbol);
	uint32_t *entry = table_entry(library, target);
	if (*entry) {
		add_alias(&library->first_hook[*entry - 1], name, spelling);
		return;
	}
	if (library->hook_count == library->hook_capacity) {
		warn_of_exhaustion(library);
		note_unhooked(spelling->function);
		return;
	}
	struct hook *hook = &library->first_hook[library->hook_count];
	uint16_t function = (uint16_t)(spelling->function - catalog_functions);
	/* A reloaded library keeps its old hooks. A new hook is not read first, since reading and
	 * then writing would fault its page in twice. */
	if (hook >= hooks + hooks_taken || hook->function != function)
		*hook = (struct hook){.function = function};
	hook->target = target;
	hook->keeps_address = false;
	hook->module = library->module;
	hook->symbol = name;
	hook->wide_integers = spelling->wide_integers;
	hook->selected = filter_selects(spelling->function);
	hook->active = target != 0 && (hook->selected || has_state_rules(spelling->function));
	*entry = ++library->hook_count;
	setbit(library->target_filter, filter_bit(target));
	if (target < library->lowest_target)
		library->lowest_target = target;
	if (target > library->highest_target)
		library->highest_target = target;
}

static bool is_catalogued(const struct library *library, const struct symbol_scan *symbol_scan,
			  const Elf64_Sym *symbol, struct catalog_spelling *spelling)
{
	return elf_defines_function(symbol) &&
	       catalog_recognise(library->symbols.strings + symbol->st_name, spelling) &&
	       symbol_scan_covers(symbol_scan, spelling->function);
}

/* Every symbol at a hooked address is pointed at the thunk, catalogued or not, so that function
 * pointers which were equal stay equal. */
static void rewrite_symbols(struct library *library, const struct elf_object *object,
			    const struct symbol_scan *symbol_scan)
{
	struct patcher patcher = {.object = object};
	for (Elf64_Sym *symbol = library->symbols.first; symbol < library->symbols.end; symbol++) {
		struct catalog_spelling spelling;
		bool indirect = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
		if (indirect ? !is_catalogued(library, symbol_scan, symbol, &spelling)
			     : !elf_defines_function(symbol))
			continue;
		const struct hook *hook = active_hook(library, target_of(library, symbol));
		if (!hook || hook->keeps_address)
			continue;
		if (indirect)
			make_plain_function(&patcher, symbol);
		patch_word(&patcher, &symbol->st_value, thunk_of(hook) - library->base);
		library->sentinel_symbol = patcher.failed ? library->sentinel_symbol : symbol;
	}
	patch_finish(&patcher);
}

static void add_linked_hooks(struct library *library, const struct elf_object *object,
			     const struct linked_functions *linked)
{
	uint32_t exported = library->hook_count;
	for (uint32_t i = 0; i < linked->count; i++) {
		const Elf64_Sym *symbol = linked->found[i].symbol;
		uint32_t entry = *table_entry(library, target_of(library, symbol));
		if (entry && entry <= exported)
			continue;
		const char *name = memory_keep_text(linked->symbols.strings + symbol->st_name);
		struct catalog_spelling spelling = linked->found[i].spelling;
		spelling.function = recognise_form(object, spelling.function);
		if (name)
			add_hook(library, symbol, name, &spelling);
	}
	for (uint32_t i = exported; i < library->hook_count; i++)
		library->first_hook[i].keeps_address = true;
}

static void keep_address(void *library, uintptr_t address, int change)
{
	struct hook *hook = change > 0 ? active_hook(library, address) : NULL;
	if (hook)
		hook->keeps_address = true;
}

/* Gives true if the library takes the address of any hooked function. */
static bool keep_own_addresses(struct library *library, const struct elf_object *object)
{
	own_addresses_count(object, keep_address, library);
	for (uint32_t i = 0; i < library->hook_count; i++)
		if (library->first_hook[i].keeps_address)
			return true;
	return false;
}

static void add_stubs(struct library *library, const struct elf_object *object,
		      const struct recognised *found, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		const Elf64_Sym *symbol = found[i].symbol;
		struct hook *hook = active_hook(library, target_of(library, symbol));
		/* An indirect function's symbol has the size of its resolver. */
		size_t size = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? 0 : symbol->st_size;
		if (hook && !hook->is_patched)
			stubs_add(&library->stubs, object, hook, size);
	}
}

/* A function that keeps its address and is not patched cannot be traced at all. */
static void drop_unpatched(struct library *library)
{
	const char *example = NULL;
	uint32_t count = 0;
	for (uint32_t i = 0; i < library->hook_count; i++) {
		struct hook *hook = &library->first_hook[i];
		if (!hook->active || hook->is_patched)
			continue;
		message(MESSAGE_DEBUG, "%s is not patched", hook->symbol);
		if (!hook->keeps_address)
			continue;
		hook->active = false;
		note_unhooked(&catalog_functions[hook->function]);
		example = count++ ? example : hook->symbol;
	}
	if (count > 0)
		report_unpatched(library->module, example, count);
}

static void patch_library(struct library *library, const struct elf_object *object,
			  const struct symbol_scan *symbol_scan,
			  const struct linked_functions *linked)
{
	if (library->hook_count > 0 && stubs_open(&library->stubs, object, library->hook_count)) {
		add_stubs(library, object, symbol_scan->found, symbol_scan->symbols);
		add_stubs(library, object, linked->found, linked->count);
		stubs_install(&library->stubs, object);
		calibrate_patched_overhead(&hooks[THUNK_COUNT - 1]);
	}
	drop_unpatched(library);
	message(MESSAGE_INFO, "patched %s: %u functions", library->module->name,
		library->stubs.count);
}

static void update_entries(struct hook *first, uint32_t count)
{
	for (struct hook *hook = first; hook < first + count; hook++)
		if (hook->function != NAMED_FUNCTION)
			hook_update_entry(hook);
}

struct hook *hooks_take_for_named(uint32_t count)
{
	if (count > LIBRARY_HOOKS - hooks_taken)
		return NULL;
	for (uint32_t i = 0; i < count; i++)
		hooks[hooks_taken + i].function = NAMED_FUNCTION;
	return &hooks[__atomic_fetch_add(&hooks_taken, count, __ATOMIC_SEQ_CST)];
}

void hooks_follow_pause(void)
{
	update_entries(hooks, __atomic_load_n(&hooks_taken, __ATOMIC_SEQ_CST));
}

void hooks_add_observer(unsigned slot)
{
	for (struct hook *hook = hooks; hook < hooks + hooks_taken; hook++)
		if (hook->spec && hook->function == NAMED_FUNCTION)
			__atomic_fetch_or(&hook->spec->observers, 1U << slot, __ATOMIC_SEQ_CST);
		else if (hook->spec)
			hook_set_observed(hook, slot, true);
}

static uint32_t count_filtered(const struct library *library)
{
	uint32_t count = 0;
	for (uint32_t i = 0; i < library->hook_count; i++) {
		const struct hook *hook = &library->first_hook[i];
		count += !hook->selected &&
			 !(catalog_functions[hook->function].flags & CATALOG_OFF_BY_DEFAULT);
	}
	return count;
}

void library_hook(const struct elf_object *object, const struct symbol_scan *symbol_scan,
		  const struct linked_functions *linked, struct module *module)
{
	if (!newest)
		calibrate_overhead(&hooks[THUNK_COUNT - 1]);
	struct library *library = find_or_add(module, symbol_scan->symbols + linked->count);
	if (!library)
		return;
	library->loaded = false;
	stubs_close(&library->stubs);
	library->base = object->base;
	library->symbols = object->symbols;
	library->sentinel_symbol = NULL;
	library->lowest_target = UINTPTR_MAX;
	library->highest_target = 0;
	library->hook_count = 0;
	memset(library->table, 0, library->table_size * sizeof *library->table);

	for (uint32_t i = 0; i < symbol_scan->symbols; i++) {
		struct catalog_spelling spelling = symbol_scan->found[i].spelling;
		if (!symbol_scan_covers(symbol_scan, spelling.function))
			continue;
		spelling.function = recognise_form(object, spelling.function);
		const Elf64_Sym *symbol = symbol_scan->found[i].symbol;
		add_hook(library, symbol, library->symbols.strings + symbol->st_name, &spelling);
	}
	bool takes_own_addresses = may_compare_own_addresses(object, symbol_scan) &&
				   keep_own_addresses(library, object);
	add_linked_hooks(library, object, linked);
	if (settings.patches || takes_own_addresses)
		patch_library(library, object, symbol_scan, linked);
	if (library->first_hook == &hooks[hooks_taken]) {
		library->hook_capacity = library->hook_count;
		__atomic_store_n(&hooks_taken, hooks_taken + library->hook_count, __ATOMIC_SEQ_CST);
	}
	if (settings.include || settings.exclude)
		coverage_note_filtered(count_filtered(library));
	update_entries(library->first_hook, library->hook_count);
	rewrite_symbols(library, object, symbol_scan);
	__atomic_store_n(&library->loaded, true, __ATOMIC_RELEASE);
	message(MESSAGE_INFO, "hooked %s: %u functions", module->name, library->hook_count);
}

static bool is_this_load(const struct library *library, const struct elf_object *object)
{
	return library->loaded && library->base == object->base &&
	       library->symbols.first == object->symbols.first &&
	       library->symbols.end == object->symbols.end &&
	       (!library->sentinel_symbol ||
		hook_of_thunk(library->base + library->sentinel_symbol->st_value)) &&
	       stubs_are_in_place(&library->stubs, object);
}

static const struct library *library_for(const struct elf_object *object)
{
	const struct library *library = newest;
	while (library && !is_this_load(library, object))
		library = library->older;
	return library;
}

bool library_is_hooked(const struct elf_object *object)
{
	return library_for(object) != NULL;
}

bool library_exports_hooks(const struct elf_object *object)
{
	const struct library *library = library_for(object);
	return library && library->module->is_hooked;
}

void libraries_drop_unloaded(struct elf_object *objects, size_t count)
{
	for (struct library *library = newest; library; library = library->older) {
		bool present = false;
		for (size_t i = 0; i < count && !present; i++) {
			if (objects[i].base != library->base)
				continue;
			elf_object_read(&objects[i]);
			present = is_this_load(library, &objects[i]);
		}
		__atomic_store_n(&library->loaded, present, __ATOMIC_RELEASE);
	}
}

static struct library *library_of(const struct module *module)
{
	struct library *library = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
	while (library && !(library->loaded && library->module == module))
		library = library->older;
	return library;
}

void *library_function(const struct module *module, const char *name)
{
	struct library *library = library_of(module);
	const Elf64_Sym *symbol = library ? elf_find_symbol(&library->symbols, name) : NULL;
	if (!symbol || !elf_defines_function(symbol))
		return NULL;
	uintptr_t address = target_of(library, symbol);
	const struct hook *hook = active_hook(library, address);
	return pointer_at(hook ? hook->target : behind_thunk(address));
}

void *library_linked_function(const struct module *module, const char *name)
{
	const struct library *library = library_of(module);
	for (uint32_t i = 0; library && i < library->hook_count; i++) {
		const struct hook *hook = &library->first_hook[i];
		if (hook->keeps_address && strcmp(hook->symbol, name) == 0)
			return pointer_at(hook->target);
	}
	return NULL;
}

bool library_imports(const struct module *module, const char *name)
{
	const struct library *library = library_of(module);
	const Elf64_Sym *symbol = library ? elf_find_symbol(&library->symbols, name) : NULL;
	return symbol && symbol->st_shndx == SHN_UNDEF;
}

const Elf64_Sym *hooked_symbol_among(const struct elf_symbols *symbols, uintptr_t base,
				     uintptr_t address, const char **name, uintptr_t *start)
{
	for (const Elf64_Sym *symbol = symbols->first; symbol < symbols->end; symbol++) {
		const struct hook *hook = hook_of_thunk(base + symbol->st_value);
		if (hook && elf_defines_function(symbol) &&
		    (address == hook_address(hook) ||
		     address - hook_address(hook) < symbol->st_size)) {
			*name = symbols->strings + symbol->st_name;
			*start = hook_address(hook);
			return symbol;
		}
	}
	return NULL;
}

const Elf64_Sym *hooked_symbol_containing(uintptr_t address, const char **name, uintptr_t *start)
{
	const struct library *library = library_of(module_containing(address));
	return library ? hooked_symbol_among(&library->symbols, library->base, address, name, start)
		       : NULL;
}
