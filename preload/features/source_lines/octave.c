/* Octave, from 6. Its evaluator gives a backtrace as a std::list of file, function and line. */
#include "features/source_lines/interpreter.h"

#include "common/base/prefix.h"
#include "hook/entry_hooks.h"

#include <errno.h>
#include <string.h>

/* These are libstdc++'s layouts. The "cxx11" in the name of backtrace_info promises them. */
struct string {
	char *text;
	size_t length;
	char short_text[16];
};

struct list {
	struct node *first;
	struct node *last;
	size_t count;
};

struct node {
	struct node *next;
	struct node *previous;
	struct string file;
	struct string function;
	int line;
};

static void *const *interpreter;
static bool is_destroyed; /* Octave leaves the pointer dangling */
static void *(*evaluator_of)(void *interpreter);
static bool (*is_interpreters_thread)(void);
static void (*operator_delete)(void *memory);

/* C++ builds such a result in place, at an address that the caller passes. C does that too for a
 * struct of this size, but may then copy it, so the list is followed by its count. */
static struct list (*backtrace_of)(void *evaluator);

static void release(struct string *string)
{
	if (string->text != string->short_text)
		operator_delete(string->text);
}

static bool is_users(const char *file)
{
	return !strstr(file, "/share/octave/") && !strstr(file, "/octave/api-v");
}

/* Octave names a script by its path, and a subfunction as parent>child. */
static const char *function_of(const struct node *frame)
{
	const char *name = frame->function.text;
	if (strchr(name, '/'))
		return "<top level>";
	if (strstr(name, "<anonymous>"))
		return "<anonymous>";
	const char *separator = strrchr(name, '>');
	return separator ? separator + 1 : name;
}

static struct source *line_of(const struct node *frame)
{
	return source_keep(SOURCE_OCTAVE, frame->file.text, function_of(frame),
			   frame->line > 0 ? (uint32_t)frame->line : 0);
}

/* The interpreter has one thread, which may be changing its stack while any other makes a call. */
static struct source *find_line(void *unused)
{
	(void)unused;
	if (__atomic_load_n(&is_destroyed, __ATOMIC_RELAXED) || !*interpreter ||
	    !is_interpreters_thread())
		return NULL;
	int saved_errno = errno;
	struct list frames = backtrace_of(evaluator_of(*interpreter));
	const struct node *chosen = frames.count > 0 ? frames.first : NULL;
	struct node *frame = frames.first;
	for (size_t i = 0; i < frames.count; i++, frame = frame->next) {
		/* An anonymous function has no file. */
		if (frame->file.length > 0 && is_users(frame->file.text)) {
			chosen = frame;
			break;
		}
	}
	struct source *source = chosen ? line_of(chosen) : NULL;
	for (size_t i = 0; i < frames.count; i++) {
		frame = frames.first;
		frames.first = frame->next;
		release(&frame->file);
		release(&frame->function);
		operator_delete(frame);
	}
	errno = saved_errno;
	return source;
}

#define BACKTRACE_SYMBOL "_ZNK6octave14tree_evaluator14backtrace_infoB5cxx11Ev"

/* Where Octave's library binds its own calls, only the application's destructor is seen. */
static bool is_destructor(const char *symbol)
{
	return has_prefix(symbol, "_ZN6octave11interpreterD") ||
	       has_prefix(symbol, "_ZN6octave11applicationD");
}

static void note_destruction(void)
{
	__atomic_store_n(&is_destroyed, true, __ATOMIC_RELAXED);
}

static void object_loaded(const struct elf_object *object)
{
	if (elf_symbol_address(object, BACKTRACE_SYMBOL) &&
	    !entry_hooks_add(object, is_destructor, note_destruction))
		note_destruction();
}

static bool prepare(void)
{
	is_destroyed = false;
	backtrace_of = pointer_at(interpreter_symbol(BACKTRACE_SYMBOL));
	interpreter = pointer_at(interpreter_symbol("_ZN6octave11interpreter10s_instanceE"));
	if (!interpreter)
		interpreter =
			pointer_at(interpreter_symbol("_ZN6octave11interpreter10m_instanceE"));
	evaluator_of = pointer_at(interpreter_symbol("_ZN6octave11interpreter13get_evaluatorEv"));
	operator_delete = pointer_at(interpreter_symbol("_ZdlPv"));
	is_interpreters_thread = pointer_at(interpreter_symbol("_ZN6octave6thread9is_threadEv"));
	return interpreter && evaluator_of && is_interpreters_thread && operator_delete;
}

const struct interpreter octave_interpreter = {BACKTRACE_SYMBOL, prepare,
					       object_loaded,	 find_line,
					       .state_size = 1,	 .runs_its_code = true};
