#include "cli/empty_run.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/format/blind_spot.h"
#include "input/inputs.h"
#include "input/trace/spool.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *reasons_path;
static int reasons_file = -1;

char *temporary_name(void)
{
	return format_text("%s/diagtrace-XXXXXX", temporary_folder());
}

void empty_run_prepare(void)
{
	reasons_path = temporary_name();
	reasons_file = mkostemp(reasons_path, O_CLOEXEC);
	if (reasons_file >= 0)
		setenv(UNTRACED_VARIABLE, reasons_path, 1);
}

void empty_run_clean_up(void)
{
	if (reasons_file >= 0) {
		unlink(reasons_path);
		close(reasons_file);
	}
	free(reasons_path);
}

/* Searches PATH as execvp does. The caller frees the path. */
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

static bool is_static_executable(const char *path)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return false;
	Elf64_Ehdr header;
	bool is_static = pread(file, &header, sizeof header, 0) == sizeof header &&
			 memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
			 header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_entry != 0;
	for (size_t i = 0; is_static && i < header.e_phnum; i++) {
		Elf64_Phdr segment;
		is_static = pread(file, &segment, sizeof segment,
				  (off_t)(header.e_phoff + i * sizeof segment)) == sizeof segment &&
			    segment.p_type != PT_INTERP;
	}
	close(file);
	return is_static;
}

static bool is_setuid_or_setgid(const char *path)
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
	struct stat status;
	bool is_program =
		stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
	if (is_program && is_static_executable(path))
		cause = "it is linked statically, so no library can be preloaded; link it "
			"dynamically";
	else if (is_program && is_setuid_or_setgid(path))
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
		return "ran with DIAGTRACE_START=paused, and made no call while recording was on";
	if (is_set("DIAGTRACE_INCLUDE") || is_set("DIAGTRACE_EXCLUDE"))
		return "loaded a numerical library, but never called it or had every call "
		       "filtered out by DIAGTRACE_INCLUDE or DIAGTRACE_EXCLUDE";
	return "loaded a numerical library but never called it";
}

/* The letters in the reasons file: which reasons at least one process gave for having no trace. */
struct reasons {
	bool said[UCHAR_MAX + 1];
};

static struct reasons read_reasons(void)
{
	struct reasons reasons = {0};
	unsigned char letters[512];
	for (ssize_t count;
	     reasons_file >= 0 && (count = read(reasons_file, letters, sizeof letters)) > 0;)
		for (ssize_t i = 0; i < count; i++)
			reasons.said[letters[i]] = true;
	return reasons;
}

static const char *obstacle(const struct reasons *reasons)
{
	if (reasons->said[UNTRACED_STOPPED])
		return "it made calls, but the trace could not be written; see DIAGTRACE_OUTPUT";
	if (reasons->said[UNTRACED_STATIC])
		return "its BLAS is linked statically; use --patch, which needs x86-64 and a file "
		       "that is not stripped";
	if (reasons->said[UNTRACED_UNHOOKED])
		return "its numerical library was loaded with dlmopen or built with -nostartfiles, "
		       "and could not be hooked";
	return NULL;
}

/* A process that is killed has no chance to write its reason. */
static void explain_lone_process(const char *program, const struct reasons *reasons, int status)
{
	const char *cause = cause_in_file(program);
	cause = cause ? cause : obstacle(reasons);
	if (cause) {
		print_message("%s wrote no trace: %s", program, cause);
	} else if (!WIFSIGNALED(status) && reasons->said[UNTRACED_LOADED]) {
		print_message("%s wrote no trace: it %s", program, cause_when_loaded());
	} else if (!WIFSIGNALED(status) && reasons->said[UNTRACED_NO_LIBRARY]) {
		print_message(
			"%s wrote no trace: it loaded no BLAS, LAPACK or GPU library; one that is "
			"linked statically into a stripped program may not show",
			program);
	} else {
		print_message("%s wrote no trace", program);
		explain_missing_trace();
	}
}

/* The launcher itself always reports that it loaded no numerical library, which says nothing about
 * the program that it started. The file also does not say which process gave which reason. */
static void explain_job(char *const *argv, const struct reasons *reasons, int status)
{
	print_message("no process of this run wrote a trace");
	if (obstacle(reasons)) {
		print_message("for at least one of them, %s", obstacle(reasons));
		return;
	}
	for (char *const *word = argv + 1; *word; word++) {
		if (cause_in_file(*word)) {
			print_message("%s cannot be traced: %s", *word, cause_in_file(*word));
			return;
		}
	}
	if (status != 0)
		print_message("%s failed, and its processes may have ended before their first call",
			      argv[0]);
	else if (reasons->said[UNTRACED_LOADED])
		print_message("at least one of them %s", cause_when_loaded());
	else
		print_message(
			"none was seen to load a BLAS, LAPACK or GPU library; one that is built "
			"into the program may not show, and processes on other hosts need "
			"LD_PRELOAD "
			"passed to them, as diagtrace-parallel(7) shows");
}

bool has_reaped_children(pid_t process)
{
	char *path = format_text("/proc/%d/stat", (int)process);
	FILE *file = fopen(path, "re");
	free(path);
	if (!file)
		return false;
	char line[512] = "";
	const char *field = fread(line, 1, sizeof line - 1, file) ? strrchr(line, ')') : NULL;
	fclose(file);
	/* Field 11 (cminflt) counts the page faults of reaped children, and no process runs without
	 * some. */
	for (int number = 2; field && number < 11; number++)
		field = strchr(field + 1, ' ');
	return field && strtoull(field, NULL, 10) > 0;
}

void empty_run_explain(char *const *argv, int wait_status, bool had_children)
{
	struct reasons reasons = read_reasons();
	if (had_children)
		explain_job(argv, &reasons, wait_status);
	else
		explain_lone_process(argv[0], &reasons, wait_status);
}
