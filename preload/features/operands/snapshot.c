#include "features/operands/snapshot.h"

#include "features/operands/library_threads.h"
#include "features/operands/operand_spec.h"
#include "features/operands/snapshot_members.h"
#include "record/load_args.h"
#include "runtime/critical.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/safe_read.h"
#include "runtime/storage.h"
#include "writer/size_limit.h"
#include "writer/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define KEPT_CAPACITY ((size_t)1 << 20)
#define MOST_NAME_TRIES 1000

static struct {
	uint32_t files;
	size_t bytes;
	bool has_failed;
	bool has_told_of_shortage;
	unsigned warned; /* a bit for each state */
} totals;

void snapshots_after_fork(void)
{
	memset(&totals, 0, sizeof totals);
}

void snapshot_start(struct snapshot *snapshot, const struct arg_spec *spec, const uint64_t *inputs)
{
	snapshot->spec = spec;
	memcpy(snapshot->inputs, inputs, spec->input_words * sizeof *inputs);
	for (unsigned i = 0; i < spec->function->arg_count; i++)
		snapshot->numbers[i] = NAN;
	for (unsigned i = 0; i < operands_of(spec)->input_count; i++) {
		const struct catalog_field *field = &operands_of(spec)->fields[i];
		double *number = &snapshot->numbers[field->arg - catalog_args_of(spec->function)];
		uint64_t word = inputs[field->word];
		if (!snapshot_knows(snapshot, field))
			continue;
		if (field->type == FIELD_SIGNED || field->type == FIELD_ENUM)
			*number = (double)signed_from_word(word);
		else if (field->type == FIELD_LETTER || field->type == FIELD_UNSIGNED)
			*number = (double)word;
		else if (field->type == FIELD_F32 || field->type == FIELD_F64)
			*number = field->type == FIELD_F32 ? f32_from_word(word)
							   : f64_from_word(word);
	}
}

static size_t room_left(void)
{
	return ((size_t)MOST_SAVED_MIB << 20) - __atomic_load_n(&totals.bytes, __ATOMIC_RELAXED);
}

static bool has_room(double size)
{
	return __atomic_load_n(&totals.files, __ATOMIC_RELAXED) < MOST_SAVED_FILES &&
	       size <= (double)room_left();
}

static enum snapshot_state measure(struct snapshot *snapshot)
{
	const struct catalog_function *function = snapshot->spec->function;
	double size = 0;
	for (unsigned i = 0; i < function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(function)[i];
		if (!is_input_array(arg))
			continue;
		double extent = catalog_evaluate(arg->extent, snapshot->numbers);
		if (isnan(extent) || !element_type(snapshot->spec, arg).kind)
			return SNAPSHOT_UNSIZED;
		extent = extent > 0 ? extent : 0;
		size += extent * element_type(snapshot->spec, arg).size;
		if (!has_room(size))
			return SNAPSHOT_PAST_CAP;
		snapshot->counts[i] = (uint64_t)extent;
	}
	snapshot->size = (size_t)size;
	return SNAPSHOT_TAKEN;
}

/* A signal handler may jump away at any point, so the capacity goes first and comes last. */
static void release_bytes(struct snapshot *snapshot)
{
	size_t capacity = __atomic_exchange_n(&snapshot->capacity, 0, __ATOMIC_SEQ_CST);
	if (capacity)
		munmap(snapshot->bytes, capacity);
}

static bool make_room(struct snapshot *snapshot)
{
	if (snapshot->size < snapshot->capacity)
		return true;
	release_bytes(snapshot);
	size_t capacity = snapshot->size < KEPT_CAPACITY ? KEPT_CAPACITY : snapshot->size;
	snapshot->bytes = memory_map(capacity);
	__atomic_store_n(&snapshot->capacity, snapshot->bytes ? capacity : 0, __ATOMIC_SEQ_CST);
	return snapshot->bytes != NULL;
}

static bool copy_arrays(struct snapshot *snapshot, const struct saved_call *saved)
{
	const struct arg_spec *spec = snapshot->spec;
	char *out = snapshot->bytes;
	for (unsigned i = 0; i < spec->function->arg_count; i++) {
		const struct catalog_arg *arg = &catalog_args_of(spec->function)[i];
		uintptr_t address = 0;
		if (arg->passing == CATALOG_ARRAY)
			address =
				READ_AS(uintptr_t, (const char *)saved + spec->arguments[i].offset);
		snapshot->alignments[i] = address % OPERAND_ALIGNMENT;
		size_t size = is_input_array(arg)
				      ? snapshot->counts[i] * element_type(spec, arg).size
				      : 0;
		if (size > 0 && !read_safely(out, address, size))
			return false;
		out += size;
	}
	return true;
}

void snapshot_take(struct snapshot *snapshot, const struct saved_call *saved)
{
	snapshot->state = measure(snapshot);
	if (snapshot->state == SNAPSHOT_TAKEN &&
	    (__atomic_load_n(&totals.has_failed, __ATOMIC_RELAXED) || !make_room(snapshot) ||
	     !copy_arrays(snapshot, saved)))
		snapshot->state = SNAPSHOT_NO_RESOURCES;
}

void snapshot_trim(struct snapshot *snapshot)
{
	if (snapshot->capacity > KEPT_CAPACITY)
		release_bytes(snapshot);
}

void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	snapshot_free(snapshot->inner);
	release_bytes(snapshot);
	munmap(snapshot, sizeof *snapshot);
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
	if (state == SNAPSHOT_TAKEN && !has_room((double)snapshot->size))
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
