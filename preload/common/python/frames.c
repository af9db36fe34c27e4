#include "common/python/frames.h"

#include "common/base/count.h"

#include <sys/param.h>

#define LONGEST_LINE_TABLE (1U << 26)
#define LARGEST_CODE_HEADER 256

/* Reads the contents of a bytes or a str, a piece at a time. */
struct cursor {
	const struct python *python;
	uintptr_t address;
	size_t left;
	unsigned next;
	unsigned end;
	bool has_failed;
	uint8_t piece[256];
};

static bool has_more(struct cursor *cursor)
{
	if (cursor->next < cursor->end)
		return true;
	size_t size = MIN(cursor->left, sizeof cursor->piece);
	if (size == 0 || cursor->has_failed)
		return false;
	cursor->has_failed =
		!cursor->python->read(cursor->python, cursor->piece, cursor->address, size);
	cursor->address += size;
	cursor->left -= size;
	cursor->next = 0;
	cursor->end = cursor->has_failed ? 0 : (unsigned)size;
	return !cursor->has_failed;
}

static uint8_t next_byte(struct cursor *cursor)
{
	return has_more(cursor) ? cursor->piece[cursor->next++] : 0;
}

static char *put_utf8(char *out, uint32_t character)
{
	/* Python keeps each byte of a file name that is not valid UTF-8 as such a surrogate. */
	if (character < 0x80 || (character >= 0xdc80 && character <= 0xdcff)) {
		*out++ = (char)character;
		return out;
	}
	int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
	*out++ = (char)(0xff80 >> following | character >> 6 * following);
	while (following-- > 0)
		*out++ = (char)(0x80 | (character >> 6 * following & 0x3f));
	return out;
}

static bool read_text(const struct python *python, uintptr_t string, char *out, size_t size)
{
	const struct python_layout *layout = &python->layout;
	const unsigned is_compact = 8;
	const unsigned is_ascii = 16;
	struct {
		uint64_t length;
		uint64_t hash;
		uint32_t state;
	} header;
	if (!string || !python->read(python, &header, string + layout->object_size, sizeof header))
		return false;
	unsigned state = header.state >> layout->kind_bit;
	unsigned width = state & 7;
	if (width != 1 && width != 2 && width != 4)
		return false;
	struct cursor characters = {python, string + layout->compact_size,
				    .left = MIN(header.length, size) * width};
	if (!(state & is_compact))
		characters.address = python_read_word(python, characters.address);
	else if (state & is_ascii)
		characters.address = string + layout->ascii_size;
	for (const char *end = out + size - 4;
	     out < end && characters.address && has_more(&characters);) {
		uint32_t character = 0;
		for (unsigned i = 0; i < width; i++)
			character |= (uint32_t)next_byte(&characters) << 8 * i;
		out = put_utf8(out, character);
	}
	*out = '\0';
	return !characters.has_failed;
}

/* These three take the code's first line and a byte offset in its bytecode, and give the line
 * there, or 0. Objects/lnotab_notes.txt and InternalDocs/code_objects.md in CPython's source
 * describe the tables. */
static int64_t line_in_3_9(struct cursor *table, int64_t line, int64_t offset)
{
	for (int64_t start = 0; has_more(table) && (start += next_byte(table)) <= offset;)
		line += (int8_t)next_byte(table);
	return line;
}

static int64_t line_in_3_10(struct cursor *table, int64_t line, int64_t offset)
{
	for (int64_t end = 0; has_more(table);) {
		end += next_byte(table);
		int8_t change = (int8_t)next_byte(table);
		line += change == INT8_MIN ? 0 : change;
		if (end > offset)
			return change == INT8_MIN ? 0 : line;
	}
	return 0;
}

static int64_t next_signed_varint(struct cursor *table)
{
	uint64_t value = 0;
	uint8_t byte = 0x40;
	for (unsigned shift = 0; (byte & 0x40) && shift < 36; shift += 6) {
		byte = next_byte(table);
		value |= (uint64_t)(byte & 0x3f) << shift;
	}
	return value & 1 ? -(int64_t)(value >> 1) : (int64_t)(value >> 1);
}

static int64_t line_from_3_11(struct cursor *table, int64_t line, int64_t offset)
{
	enum {
		SAME_LINE = 10, /* the next two move down one line and two */
		NO_COLUMNS = 13,
		LONG_FORM = 14,
		NO_LINE = 15,
		STARTS_ENTRY = 0x80
	};
	for (int64_t end = 0; has_more(table);) {
		uint8_t first = next_byte(table);
		if (!(first & STARTS_ENTRY))
			continue;
		int form = first >> 3 & 0xf;
		if (form == NO_COLUMNS || form == LONG_FORM)
			line += next_signed_varint(table);
		else if (form >= SAME_LINE && form < NO_COLUMNS)
			line += form - SAME_LINE;
		end += ((int64_t)(first & 7) + 1) * 2;
		if (end > offset)
			return form == NO_LINE ? 0 : line;
	}
	return 0;
}

static int64_t bytecode_offset(const struct python *python, const struct python_frame *frame)
{
	const struct python_layout *layout = &python->layout;
	if (layout->minor < 11)
		return (int64_t)frame->instruction * (layout->minor == 10 ? 2 : 1);
	uintptr_t start = frame->code + layout->bytecode;
	if (frame->bytecode_copy) {
		/* The array has its length, and then a pointer to each copy. */
		uintptr_t copies = python_read_word(python, frame->code + layout->bytecode_copies);
		if (!copies)
			return -1;
		start = python_read_word(python, copies + (1 + (size_t)frame->bytecode_copy) *
								  sizeof start);
	}
	return (int64_t)(frame->instruction - start);
}

static int32_t int_at(const char *bytes, unsigned offset)
{
	int32_t value;
	memcpy(&value, bytes + offset, sizeof value);
	return value;
}

static bool find_line(const struct python *python, const char *code, int64_t offset,
		      uint32_t *found)
{
	const struct python_layout *layout = &python->layout;
	uintptr_t bytes = python_word_at(code, layout->line_table);
	/* A bytes has its length and its hash before its contents. */
	struct cursor table = {python, bytes + layout->object_size + 2 * sizeof(uintptr_t),
			       .left = bytes ? python_read_word(python, bytes + layout->object_size)
					     : 0};
	if (table.left > LONGEST_LINE_TABLE)
		return false;
	int64_t line = int_at(code, layout->first_line);
	if (offset >= 0)
		line = layout->minor < 10    ? line_in_3_9(&table, line, offset)
		       : layout->minor == 10 ? line_in_3_10(&table, line, offset)
					     : line_from_3_11(&table, line, offset);
	*found = line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
	return !table.has_failed;
}

/* A reader in another process does not stop the program, which may free the code meanwhile, as it
 * does a module's once that is imported. Its names may then be any strings at all. A freed object
 * keeps its members, but its reference count is 0, or has become the allocator's pointer to the
 * next free block. A free-threaded build has the count elsewhere, so only the members are compared.
 */
static bool is_still_alive(const struct python *python, uintptr_t address, const char *code,
			   size_t size)
{
	const struct python_layout *layout = &python->layout;
	const uint64_t bits_only_in_a_pointer = 0xffff00000000;
	const unsigned members[] = {layout->object_size - sizeof(uintptr_t), layout->file,
				    layout->function, layout->line_table};
	char again[LARGEST_CODE_HEADER];
	if (!python->read(python, again, address, size))
		return false;
	for (size_t i = 0; i < COUNT(members); i++)
		if (python_word_at(again, members[i]) != python_word_at(code, members[i]))
			return false;
	uint64_t count = python_word_at(again, 0);
	return layout->object_size > 2 * sizeof(uintptr_t) ||
	       (count != 0 && !(count & bits_only_in_a_pointer));
}

bool python_describe(const struct python *python, const struct python_frame *frame,
		     struct python_position *position)
{
	const struct python_layout *layout = &python->layout;
	char code[LARGEST_CODE_HEADER];
	size_t size = MAX(layout->bytecode, layout->line_table + sizeof(uintptr_t));
	if (!python->read(python, code, frame->code, size) ||
	    python_word_at(code, layout->object_size - sizeof(uintptr_t)) != python->code_type)
		return false;
	int64_t offset = bytecode_offset(python, frame);
	if (layout->first_traceable && offset < 2 * (int64_t)int_at(code, layout->first_traceable))
		return false;
	return read_text(python, python_word_at(code, layout->file), position->file,
			 sizeof position->file) &&
	       read_text(python, python_word_at(code, layout->function), position->function,
			 sizeof position->function) &&
	       find_line(python, code, offset, &position->line) &&
	       is_still_alive(python, frame->code, code, size);
}
