#include "features/operands/snapshot_file.h"

#include "features/operands/library_threads.h"
#include "features/operands/snapshot_members.h"
#include "runtime/critical.h"
#include "runtime/message.h"
#include "runtime/storage.h"
#include "writer/size_limit.h"
#include "writer/texts.h"
#include "writer/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* For all the files of a process together. */
#define MOST_SAVED_FILES 32
#define MOST_SAVED_MIB 512

#define MOST_NAME_TRIES 1000

static struct {
	uint32_t files;
	size_t bytes;
	bool has_failed;
	bool has_told_of_shortage;
	unsigned warned; /* a bit for each state */
} totals;

void snapshot_files_after_fork(void)
{
	memset(&totals, 0, sizeof totals);
}

static size_t room_left(void)
{
	return ((size_t)MOST_SAVED_MIB << 20) - __atomic_load_n(&totals.bytes, __ATOMIC_RELAXED);
}

bool snapshot_files_have_room(double size)
{
	return __atomic_load_n(&totals.files, __ATOMIC_RELAXED) < MOST_SAVED_FILES &&
	       size <= (double)room_left();
}

bool snapshot_files_have_failed(void)
{
	return __atomic_load_n(&totals.has_failed, __ATOMIC_RELAXED);
}

/* An earlier run's file is never replaced: its trace may still name it. */
static int create_beside_trace(char path[PATH_MAX], const struct snapshot *snapshot)
{
	const char *trace = trace_file_path();
	int stem = (int)strlen(trace);
	stem -= stem > 4 && strcmp(trace + stem - 4, ".bin") == 0 ? 4 : 0;
	for (unsigned attempt = 0; attempt < MOST_NAME_TRIES; attempt++) {
		int length = snprintf(path, PATH_MAX, "%.*s.%s.%" PRIu64 "%s%.0u.npz", stem, trace,
				      catalog_text(snapshot->spec->function->name),
				      snapshot->number, attempt ? "-" : "", attempt);
		errno = ENAMETOOLONG;
		int descriptor =
			length < PATH_MAX ? storage_open(path, O_WRONLY | O_CREAT | O_EXCL) : -1;
		if (descriptor >= 0 || errno != EEXIST)
			return descriptor;
	}
	return -1;
}

static void write_file(struct snapshot *snapshot)
{
	static char path[PATH_MAX];

	snapshot->threads = library_threads(snapshot->spec);
	int descriptor = create_beside_trace(path, snapshot);
	bool written = descriptor >= 0 &&
		       disk_can_spare(descriptor, totals.bytes, snapshot->size) &&
		       snapshot_write_members(descriptor, snapshot);
	int cause = errno;
	/* NFS reports a failed write only now. */
	if (descriptor >= 0 && close(descriptor) != 0 && written) {
		written = false;
		cause = errno;
	}
	if (!written) {
		if (descriptor >= 0)
			unlink(path);
		if (!is_shortage(cause))
			message(MESSAGE_WARNING, "cannot write %s: %s; no more operands are saved",
				path, error_text(cause));
		else if (!totals.has_told_of_shortage)
			message(MESSAGE_WARNING,
				"cannot write %s: %s; no operands are saved until that passes",
				path, error_text(cause));
		totals.has_told_of_shortage |= is_shortage(cause);
		__atomic_store_n(&totals.has_failed, !is_shortage(cause), __ATOMIC_RELAXED);
		return;
	}
	__atomic_add_fetch(&totals.files, 1, __ATOMIC_RELAXED);
	__atomic_add_fetch(&totals.bytes, snapshot->size, __ATOMIC_RELAXED);
	message(MESSAGE_INFO, "wrote %s", path);
	const char *slash = strrchr(path, '/');
	snapshot->file_text = text_id(text_keep(slash ? slash + 1 : path, PATH_MAX));
}

#define AS_TEXT(number) #number
#define NUMBER_TEXT(macro) AS_TEXT(macro)

static void warn_once(const struct snapshot *snapshot, enum snapshot_state state)
{
	static const char *const causes[] = {
		[SNAPSHOT_PAST_CAP] = "a process saves at most " NUMBER_TEXT(
			MOST_SAVED_FILES) " calls and " NUMBER_TEXT(MOST_SAVED_MIB) " MiB",
		[SNAPSHOT_UNSIZED] = "the size of one of its arrays is not known",
		[SNAPSHOT_NO_RESOURCES] = "they could not be copied",
	};
	if (totals.warned >> state & 1)
		return;
	totals.warned |= 1U << state;
	message(MESSAGE_WARNING, "the operands of %s@%" PRIu64 " are not saved: %s",
		catalog_text(snapshot->spec->function->name), snapshot->number, causes[state]);
}

static void write_or_warn(void *context)
{
	struct snapshot *snapshot = context;
	enum snapshot_state state = snapshot->state;
	if (state == SNAPSHOT_TAKEN && !snapshot_files_have_room((double)snapshot->size))
		state = SNAPSHOT_PAST_CAP;
	if (!totals.has_failed && !trace_file_has_stopped()) {
		if (state == SNAPSHOT_TAKEN)
			write_file(snapshot);
		else
			warn_once(snapshot, state);
	}
}

void snapshot_write(struct snapshot *snapshot)
{
	critical_run(write_or_warn, snapshot);
}
