#include "bench/emit/host/names.h"

#include "bench/emit/syntax.h"

#include <string.h>

/* Keywords, macros, and names that the emitted main already uses. */
static bool is_reserved(const char *name)
{
	static const char reserved[] =
		" auto break case char const default do double else enum float for if int long"
		" short signed sizeof static struct switch union void while linux unix stdin"
		" stdout stderr allocate argc argv data_path checksum crc elapsed fastest free i "
		"memcpy next_random"
		" member narrow printf read_array repeat result seconds select_none started ";
	return strstr(reserved, emit_text(" %s ", name)) != NULL;
}

const char *operand_variable(const struct replay *replay, const struct operand *operand)
{
	if (invocation_uses(replay->call, operand))
		return emit_text("%s%s", operand->name, is_reserved(operand->name) ? "_" : "");
	size_t user = 0;
	while (user < replay->earlier_count && !invocation_uses(replay->earlier[user], operand))
		user++;
	return emit_text("%s_%zu", operand->name, user + 1);
}

const char *scalar_variable(const struct replay *replay, const struct invocation *invocation,
			    unsigned index)
{
	const char *name = catalog_text(catalog_args_of(function_of(invocation))[index].name);
	bool is_taken = is_reserved(name);
	for (unsigned i = 0; i < function_of(invocation)->arg_count; i++)
		is_taken |= invocation->operands[i] &&
			    strcmp(operand_variable(replay, invocation->operands[i]), name) == 0;
	return emit_text("%s%s", name, is_taken ? "_" : "");
}
