/* The ways in which a program redirects its standard error on purpose. */
#include "hook/libc/lists.h"
#include "runtime/run.h"
#include "runtime/standard_error.h"

#include <stdio.h>
#include <unistd.h>

enum {
	DUP2,
	DUP3,
	FREOPEN,
	FREOPEN64,
	END
};

typedef int dup2_function(int from, int to);
typedef int dup3_function(int from, int to, int flags);
typedef FILE *freopen_function(const char *path, const char *mode, FILE *stream);

static int noted(int descriptor)
{
	if (descriptor == STDERR_FILENO && !run_is_vfork_child())
		standard_error_note();
	return descriptor;
}

static int replacement_dup2(int from, int to)
{
	return noted(((dup2_function *)stream_hooks[DUP2].original)(from, to));
}

static int replacement_dup3(int from, int to, int flags)
{
	return noted(((dup3_function *)stream_hooks[DUP3].original)(from, to, flags));
}

static FILE *reopen(int which, const char *path, const char *mode, FILE *stream)
{
	FILE *result = ((freopen_function *)stream_hooks[which].original)(path, mode, stream);
	if (result && result == stderr)
		noted(fileno(result));
	return result;
}

static FILE *replacement_freopen(const char *path, const char *mode, FILE *stream)
{
	return reopen(FREOPEN, path, mode, stream);
}

static FILE *replacement_freopen64(const char *path, const char *mode, FILE *stream)
{
	return reopen(FREOPEN64, path, mode, stream);
}

struct libc_hook stream_hooks[END + 1] = {
	[DUP2] = {.name = "dup2", (void *)replacement_dup2},
	[DUP3] = {.name = "dup3", (void *)replacement_dup3},
	[FREOPEN] = {.name = "freopen", (void *)replacement_freopen},
	[FREOPEN64] = {.name = "freopen64", (void *)replacement_freopen64},
};
