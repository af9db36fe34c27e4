#include "hook/named/functions.h"

#include "common/format/trace_encoding.h"
#include "hook/libc/redirect.h"
#include "hook/libraries.h"
#include "hook/named/patterns.h"
#include "hook/named/refusals.h"
#include "hook/own_addresses.h"
#include "hook/patch.h"
#include "hook/slots.h"
#include "record/named_spec.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "trampoline/named.h"
#include "trampoline/thunks.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>

/* The other thunks are kept for the catalog's functions. */
#define MOST_FUNCTIONS (THUNK_COUNT / 2)

/* A function that a pattern matches, under all of its aliases. */
struct candidate {
	uintptr_t address; /* of its resolver, for an IFUNC */
	uintptr_t target;
	const char *name;
	struct pattern *pattern;
	const char *refusal;
	struct hook *hook;
	int own_uses; /* see own_addresses.h */
};

/* Those of the object that is being hooked. */
static struct candidates {
	struct candidate *all;
	uint32_t count;
	uint32_t table_size;
	uint32_t *table; /* by hash of the address: an index, plus 1 */
	uintptr_t lowest;
	uintptr_t highest;
} found;

/* A library that is loaded again gets its hooks back. */
static struct named_library {
	struct named_library *older;
	const struct module *module;
	struct hook *hooks;
	uint32_t count;
	struct elf_symbols symbols;
} * newest;

static uint32_t *table_entry(uintptr_t address)
{
	for (uint64_t i = hash_word(0, address);; i++) {
		uint32_t *entry = &found.table[i & (found.table_size - 1)];
		if (*entry == 0 || found.all[*entry - 1].address == address ||
		    found.all[*entry - 1].target == address)
			return entry;
	}
}

/* By the address of a function, or of its resolver. */
static struct candidate *candidate_at(uintptr_t address)
{
	uint32_t entry =
		address >= found.lowest && address <= found.highest ? *table_entry(address) : 0;
	return entry ? &found.all[entry - 1] : NULL;
}

static void index_by(uintptr_t address, const struct candidate *candidate)
{
	uint32_t *entry = table_entry(address);
	*entry = *entry ? *entry : (uint32_t)(candidate - found.all) + 1;
	found.lowest = MIN(found.lowest, address);
	found.highest = MAX(found.highest, address);
}

/* The program's own calls to its functions never pass through the loader. */
static bool is_searched(const struct elf_object *object)
{
	return *object->name && object->start != getauxval(AT_SYSINFO_EHDR) &&
	       !elf_object_contains(object, (uintptr_t)thunks);
}

static bool is_libc_or_loader(const struct elf_object *object)
{
	return is_part_of_libc(object) || object->base == getauxval(AT_BASE);
}

static struct pattern *pattern_for(const struct elf_object *object, const Elf64_Sym *symbol,
				   bool is_libc)
{
	return elf_defines_function(symbol)
		       ? named_patterns_match(object->symbols.strings + symbol->st_name, is_libc)
		       : NULL;
}

static bool has_matches(const struct elf_object *object)
{
	if (!is_searched(object))
		return false;
	bool is_libc = is_libc_or_loader(object);
	for (const Elf64_Sym *symbol = object->symbols.first; symbol < object->symbols.end;
	     symbol++)
		if (pattern_for(object, symbol, is_libc))
			return true;
	return false;
}

static bool is_indirect(const Elf64_Sym *symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
}

/* Of several aliases, the trace shows one that was given in full, or else the shortest. */
static void add_candidate(uintptr_t address, const char *name, struct pattern *pattern)
{
	uint32_t entry = *table_entry(address);
	struct candidate *candidate = &found.all[entry ? entry - 1 : found.count];
	if (!entry) {
		found.all[found.count] =
			(struct candidate){address, address, name, .pattern = pattern};
		index_by(address, &found.all[found.count++]);
	} else if (!pattern_is_exact(candidate->pattern) &&
		   (pattern_is_exact(pattern) || strlen(name) < strlen(candidate->name))) {
		candidate->name = name;
		candidate->pattern = pattern;
	}
}

static void find_candidates(const struct elf_object *object, const struct elf_object *preload)
{
	bool is_libc = is_libc_or_loader(object);
	bool is_numerical = library_exports_hooks(object);
	for (const Elf64_Sym *symbol = object->symbols.first; symbol < object->symbols.end;
	     symbol++) {
		struct pattern *pattern = pattern_for(object, symbol, is_libc);
		uintptr_t address = object->base + symbol->st_value;
		const struct hook *hook = hook_of_thunk(address);
		if (!pattern || (hook && !hook->on_entry))
			continue;
		const char *name = object->symbols.strings + symbol->st_name;
		struct catalog_spelling spelling;
		if (!elf_object_contains(object, address)) {
			const char *refusal = refusal_of_symbol(object, symbol, preload);
			named_patterns_refuse(pattern, name,
					      refusal ? refusal : "the tracer itself intercepts it",
					      is_libc);
		} else if (!is_numerical || !catalog_recognise(name, &spelling)) {
			add_candidate(address, name, pattern);
		} else if (pattern_is_exact(pattern)) {
			named_patterns_refuse(pattern, name,
					      "it is in the catalog; name it in DIAGTRACE_INCLUDE",
					      is_libc);
		}
	}
}

static void count_own_use(void *context, uintptr_t address, int change)
{
	(void)context;
	struct candidate *candidate = candidate_at(address);
	if (candidate)
		candidate->own_uses += change;
}

/* A resolver takes the addresses that it chooses from, so IFUNCs are resolved only after the search
 * for such addresses. */
static void examine_candidates(const struct elf_object *object, const struct elf_object *preload)
{
	const char *of_object = refusal_of_object(object);
	if (!of_object)
		own_addresses_count(object, count_own_use, NULL);
	for (const Elf64_Sym *symbol = object->symbols.first; symbol < object->symbols.end;
	     symbol++) {
		struct candidate *candidate =
			elf_defines_function(symbol) ? candidate_at(object->base + symbol->st_value)
						     : NULL;
		if (!candidate || candidate->refusal)
			continue;
		candidate->refusal =
			of_object ? of_object : refusal_of_symbol(object, symbol, preload);
		if (!candidate->refusal && is_indirect(symbol) &&
		    candidate->target == candidate->address)
			candidate->target = machine_resolve_ifunc(candidate->address);
	}
	for (struct candidate *each = found.all; each < found.all + found.count; each++) {
		if (each->refusal)
			continue;
		if (!each->target)
			each->refusal = "its resolver chose no function";
		else if (each->target != each->address)
			index_by(each->target, each);
		else if (each->own_uses > 0)
			each->refusal =
				"its library takes its address directly, and may compare it";
	}
}

static struct named_library *library_with_hooks(const struct module *module, uint32_t count)
{
	static uint32_t taken;

	for (struct named_library *library = newest; library; library = library->older)
		if (library->module == module && library->count == count)
			return library;
	struct hook *first = count <= MOST_FUNCTIONS - taken ? hooks_take_for_named(count) : NULL;
	struct named_library *library = first ? memory_keep(sizeof *library) : NULL;
	if (!library)
		return NULL;
	taken += count;
	*library = (struct named_library){newest, module, first, .count = count};
	__atomic_store_n(&newest, library, __ATOMIC_RELEASE);
	return library;
}

static bool give_hooks(const struct elf_object *object, struct module *module)
{
	uint32_t count = 0;
	for (struct candidate *each = found.all; each < found.all + found.count; each++) {
		count += !each->refusal;
		if (each->refusal)
			named_patterns_refuse(each->pattern, each->name, each->refusal,
					      is_libc_or_loader(object));
	}
	if (count == 0)
		return false;
	uintptr_t entry = named_trampoline_prepare();
	struct named_library *library = library_with_hooks(module, count);
	if (!library) {
		message(MESSAGE_WARNING,
			"DIAGTRACE_FUNCTIONS matches too many functions; the %u in %s are not "
			"traced",
			count, module->name);
		return false;
	}
	library->symbols = object->symbols;
	struct hook *hook = library->hooks;
	for (struct candidate *each = found.all; each < found.all + found.count; each++) {
		if (each->refusal)
			continue;
		hook->target = each->target;
		hook->module = module;
		hook->symbol = each->name;
		hook->active = hook->selected = hook->recorded = true;
		hook->entry = entry;
		each->hook = hook++;
	}
	message(MESSAGE_INFO, "hooked %s: %u named functions", module->name, count);
	return true;
}

static uintptr_t thunk_for(uintptr_t address)
{
	const struct candidate *candidate = candidate_at(address);
	return candidate && candidate->hook ? thunk_of(candidate->hook) : 0;
}

/* Aliases get the thunk too, so that function pointers which were equal stay equal. */
static void rewrite_symbols(const struct elf_object *object)
{
	struct patcher patcher = {.object = object};
	for (Elf64_Sym *symbol = object->symbols.first; symbol < object->symbols.end; symbol++) {
		uintptr_t thunk = elf_defines_function(symbol)
					  ? thunk_for(object->base + symbol->st_value)
					  : 0;
		if (thunk && is_indirect(symbol))
			make_plain_function(&patcher, symbol);
		if (thunk)
			patch_word(&patcher, &symbol->st_value, thunk - object->base);
	}
	patch_finish(&patcher);
}

void named_functions_hook(const struct elf_object *object, struct elf_object *loaded, size_t count,
			  const struct elf_object *preload)
{
	uintptr_t code;
	uintptr_t code_end;
	elf_object_code(object, &code, &code_end);
	struct module *module = module_containing(code);
	if (!module || !has_matches(object))
		return;
	size_t symbols = (size_t)(object->symbols.end - object->symbols.first);
	found = (struct candidates){.table_size = 4, .lowest = UINTPTR_MAX};
	while (found.table_size < 4 * symbols)
		found.table_size *= 2;
	size_t size = symbols * sizeof *found.all + found.table_size * sizeof *found.table;
	found.all = memory_map(size);
	if (!found.all)
		return;
	found.table = (uint32_t *)(found.all + symbols);
	find_candidates(object, preload);
	if (found.count > 0)
		examine_candidates(object, preload);
	if (give_hooks(object, module)) {
		rewrite_symbols(object);
		for (struct elf_object *each = loaded; each < loaded + count; each++)
			if (each != preload)
				slots_redirect(each, thunk_for);
	}
	munmap(found.all, size);
}

const Elf64_Sym *named_symbol_containing(uintptr_t address, const char **name, uintptr_t *start)
{
	const struct module *module = module_containing(address);
	const struct named_library *library = __atomic_load_n(&newest, __ATOMIC_ACQUIRE);
	while (library && library->module != module)
		library = library->older;
	return library ? hooked_symbol_among(&library->symbols, library->module->base, address,
					     name, start)
		       : NULL;
}
