#include "attach/target.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/base/prefix.h"
#include "sampling/elf_file.h"
#include "sampling/process_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/seccomp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define INSTEAD "start it with `diag-analyze run` instead"

bool refuse(const struct target *target, const char *format, ...)
{
	char reason[2 * PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(reason, sizeof reason, format, arguments);
	va_end(arguments);
	print_message("cannot attach to %s (%d): %s", target->name, (int)target->pid, reason);
	return false;
}

/* What follows `start` on a line of the file, or "". It lasts until the next call. */
static const char *field_of(const char *path, const char *start)
{
	static char line[1024];

	FILE *file = fopen(path, "re");
	bool is_found = false;
	while (file && !is_found && fgets(line, sizeof line, file))
		is_found = has_prefix(line, start);
	if (file)
		fclose(file);
	line[strcspn(line, "\n")] = '\0';
	return is_found ? line + strlen(start) : "";
}

static const char *status_text(pid_t pid, const char *start)
{
	char path[64];
	snprintf(path, sizeof path, "/proc/%d/status", (int)pid);
	return field_of(path, start);
}

static long status_number(pid_t pid, const char *start)
{
	return strtol(status_text(pid, start), NULL, 10);
}

void explain_refusal(const struct target *target, int error)
{
	pid_t tracer = (pid_t)status_number(target->pid, "TracerPid:");
	long owner = status_number(target->pid, "Uid:");
	long scope = strtol(field_of("/proc/sys/kernel/yama/ptrace_scope", ""), NULL, 10);
	struct stat memory;
	if (tracer)
		refuse(target,
		       "%s (%d) is already tracing it, and a process can have only one debugger",
		       status_text(tracer, "Name:\t"), (int)tracer);
	else if (owner != (long)getuid())
		refuse(target, "it belongs to another user (uid %ld); attach as that user", owner);
	else if (fstatat(target->folder, "mem", &memory, 0) == 0 && memory.st_uid != getuid())
		refuse(target,
		       "it is set-user-ID, or has turned debugging off with PR_SET_DUMPABLE");
	else if (scope == 1)
		refuse(target,
		       "kernel.yama.ptrace_scope is 1, which lets a program trace only its own "
		       "children. "
		       "Ask for `sudo sysctl kernel.yama.ptrace_scope=0`, have the program call "
		       "prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY), or " INSTEAD);
	else if (scope > 1)
		refuse(target,
		       "kernel.yama.ptrace_scope is %ld, which forbids ptrace to %s; " INSTEAD,
		       scope, scope == 2 ? "all but root" : "everyone");
	else if (status_number(getpid(), "Seccomp:") != SECCOMP_MODE_DISABLED)
		refuse(target, "ptrace is refused, probably by this container's seccomp filter. "
			       "Start the container with --cap-add=SYS_PTRACE, or " INSTEAD);
	else
		refuse(target,
		       "ptrace is refused (%s). It may have another group or more capabilities "
		       "than "
		       "you, or SELinux or AppArmor may forbid it; " INSTEAD,
		       strerror(error));
}

/* The path of the program's dynamic loader, or NULL. */
static const char *loader_of(const struct elf_file *file)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		Elf_Data *data =
			segment.p_type != PT_INTERP
				? NULL
				: elf_getdata_rawchunk(file->elf, (int64_t)segment.p_offset,
						       segment.p_filesz, ELF_T_BYTE);
		if (data && memchr(data->d_buf, '\0', data->d_size))
			return data->d_buf;
	}
	return NULL;
}

static const char *problem_with(const struct elf_file *program)
{
	GElf_Ehdr header;
	if (!gelf_getehdr(program->elf, &header) || header.e_machine != EM_X86_64 ||
	    header.e_ident[EI_CLASS] != ELFCLASS64)
		return "it is not an x86-64 program";
	const char *loader = loader_of(program);
	if (loader)
		return strstr(loader, "ld-musl") ? "it uses musl, and diagtrace needs glibc" : NULL;
	/* The loader can itself be run, with the program as its argument. */
	return elf_file_symbol(program, "_rtld_global")
		       ? NULL
		       : "it is linked statically, so it cannot load a library";
}

static bool check_program(const struct target *target)
{
	char path[64];
	snprintf(path, sizeof path, "/proc/%d/exe", (int)target->pid);
	struct elf_file program;
	if (!elf_file_open(&program, path)) {
		if (errno == ENOENT)
			return refuse(target,
				      "it is a kernel thread, or its main thread has ended");
		explain_refusal(target, errno);
		return false;
	}
	const char *problem = problem_with(&program);
	elf_file_close(&program);
	return !problem || refuse(target, "%s", problem);
}

/* A container's filter binds us too, and so is known to allow what loading a library takes. */
static bool has_filter_of_its_own(pid_t pid)
{
	long mode = status_number(pid, "Seccomp:");
	return mode != SECCOMP_MODE_DISABLED &&
	       (mode != status_number(getpid(), "Seccomp:") ||
		status_number(pid, "Seccomp_filters:") >
			status_number(getpid(), "Seccomp_filters:"));
}

static bool check_state(const struct target *target)
{
	pid_t pid = target->pid;
	if (status_number(pid, "Tgid:") != pid)
		return refuse(target, "that is a thread of process %ld",
			      status_number(pid, "Tgid:"));
	if (!process_is_alive(pid))
		return refuse(target, "it has ended");
	if (flock(target->folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
		return refuse(target, "another `diag-analyze attach` is recording it");
	if (*status_text(pid, "State:\t") == 'T')
		return refuse(target, "it is stopped; resume it first, with fg or `kill -CONT %d`",
			      (int)pid);
	if (has_filter_of_its_own(pid))
		return refuse(target,
			      "it has a seccomp filter, which might kill it for loading a library. "
			      "If it is in a container, attach from inside that");
	if (strstr(status_text(pid, "x86_Thread_features:"), "shstk"))
		return refuse(target, "it uses a shadow stack; " INSTEAD);
	return true;
}

bool target_open(struct target *target, pid_t pid)
{
	char path[64];
	snprintf(path, sizeof path, "/proc/%d", (int)pid);
	*target = (struct target){.pid = pid,
				  .folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
	if (target->folder < 0) {
		print_message("there is no process %d on this machine", (int)pid);
		return false;
	}
	snprintf(target->name, sizeof target->name, "%s", status_text(pid, "Name:\t"));
	const char *innermost = strrchr(status_text(pid, "NSpid:"), '\t');
	target->own_pid = innermost ? (pid_t)strtol(innermost, NULL, 10) : pid;
	return check_state(target) && check_program(target);
}

void target_close(struct target *target)
{
	if (target->folder >= 0)
		close(target->folder);
}

bool target_is_alive(const struct target *target)
{
	return faccessat(target->folder, "stat", F_OK, 0) == 0 && process_is_alive(target->pid);
}

bool target_sees(const struct target *target, const char *path)
{
	char *from_its_root = format_text("root%s", path);
	struct stat ours;
	struct stat its;
	bool is_same = stat(path, &ours) == 0 &&
		       fstatat(target->folder, from_its_root, &its, 0) == 0 &&
		       ours.st_dev == its.st_dev && ours.st_ino == its.st_ino;
	free(from_its_root);
	return is_same;
}
