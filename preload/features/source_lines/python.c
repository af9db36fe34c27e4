/* CPython. Only a thread itself changes its frames, so they can be read without the GIL. */
#include "common/python/users_frame.h"
#include "features/source_lines/interpreter.h"

#define CACHE_SET_BITS 10
#define CACHE_WAYS 2 /* with one, two frames of the same stack can keep evicting each other */
#define MOST_REMEMBERED_FRAMES 32
#define FREE_COUNTER_BITS 12
#define HASH_FACTOR 0x9e3779b97f4a7c15

struct cached_frame {
	uintptr_t code;
	uintptr_t instruction;
	struct source *source;
	uint32_t code_version;
	enum python_role role;
};

struct remembered_frame {
	uintptr_t code;
	uintptr_t instruction;
	const uint32_t *version_at;
	uint32_t code_version;
};

struct state {
	/* The last walk, if it stopped at one of these frames. A loop in a library makes all its
	 * calls from one stack. */
	unsigned last_depth;
	bool last_ran_out; /* of frames, as under `python -c` */
	struct source *last_choice;
	struct remembered_frame last_frames[MOST_REMEMBERED_FRAMES];

	unsigned library_frames;
	struct cached_frame cache[1U << CACHE_SET_BITS][CACHE_WAYS];
	struct python_position position; /* too large for the program's stack */
};

static struct python python;
static const char *(*this_thread_state)(void);
static const char **finalizing_thread;

/* A new code object often gets the address of one that was just freed, and must not get its cached
 * lines. From 3.12 each has a version number. Before that, we count the frees by address. */
static uint32_t frees[1U << FREE_COUNTER_BITS];
static void (*free_code)(void *code);

static inline uint32_t *frees_at(uintptr_t code)
{
	return &frees[code * HASH_FACTOR >> (64 - FREE_COUNTER_BITS)];
}

/* The caller holds the GIL, so no other thread is counting. */
static void count_and_free_code(void *code)
{
	uint32_t *count = frees_at((uintptr_t)code);
	__atomic_store_n(count, *count + 1, __ATOMIC_RELAXED);
	free_code(code);
}

static inline const uint32_t *version_at(uintptr_t code)
{
	return python.layout.code_version ? pointer_at(code + python.layout.code_version)
					  : frees_at(code);
}

/* At shutdown one thread frees the states of all the others, while a daemon thread may still be
 * making calls. It sets a flag first. So each pointer that is read from the interpreter is followed
 * only if this is still true afterwards. */
static inline bool is_intact(const char *thread_state)
{
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	const char *finalizing = __atomic_load_n(finalizing_thread, __ATOMIC_ACQUIRE);
	return __builtin_expect(!finalizing, true) || finalizing == thread_state;
}

static bool read_while_intact(const struct python *reader, void *to, uintptr_t from, size_t size)
{
	memcpy(to, pointer_at(from), size);
	return !reader->context || is_intact(reader->context);
}

static __attribute__((noinline)) void fill(struct cached_frame *set,
					   struct python_position *position,
					   const char *thread_state, const char *bytes,
					   uint32_t version)
{
	struct python_frame frame = python_frame_at(&python.layout, bytes);
	if (!is_intact(thread_state))
		return;
	struct python reader = python;
	reader.context = (void *)thread_state;
	bool replaces_first = set[0].code == frame.code && set[0].instruction == frame.instruction;
	if (!replaces_first)
		set[1] = set[0];
	set[0] = (struct cached_frame){.role = PYTHON_SKIPPED};
	if (python_describe(&reader, &frame, position)) {
		set[0].source = source_keep(SOURCE_PYTHON, position->file, position->function,
					    position->line);
		set[0].role = python_role_of(position);
	}
	/* Version 0 means that the interpreter has run out of numbers. The key is stored last, in
	 * case a signal handler jumps out of this function. */
	set[0].instruction = frame.instruction;
	set[0].code_version = version;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	set[0].code = version || !python.layout.code_version ? frame.code : 0;
}

static inline bool holds(const struct cached_frame *way, const struct python_frame *frame,
			 uint32_t version)
{
	return ((way->code ^ frame->code) | (way->instruction ^ frame->instruction) |
		(way->code_version ^ version)) == 0;
}

/* Gives NULL if the interpreter has begun to shut down. */
static inline const struct cached_frame *look_up(struct state *state, const char *thread_state,
						 const char *bytes, struct python_frame frame)
{
	uint32_t version = __atomic_load_n(version_at(frame.code), __ATOMIC_RELAXED);
	struct cached_frame *set =
		state->cache[(frame.code * 31 + frame.instruction) * HASH_FACTOR >>
			     (64 - CACHE_SET_BITS)];
	for (const struct cached_frame *way = set; way < set + CACHE_WAYS; way++)
		if (__builtin_expect(holds(way, &frame, version), true))
			return way;
	fill(set, &state->position, thread_state, bytes, version);
	return is_intact(thread_state) ? set : NULL;
}

static __attribute__((noinline)) struct source *
walk_frames(struct state *state, const char *thread_state, uintptr_t next)
{
	state->last_depth = 0;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	struct python_walk walk = {0};
	bool is_repeatable = true;
	unsigned depth = 0;
	for (; next && depth < PYTHON_MOST_FRAMES; depth++) {
		const char *bytes = pointer_at(next);
		struct python_frame frame = python_frame_at(&python.layout, bytes);
		if (!is_intact(thread_state))
			return NULL;
		struct remembered_frame *kept = &state->last_frames[depth % MOST_REMEMBERED_FRAMES];
		kept->code = frame.code;
		if (!frame.code) {
			next = frame.previous;
			continue;
		}
		const struct cached_frame *known = look_up(state, thread_state, bytes, frame);
		/* If no more lines can be kept, another frame's would be wrong. */
		if (!known || (known->role >= PYTHON_USER && !known->source))
			return NULL;
		*kept = (struct remembered_frame){frame.code, frame.instruction,
						  version_at(frame.code), known->code_version};
		is_repeatable &= known->code == frame.code;
		if (python_walk_add(&walk, known->role, known->source))
			break;
		next = frame.previous;
	}
	/* A walk that ends in a string has passed the frame that it chooses. */
	state->library_frames =
		python_walk_found_user(&walk) && python_walk_choice(&walk) == walk.innermost
			? 0
			: depth;
	if (!is_intact(thread_state))
		return NULL;
	state->last_choice = python_walk_choice(&walk);
	state->last_ran_out = !next;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (is_repeatable && depth < MOST_REMEMBERED_FRAMES)
		state->last_depth = next ? depth + 1 : depth;
	return state->last_choice;
}

static inline bool repeats_last_walk(const struct state *state, const char *thread_state,
				     uintptr_t next)
{
	const struct remembered_frame *kept = state->last_frames;
	for (unsigned left = state->last_depth; left > 0 && next; kept++) {
		struct python_frame frame = python_frame_at(&python.layout, pointer_at(next));
		if (frame.code != kept->code || !is_intact(thread_state))
			return false;
		if (frame.code &&
		    (frame.instruction != kept->instruction ||
		     __atomic_load_n(kept->version_at, __ATOMIC_RELAXED) != kept->code_version))
			return false;
		if (--left == 0)
			return !state->last_ran_out || !frame.previous;
		next = frame.previous;
	}
	return false;
}

static struct source *find_line(void *context)
{
	const struct python_layout *layout = &python.layout;
	struct state *state = context;
	const char *thread_state = this_thread_state();
	if (!thread_state || !is_intact(thread_state))
		return NULL;
	uintptr_t top = python_word_at(thread_state, layout->current_frame);
	if (python_has_cframes(layout) && top && is_intact(thread_state))
		top = python_word_at(pointer_at(top), layout->frame_in_cframe);
	if (!is_intact(thread_state))
		return NULL;
	if (repeats_last_walk(state, thread_state, top))
		return state->last_choice;
	return is_intact(thread_state) ? walk_frames(state, thread_state, top) : NULL;
}

static unsigned library_frames(const void *state)
{
	return ((const struct state *)state)->library_frames;
}

static uintptr_t find_symbol(const void *unused, const char *name)
{
	(void)unused;
	return interpreter_symbol(name);
}

static bool prepare(void)
{
	python = (struct python){.read = read_while_intact};
	if (!python_recognise(&python, find_symbol, NULL))
		return false;
	finalizing_thread = pointer_at(python.runtime + python.layout.finalizing);
	this_thread_state = pointer_at(interpreter_symbol("PyGILState_GetThisThreadState"));
	if (this_thread_state && !python.layout.code_version) {
		void (**dealloc)(void *) = pointer_at(python.code_type + python.layout.object_size +
						      PYTHON_TYPE_DEALLOC);
		free_code = *dealloc == count_and_free_code ? free_code : *dealloc;
		__atomic_store_n(dealloc, count_and_free_code, __ATOMIC_RELEASE);
	}
	return this_thread_state != NULL;
}

const struct interpreter python_interpreter = {
	"PyGILState_GetThisThreadState", prepare, .find_line = find_line,
	.state_size = sizeof(struct state), .library_frames = library_frames};
