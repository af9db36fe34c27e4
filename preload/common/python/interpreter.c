#include "common/python/interpreter.h"

#include <string.h>

#define FINAL_RELEASE 0xf
#define RELEASE_CANDIDATE 0xc
#define MOST_MEMBERS 64

/* The start of _Py_DebugOffsets, with which _PyRuntime begins from 3.13. */
struct debug_offsets {
	char cookie[8];
	uint64_t version;
	uint64_t is_free_threaded;
	uint64_t runtime_size;
	uint64_t finalizing;
	uint64_t interpreters;
	uint64_t interpreter_size;
	uint64_t interpreter_id;
	uint64_t next_interpreter;
	uint64_t threads;
};

/* PyMemberDef */
struct member {
	uintptr_t name;
	uint64_t type;
	uint64_t offset;
	uint64_t flags;
	uintptr_t description;
};

/* Gives 0 for an alpha or a beta, whose structures still move. Py_Version came with 3.11, so each
 * earlier release is told by a function that it added. */
static unsigned minor_version(const struct python *python, python_symbol_finder *find,
			      const void *object)
{
	uintptr_t address = find(object, "Py_Version");
	if (!address)
		return find(object, "Py_NewRef") ? 10 : find(object, "PyCMethod_New") ? 9 : 0;
	uint64_t version = python_read_word(python, address);
	unsigned level = version >> 4 & 0xf;
	bool is_settled = level == FINAL_RELEASE || level == RELEASE_CANDIDATE;
	return version >> 24 == 3 && is_settled ? version >> 16 & 0xff : 0;
}

static bool take_debug_offsets(struct python *python)
{
	struct debug_offsets stated;
	if (!python->read(python, &stated, python->runtime, sizeof stated) ||
	    memcmp(stated.cookie, "xdebugpy", sizeof stated.cookie) != 0 ||
	    (stated.finalizing | stated.interpreters | stated.threads) > UINT16_MAX)
		return false;
	python->layout.finalizing = (uint16_t)stated.finalizing;
	python->layout.interpreters = (uint16_t)stated.interpreters;
	python->layout.threads = (uint16_t)stated.threads;
	return true;
}

static bool has_member_at(const struct python *python, const char *name, unsigned offset)
{
	uintptr_t members = python_read_word(
		python, python->code_type + python->layout.object_size + PYTHON_TYPE_MEMBERS);
	struct member member;
	char found[sizeof "co_firstlineno"];
	for (unsigned i = 0; members && i < MOST_MEMBERS; i++) {
		if (!python->read(python, &member, members + i * sizeof member, sizeof member) ||
		    !member.name)
			break;
		if (member.offset == offset)
			return python->read(python, found, member.name, strlen(name) + 1) &&
			       memcmp(found, name, strlen(name) + 1) == 0;
	}
	return false;
}

/* A build with Py_TRACE_REFS, or a fork of CPython, has other offsets under the same version. The
 * object header is checked first, so that such a build has no wrong pointer followed. */
static bool code_type_agrees(const struct python *python, uintptr_t type_type)
{
	const struct python_layout *layout = &python->layout;
	uintptr_t body = python->code_type + layout->object_size;
	return python_read_word(python, body - sizeof(uintptr_t)) == type_type &&
	       (!layout->bytecode ||
		python_read_word(python, body + PYTHON_TYPE_BASIC_SIZE) == layout->bytecode) &&
	       has_member_at(python, "co_filename", layout->file) &&
	       has_member_at(python, "co_firstlineno", layout->first_line) &&
	       has_member_at(python, layout->minor < 11 ? "co_name" : "co_qualname",
			     layout->function) &&
	       has_member_at(python, layout->minor < 10 ? "co_lnotab" : "co_linetable",
			     layout->line_table);
}

bool python_recognise(struct python *python, python_symbol_finder *find, const void *object)
{
	python->runtime = find(object, "_PyRuntime");
	python->code_type = python->runtime ? find(object, "PyCode_Type") : 0;
	if (!python->code_type)
		return false;
	const struct python_layout *layout = python_layout_for(
		minor_version(python, find, object), find(object, "_Py_DecRefShared") != 0);
	if (!layout)
		return false;
	python->layout = *layout;
	return (layout->finalizing || take_debug_offsets(python)) &&
	       code_type_agrees(python, find(object, "PyType_Type"));
}
