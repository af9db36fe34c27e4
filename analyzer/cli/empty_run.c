#include "cli/empty_run.h"

#include "common/allocate.h"
#include "common/blind_spot.h"
#include "input/inputs.h"
#include "input/notice.h"
#include "input/trace_spool.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *mailbox_path;
static int mailbox = -1;

char *temporary_name(void)
{
	return format_text("%s/diagtrace-XXXXXX", temporary_folder());
}

void empty_run_prepare(void)
{
	mailbox_path = temporary_name();
	mailbox = mkostemp(mailbox_path, O_CLOEXEC);
	if (mailbox >= 0)
		setenv(UNTRACED_VARIABLE, mailbox_path, 1);
}

void empty_run_clean_up(void)
{
	if (mailbox >= 0) {
		unlink(mailbox_path);
		close(mailbox);
	}
	free(mailbox_path);
}

/* As execvp finds it. The caller frees the path. */
static char *find_program(const char *name)
{
	const char *folders = strchr(name, '/') ? NULL : getenv("PATH");
	while (folders) {
		int length = (int)strcspn(folders, ":");
		char *path = format_text("%.*s%s%s", length, folders, length ? "/" : "", name);
		if (access(path, X_OK) == 0)
			return path;
		free(path);
		folders = folders[length] ? folders + length + 1 : NULL;
	}
	return checked(strdup(name));
}

static bool lacks_loader(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return false;
	Elf64_Ehdr header;
	bool lacks = pread(file, &header, sizeof header, 0) == sizeof header &&
		     memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
		     header.e_ident[EI_CLASS] == ELFCLASS64;
	for (size_t i = 0; lacks && i < header.e_phnum; i++) {
		Elf64_Phdr segment;
		lacks = pread(file, &segment, sizeof segment,
			      (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
			segment.p_type != PT_INTERP;
	}
	close(file);
	return lacks;
}

static bool changes_identity(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 &&
	       (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
		((status.st_mode & S_ISGID) && status.st_gid != getgid()));
}

static const char *cause_in_file(const char *program)
{
	char *path = find_program(program);
	const char *cause = NULL;
	if (lacks_loader(path))
		cause = "it is linked statically, so no library can be preloaded; link it "
			"dynamically";
	else if (changes_identity(path))
		cause = "it is setuid or setgid, so the loader ignores LD_PRELOAD; trace a plain "
			"copy";
	free(path);
	return cause;
}

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);
	return value && *value;
}

static const char *cause_when_loaded(void)
{
	const char *start = getenv("DIAGTRACE_START");
	if (start && strcasecmp(start, "paused") == 0)
		return "DIAGTRACE_START=paused was set, and no call was made while recording was "
		       "on";
	if (is_set("DIAGTRACE_INCLUDE") || is_set("DIAGTRACE_EXCLUDE"))
		return "it loaded a numerical library, but DIAGTRACE_INCLUDE or DIAGTRACE_EXCLUDE "
		       "filtered out every call that it made";
	return "it loaded a numerical library but never called it";
}

static const char *cause_in_mailbox(int wait_status)
{
	bool said[UCHAR_MAX + 1] = {false};
	unsigned char letters[512];
	for (ssize_t count; (count = read(mailbox, letters, sizeof letters)) > 0;)
		for (ssize_t i = 0; i < count; i++)
			said[letters[i]] = true;
	if (said[UNTRACED_STOPPED])
		return "it made calls, but the trace could not be written; see DIAGTRACE_OUTPUT";
	if (said[UNTRACED_STATIC])
		return "its BLAS is linked statically, where calls cannot be seen; link it to a "
		       "shared one";
	if (said[UNTRACED_UNHOOKED])
		return "its numerical library was loaded with dlmopen or built with -nostartfiles, "
		       "and could not be hooked";
	/* A process that is killed leaves no word, and may be the one that mattered. */
	if (WIFSIGNALED(wait_status))
		return NULL;
	if (said[UNTRACED_LOADED])
		return cause_when_loaded();
	return said[UNTRACED_NO_LIBRARY]
		       ? "it loaded no BLAS, LAPACK or GPU library; one that is linked statically "
			 "into a stripped program would not show"
		       : NULL;
}

void empty_run_explain(const char *program, int wait_status)
{
	const char *cause = cause_in_file(program);
	if (!cause && mailbox >= 0)
		cause = cause_in_mailbox(wait_status);
	if (cause) {
		notice("%s wrote no trace: %s", program, cause);
	} else {
		notice("%s wrote no trace", program);
		explain_missing_trace();
	}
}
