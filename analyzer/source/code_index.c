#include "source/code_index.h"

#include "common/base/allocate.h"
#include "source/code_ranges.h"

#include <dwarf.h>
#include <stdbool.h>

/* Bounds the recursion, whatever the file holds. */
#define DEEPEST_SCOPE 512

struct unit {
	Dwarf_Die *die;
	bool is_indexed;
	struct code_ranges inlined_functions;
};

struct code_index {
	struct code_ranges symbols;
	struct code_ranges units; /* by DWARF's addresses, which lack the bias */
	struct unit **all_units;
	size_t unit_count;
	Dwarf_Addr bias;
};

/* Each symbol covers only its own size. In a stripped file, the nearest symbol before an address
 * usually belongs to some other function. */
static void add_symbols(struct code_index *index, Dwfl_Module *module)
{
	int count = dwfl_module_getsymtab(module);
	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr start;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
		if (!name || !*name || symbol.st_shndx == SHN_UNDEF ||
		    GELF_ST_TYPE(symbol.st_info) == STT_TLS)
			continue;
		int binding = GELF_ST_BIND(symbol.st_info);
		uint32_t rank = binding == STB_LOCAL ? 0 : binding == STB_WEAK ? 1 : 2;
		code_ranges_add(&index->symbols,
				(struct code_range){start, start + symbol.st_size, rank, name});
	}
}

static void add_ranges(struct code_ranges *ranges, Dwarf_Die *die, uint32_t rank, const void *item)
{
	struct code_range range = {.rank = rank, .item = item};
	Dwarf_Addr base;
	/* The linker leaves the code that it discarded at address 0. */
	for (ptrdiff_t next = 0;
	     (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;)
		if (range.start > 0)
			code_ranges_add(ranges, range);
}

/* Ranges come from each compilation unit, since clang writes no .debug_aranges. */
struct code_index *code_index_of(Dwfl_Module *module)
{
	struct code_index *index = allocate(sizeof *index);
	add_symbols(index, module);
	Dwarf_Addr bias;
	for (Dwarf_Die *die = NULL; (die = dwfl_module_nextcu(module, die, &bias));) {
		struct unit *unit = allocate(sizeof *unit);
		unit->die = die;
		index->bias = bias;
		APPEND(index->all_units, index->unit_count, unit);
		add_ranges(&index->units, die, 0, unit);
	}
	return index;
}

static void add_inlined_functions(struct unit *unit, Dwarf_Die *scope, uint32_t depth)
{
	Dwarf_Die die;
	if (depth == DEEPEST_SCOPE || dwarf_child(scope, &die) != 0)
		return;
	do {
		const char *name =
			dwarf_tag(&die) == DW_TAG_inlined_subroutine ? dwarf_diename(&die) : NULL;
		if (name)
			add_ranges(&unit->inlined_functions, &die, depth, name);
		add_inlined_functions(unit, &die, depth + 1);
	} while (dwarf_siblingof(&die, &die) == 0);
}

const char *code_index_symbol(struct code_index *index, Dwarf_Addr address)
{
	return code_ranges_find(&index->symbols, address);
}

struct code_place code_index_find(struct code_index *index, Dwarf_Addr address)
{
	struct code_place place = {.function = code_index_symbol(index, address)};
	address -= index->bias;
	struct unit *unit = (struct unit *)code_ranges_find(&index->units, address);
	if (!unit)
		return place;
	if (!unit->is_indexed)
		add_inlined_functions(unit, unit->die, 0);
	unit->is_indexed = true;
	const char *inlined = code_ranges_find(&unit->inlined_functions, address);
	place.function = inlined ? inlined : place.function;
	Dwarf_Line *line = dwarf_getsrc_die(unit->die, address);
	if (line && dwarf_lineno(line, &place.line) == 0 && place.line > 0)
		place.file = dwarf_linesrc(line, NULL, NULL);
	Dwarf_Attribute folder;
	place.folder = dwarf_formstring(dwarf_attr(unit->die, DW_AT_comp_dir, &folder));
	return place;
}
