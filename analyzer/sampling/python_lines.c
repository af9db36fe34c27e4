#include "sampling/python_lines.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/file_time.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "common/python/users_frame.h"
#include "sampling/elf_file.h"
#include "sampling/process_tree.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define MOST_THREADS 1024
#define MOST_LINES 65536
#define MOST_CACHED_CODE 65536
#define NEXT_THREAD_STATE 8 /* its offset, in every release */

struct mapped_file {
	struct elf_file file;
	uint64_t base;
};

static bool read_process(const struct python *python, void *to, uintptr_t from, size_t size)
{
	const struct python_process *process = python->context;
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	struct iovec remote = {(void *)from, size};
	return process_vm_readv(process->pid, &(struct iovec){to, size}, 1, &remote, 1, 0) ==
	       (ssize_t)size;
}

static uintptr_t find_symbol(const void *object, const char *name)
{
	const struct mapped_file *mapped = object;
	uint64_t value = elf_file_symbol(&mapped->file, name);
	return value ? mapped->base + value : 0;
}

static void try_file(struct python_process *process, const char *path, uint64_t start)
{
	struct mapped_file mapped;
	char *seen_from_process = format_text("/proc/%d/root%s", (int)process->pid, path);
	bool is_open = elf_file_open(&mapped.file, seen_from_process);
	free(seen_from_process);
	if (!is_open)
		return;
	uint64_t first;
	if (elf_file_address(&mapped.file, 0, &first) &&
	    elf_file_symbol(&mapped.file, "_PyRuntime")) {
		mapped.base = start - first;
		process->python = (struct python){.read = read_process, .context = process};
		errno = 0;
		process->state = python_recognise(&process->python, find_symbol, &mapped)
					 ? PYTHON_READABLE
				 : errno == EPERM || errno == ENOSYS ? PYTHON_FORBIDDEN
								     : PYTHON_UNKNOWN;
	}
	elf_file_close(&mapped.file);
}

/* The interpreter is in the program itself, or in its libpython. */
static void search(struct python_process *process, uint64_t program_inode)
{
	char *path = format_text("/proc/%d/maps", (int)process->pid);
	FILE *maps = fopen(path, "re");
	free(path);
	char *line = NULL;
	for (size_t size = 0;
	     maps && process->state != PYTHON_READABLE && getline(&line, &size, maps) > 0;) {
		uint64_t start;
		uint64_t offset;
		uint64_t inode;
		char *file = strchr(line, '/');
		// NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers.
		if (!file || sscanf(line, "%" SCNx64 "-%*x %*s %" SCNx64 " %*s %" SCNu64, &start,
				    &offset, &inode) != 3)
			continue;
		file[strcspn(file, "\n")] = '\0';
		if (offset == 0 &&
		    (inode == program_inode || has_prefix(basename(file), "libpython") ||
		     has_prefix(basename(file), "python")))
			try_file(process, file, start);
	}
	free(line);
	if (maps)
		fclose(maps);
}

static bool has_moved(const struct python_process *process)
{
	const struct python *python = &process->python;
	return process->state == PYTHON_READABLE &&
	       !python_read_word(python, python->code_type + python->layout.object_size -
						 sizeof(uintptr_t));
}

void python_process_check(struct python_process *process)
{
	struct stat program;
	char *path = format_text("/proc/%d/exe", (int)process->pid);
	bool exists = stat(path, &program) == 0;
	free(path);
	if (!exists)
		return;
	/* An exec of the same interpreter changes only its addresses. */
	uint64_t identity = hash_word(hash_word(0, program.st_dev), program.st_ino);
	if (identity != process->program_identity || has_moved(process)) {
		process->program_identity = identity;
		process->checks = 0;
		process->state = PYTHON_ABSENT;
		hash_table_free(&process->library_code, NULL);
		process->library_code = (struct hash_table){0};
	}
	/* libpython may be loaded at any time, so the searches go on, at doubling intervals. */
	process->checks++;
	if (process->state != PYTHON_READABLE && powerof2(process->checks))
		search(process, program.st_ino);
}

/* By the rule that the preload follows, so that both give one line the same file. */
static const struct source_file *file_named(struct python_process *process, const char *name,
					    uint64_t start_unix_ns)
{
	const struct source_file *known =
		hash_table_find(&process->files, text_key(name), NULL, NULL);
	if (known)
		return known;
	char *path = format_text("/proc/%d/%s%s", (int)process->pid, *name == '/' ? "root" : "cwd/",
				 name);
	struct stat status;
	bool exists = stat(path, &status) == 0 && S_ISREG(status.st_mode);
	char *absolute = exists && *name != '/' ? realpath(path, NULL) : NULL;
	struct source_file file = {intern_text(absolute ? absolute : name),
				   .language = SOURCE_PYTHON};
	if (exists && modified_ns_of(&status) <= start_unix_ns) {
		file.size = (uint64_t)status.st_size;
		file.modified_ns = modified_ns_of(&status);
	}
	free(absolute);
	free(path);
	known = intern(&file, sizeof file);
	hash_table_add(&process->files, text_key(name), (void *)known);
	return known;
}

/* Describing a frame takes several system calls, and most frames are a library's. */
static enum python_role role_of(struct python_process *process, const struct python_frame *frame,
				struct python_position *position)
{
	static const enum python_role cached[] = {PYTHON_LIBRARY, PYTHON_IMPORTER};

	const struct python *python = &process->python;
	uint64_t key = hash_word(hash_word(0, frame->code),
				 python_read_word(python, frame->code + python->layout.file));
	const enum python_role *known = hash_table_find(&process->library_code, key, NULL, NULL);
	if (known)
		return *known;
	if (!python_describe(python, frame, position))
		return PYTHON_SKIPPED;
	enum python_role role = python_role_of(position);
	for (size_t i = 0; i < COUNT(cached); i++)
		if (role == cached[i] && process->library_code.count < MOST_CACHED_CODE)
			hash_table_add_first(&process->library_code, key, &cached[i]);
	return role;
}

/* A loop that keeps compiling code puts each new object where the last one lay. The object then
 * looks alive both before and after its names were read from freed memory. */
static bool reads_the_same_again(const struct python *python, const struct python_frame *frame,
				 const struct python_position *position)
{
	static struct python_position again;

	return python_describe(python, frame, &again) && strcmp(again.file, position->file) == 0 &&
	       strcmp(again.function, position->function) == 0;
}

/* With `must_be_on_top`, it finds none unless the innermost frame is the user's. */
static bool find_position(struct python_process *process, uintptr_t next, bool must_be_on_top,
			  struct python_position *position, bool *is_on_top)
{
	static struct python_frame frames[PYTHON_MOST_FRAMES];

	const struct python *python = &process->python;
	struct python_walk walk = {0};
	struct python_frame *frame = frames;
	for (char bytes[128]; next && frame < frames + COUNT(frames); frame++) {
		if (!read_process(python, bytes, next, PYTHON_FRAME_SIZE(&python->layout)))
			return false;
		*frame = python_frame_at(&python->layout, bytes);
		next = frame->previous;
		enum python_role role =
			frame->code ? role_of(process, frame, position) : PYTHON_SKIPPED;
		if (must_be_on_top && !walk.innermost && role != PYTHON_SKIPPED &&
		    role < PYTHON_USER)
			return false;
		if (python_walk_add(&walk, role, frame))
			break;
	}
	/* If the walk stopped at the chosen frame, `position` already describes it. */
	const struct python_frame *chosen = python_walk_choice(&walk);
	*is_on_top = chosen == walk.innermost;
	return (process->needs_users_frame ? python_walk_found_user(&walk) || walk.callback
					   : python_walk_has_line(&walk)) &&
	       (chosen == frame || python_describe(python, chosen, position)) &&
	       reads_the_same_again(python, chosen, position);
}

/* glibc keeps a thread's id in the structure that its pthread_t points to. Ours shows where. */
static pid_t tid_of(const struct python *python, uintptr_t pthread)
{
	static size_t offset;

	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const pid_t *own = (const pid_t *)pthread_self();
	for (size_t i = 0; offset == 0 && i < 256; i++)
		offset = own[i] == (pid_t)syscall(SYS_gettid) ? i * sizeof *own : 0;
	pid_t tid = 0;
	return read_process(python, &tid, pthread + offset, sizeof tid) ? tid : 0;
}

/* A program's main thread counts even while it sleeps or waits, since that is wall time which its
 * owner wants explained. Any other does not while it waits in a library's Python code, or idle
 * pools would lead the list. */
static bool counts_anywhere(const struct python_process *process, uintptr_t pthread)
{
	pid_t tid = tid_of(&process->python, pthread);
	pid_t parent;
	if (tid == process->pid && !process->is_worker)
		return true;
	char state = thread_state(process->pid, tid, &parent);
	return state == 'R' || state == 'D';
}

static const struct source_line *line_at(struct python_process *process,
					 const struct python_position *position,
					 uint64_t start_unix_ns)
{
	struct source_line line = {file_named(process, position->file, start_unix_ns),
				   intern_text(position->function), position->line};
	return intern(&line, sizeof line);
}

static void add_sample(struct python_process *process, const struct python_position *position,
		       uintptr_t pthread, uintptr_t innermost, bool is_on_top, uint64_t ns,
		       uint64_t start_unix_ns)
{
	if (process->lines.count >= MOST_LINES)
		return;
	const struct source_line *source = line_at(process, position, start_unix_ns);
	struct line_samples *samples = hash_table_obtain(
		&process->lines, hash_word(0, (uintptr_t)source), sizeof *samples);
	samples->source = source;
	if (needs_operation_check(&samples->checks))
		check_operation(&samples->checks, &process->python, process->pid,
				tid_of(&process->python, pthread), innermost);
	ns = samples->last_sample == process->sample_count ? 0 : ns;
	samples->wall_ns += ns;
	samples->own_ns += is_on_top ? ns : 0;
	samples->last_sample = process->sample_count;
}

struct thread_walk {
	uintptr_t next;
	int count;
	uintptr_t frame; /* the innermost of the thread that was last read, or 0 */
	uintptr_t pthread;
};

static bool read_next_thread(const struct python *python, struct thread_walk *walk)
{
	const struct python_layout *layout = &python->layout;
	if (walk->count++ == 0) {
		uintptr_t interpreter =
			python_read_word(python, python->runtime + layout->interpreters);
		walk->next =
			interpreter ? python_read_word(python, interpreter + layout->threads) : 0;
	}
	char state[256];
	if (!walk->next || walk->count > MOST_THREADS ||
	    !read_process(python, state, walk->next, layout->thread_id + sizeof walk->next))
		return false;
	walk->next = python_word_at(state, NEXT_THREAD_STATE);
	walk->frame = python_word_at(state, layout->current_frame);
	if (walk->frame && python_has_cframes(layout))
		walk->frame = python_read_word(python, walk->frame + layout->frame_in_cframe);
	walk->pthread = python_word_at(state, layout->thread_id);
	return true;
}

void python_process_sample(struct python_process *process, uint64_t ns, uint64_t start_unix_ns)
{
	static struct python_position position;

	if (process->state != PYTHON_READABLE)
		return;
	process->sample_count++;
	for (struct thread_walk thread = {0}; read_next_thread(&process->python, &thread);) {
		bool is_on_top;
		if (thread.frame &&
		    find_position(process, thread.frame, !counts_anywhere(process, thread.pthread),
				  &position, &is_on_top))
			add_sample(process, &position, thread.pthread, thread.frame, is_on_top, ns,
				   start_unix_ns);
	}
}

const struct source_line *python_line_of_thread(struct python_process *process, pid_t tid)
{
	static struct python_position position;

	for (struct thread_walk thread = {0};
	     process->state == PYTHON_READABLE && read_next_thread(&process->python, &thread);) {
		bool is_on_top;
		if (thread.frame && tid_of(&process->python, thread.pthread) == tid &&
		    find_position(process, thread.frame, false, &position, &is_on_top))
			return line_at(process, &position, 0);
	}
	return NULL;
}

void python_process_free(struct python_process *process)
{
	hash_table_free(&process->library_code, NULL);
	hash_table_free(&process->files, NULL);
	hash_table_free(&process->lines, free);
}
