/* rocSOLVER's bench lines, trace trees and nested profile. A tree's first line names the public
 * function. Its next line names the internal template that implements it, and has the arguments. A
 * profile names only templates and kernels. */
#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/prefix.h"
#include "input/log/amd/client_line.h"
#include "input/log/parse/named_call.h"
#include "input/log/parse/writers.h"

#include <stdlib.h>
#include <string.h>

#define FAMILY "rocsolver"
#define CLIENT "rocsolver-bench "
#define ENTER "------- ENTER "
#define EXIT "------- EXIT "
#define TREE_END " trace tree -------"
#define PROFILE "------- PROFILE -------"
#define CALLS ": Calls: "
#define VERSION "rocSOLVER Version: "
#define SHIFT_WIDTH 4

struct entry {
	const char *name; /* interned */
	uint32_t level;	  /* 1 for the outermost template */
	uint64_t calls;
	uint64_t total_ns;
	uint64_t nested_ns;
};

enum block_kind {
	NO_BLOCK,
	TREE,
	DOUBTFUL_TREE,
	PROFILE_BLOCK
};

/* A tree or a profile. It is held until it ends, because the lines of several ranks may be
 * interleaved. */
struct block {
	int32_t rank;
	enum block_kind kind;
	size_t margin; /* the width of whatever precedes each of its lines */
	uint64_t first_line;
	struct call_draft root;
	const char *root_name; /* interned; set if `root` has no catalog entry or command */
	struct entry *entries;
	size_t count;
	uint32_t lost_level; /* of a line that was not understood, while its callees follow */
};

/* The public function that has called a template in the trees so far, or NULL if several have. */
struct template_caller {
	const struct catalog_function *function;
};

struct state {
	struct writers blocks;
	size_t open_count;
	size_t held_lines;
	struct hash_table template_callers;
};

static uint64_t key_of(const struct call_draft *draft)
{
	const struct routine *routine = draft->function->routine;
	if (!routine->catalog)
		return twin_key_of_name(span_of(routine->name));
	uint64_t words = ~0ULL;
	FOR_EACH_FIELD(field, routine)
		if (field->role == FIELD_INPUT &&
		    (has_prefix(field->name, "stride") || strcmp(field->name, "incx") == 0))
			words &= ~((uint64_t)1 << field->word);
	return twin_key_of(known_form_of(&rocsolver_client, routine->catalog), draft, words);
}

static struct template_caller *caller_of(const struct state *state, const char *name)
{
	return hash_table_find(&state->template_callers, hash_word(0, (uintptr_t)name), NULL, NULL);
}

static void note_caller(struct state *state, const char *name,
			const struct catalog_function *function)
{
	struct template_caller *caller = caller_of(state, name);
	if (caller) {
		caller->function = caller->function == function ? function : NULL;
		return;
	}
	caller = allocate(sizeof *caller);
	caller->function = function;
	hash_table_add(&state->template_callers, hash_word(0, (uintptr_t)name), caller);
}

/* The trees have counted these calls, so the profile's times go under the same function. */
static bool add_profile_root(struct log *log, const struct state *state, const struct block *block,
			     const struct entry *entry)
{
	const struct template_caller *caller = caller_of(state, entry->name);
	struct call_draft draft;
	if (!caller || !draft_start(&draft, caller->function))
		return false;
	log_add_for_rank(log, block->rank,
			 &(struct log_record){.draft = &draft,
					      .totals = {.total_ns = entry->total_ns, .level = 1},
					      .nested_ns = entry->total_ns});
	return true;
}

static void add_entries(struct log *log, struct state *state, const struct block *block)
{
	uint64_t paths[LOG_MAX_DEPTH] = {0};
	bool has_root = block->kind == TREE;
	for (const struct entry *entry = block->entries; entry < block->entries + block->count;
	     entry++) {
		if (block->kind == PROFILE_BLOCK && entry->level == 1)
			has_root = add_profile_root(log, state, block, entry);
		paths[entry->level] = hash_word(paths[entry->level - 1], (uintptr_t)entry->name);
		struct call_draft draft;
		draft_start_uncatalogued(&draft, span_of(entry->name), FAMILY);
		log_add_for_rank(
			log, block->rank,
			&(struct log_record){
				.draft = &draft,
				.totals = {.calls = entry->calls,
					   .total_ns = entry->total_ns,
					   .level = entry->level + has_root},
				.nested_ns = entry->nested_ns,
				.has_caller = true,
				.form = block->kind == TREE ? LOG_TRACE_FORM : LOG_PROFILE_FORM,
				.twin_key = paths[entry->level],
			});
	}
}

/* A tree with no template is a call that failed its checks or asked for a workspace size. */
static void end_block(struct log *log, struct state *state, struct block *block)
{
	if (block->kind == TREE && block->count > 0) {
		log_add_for_rank(log, block->rank,
				 &(struct log_record){.draft = &block->root,
						      .totals = ONE_CALL,
						      .form = LOG_TRACE_FORM,
						      .twin_key = key_of(&block->root)});
		note_caller(state, block->entries[0].name, block->root.function->routine->catalog);
	}
	if (block->count > 0)
		add_entries(log, state, block);
	state->open_count -= block->kind != NO_BLOCK;
	state->held_lines -= block->count;
	free(block->entries);
	block->entries = NULL;
	block->count = 0;
	block->lost_level = 0;
	block->kind = NO_BLOCK;
}

static void start_block(struct log *log, struct state *state, struct block *block,
			enum block_kind kind, const struct log_line *line, const char *start)
{
	end_block(log, state, block);
	block->rank = line->rank;
	block->kind = kind;
	block->margin = start - line->text;
	block->first_line = line->number;
	state->open_count++;
}

static bool awaits_arguments(const struct block *block)
{
	return block->kind == TREE && block->count == 0;
}

static enum log_verdict read_enter(struct log *log, struct state *state, struct block *block,
				   const struct log_line *line, const char *start)
{
	/* Threads share one buffer, so the arguments that follow could be either call's. */
	bool is_doubtful = awaits_arguments(block);
	if (is_doubtful)
		log_reject(log, block->first_line);
	start_block(log, state, block, DOUBTFUL_TREE, line, start);
	const char *name = start + strlen(ENTER);
	size_t length = strcspn(name, " ");
	const struct catalog_function *function = catalog_find(name, length);
	if (is_doubtful || strcmp(name + length, TREE_END) != 0 || !has_prefix(name, FAMILY "_"))
		return LOG_NOT_UNDERSTOOD;
	block->root_name = NULL;
	if (function && known_form_of(&rocsolver_client, function))
		draft_start(&block->root, function);
	else if (!(block->root_name = log_name(log, (struct span){name, length})))
		return LOG_NOT_UNDERSTOOD;
	block->kind = TREE;
	return LOG_UNDERSTOOD;
}

static bool read_named_root(struct log *log, struct block *block, const char *opening)
{
	struct named_call call;
	struct pair_list list = {.next = opening + 1, .closing = ')'};
	named_call_start(&call, log, span_of(block->root_name), FAMILY);
	while (next_pair(&list))
		if (!has_prefix(list.key.start, "shift"))
			named_call_add_text(&call, list.key, list.value);
	block->root = *named_call_finish(&call);
	return list.is_closed && !*list.next;
}

static bool read_root_arguments(struct call_draft *root, struct span name, const char *opening)
{
	const struct known_form *known =
		known_form_of(&rocsolver_client, root->function->routine->catalog);
	const char *stem = known->form.function.text;
	if (*opening != '(' || !memmem(name.start, name.length, stem, strcspn(stem, "_")))
		return false;
	struct pair_list list = {.next = opening + 1, .closing = ')'};
	while (next_pair(&list)) {
		const struct field *field = field_of_key(known, root, list.key);
		if (field && !read_client_value(&rocsolver_client, root, field, list.value))
			return false;
	}
	return list.is_closed && !*list.next;
}

/* Sets the entry's level from its indent. Gives its name, or NULL if the line cannot come next in
 * the block. */
static const char *find_level(const struct block *block, const struct log_line *line,
			      struct entry *entry)
{
	if ((size_t)(line->end - line->text) <= block->margin)
		return NULL;
	const char *start = line->text + block->margin;
	size_t indent = strspn(start, " ");
	size_t deepest = block->count ? block->entries[block->count - 1].level : 0;
	if (indent % SHIFT_WIDTH != 0 || indent / SHIFT_WIDTH > deepest ||
	    indent / SHIFT_WIDTH + 2 >= LOG_MAX_DEPTH)
		return NULL;
	entry->level = (uint32_t)(indent / SHIFT_WIDTH + 1);
	return start + indent;
}

static enum log_verdict hold_entry(struct log *log, struct state *state, struct block *block,
				   struct entry entry, struct span name)
{
	entry.name = log_name(log, name);
	if (!entry.name)
		return LOG_NOT_UNDERSTOOD;
	if (++state->held_lines > LOG_MOST_HELD_LINES)
		log_refuse(log, LOG_MOST_HELD_LINES,
			   "lines in trees or profiles that have not ended");
	APPEND(block->entries, block->count, entry);
	return LOG_UNDERSTOOD;
}

static enum log_verdict read_tree_line(struct log *log, struct state *state, struct block *block,
				       const struct log_line *line)
{
	struct entry entry = {.calls = 1};
	const char *name = find_level(block, line, &entry);
	const char *suffix = strstr(name ? name : line->text, "_template");
	/* A kernel's line is its name alone, which only its indent tells from other output. */
	if (!suffix && (!name || entry.level == 1))
		return LOG_NOT_MINE;
	if (block->kind == DOUBTFUL_TREE)
		return LOG_UNDERSTOOD;
	const char *opening = suffix ? strstr(suffix, " (") : NULL;
	if (!name || (opening ? line->end[-1] != ')' : line->may_be_cut))
		return LOG_NOT_UNDERSTOOD;
	struct span text = {name, (opening ? opening : line->end) - name};
	if (block->count == 0 &&
	    !(opening && (block->root_name ? read_named_root(log, block, opening + 1)
					   : read_root_arguments(&block->root, text, opening + 1))))
		return LOG_NOT_UNDERSTOOD;
	return hold_entry(log, state, block, entry, text);
}

static bool read_milliseconds(const char **at, uint64_t *ns)
{
	struct span text = {*at, strspn(*at, "0123456789.")};
	double ms;
	*at += text.length;
	if (!span_to_real(text, &ms) || ms > 1e12)
		return false;
	*ns = (uint64_t)(ms * 1e6 + 0.5);
	return skip_prefix(at, " ms");
}

static bool read_totals(const char *at, bool may_be_cut, struct entry *entry)
{
	struct span count = {at, strspn(at, "0123456789")};
	int64_t calls;
	at += count.length;
	if (!span_to_integer(count, &calls) || !skip_prefix(&at, ", Total Time: ") ||
	    !read_milliseconds(&at, &entry->total_ns))
		return false;
	entry->calls = (uint64_t)calls;
	if (!skip_prefix(&at, " (in nested functions: "))
		return !*at && !may_be_cut;
	return read_milliseconds(&at, &entry->nested_ns) && strcmp(at, ")") == 0;
}

static enum log_verdict read_profile_line(struct log *log, struct state *state, struct block *block,
					  const struct log_line *line, const char *calls)
{
	if (block->kind != PROFILE_BLOCK) {
		/* An excerpt may lack the heading. */
		const char *first = strstr(line->text, FAMILY "_");
		if (!first || first > calls)
			return strstr(calls, "Total Time: ") ? LOG_NOT_UNDERSTOOD : LOG_NOT_MINE;
		start_block(log, state, block, PROFILE_BLOCK, line, first);
	}
	struct entry entry = {0};
	const char *name = find_level(block, line, &entry);
	if (!name || name >= calls)
		return LOG_NOT_UNDERSTOOD;
	if (block->lost_level && entry.level > block->lost_level)
		return LOG_NOT_UNDERSTOOD;
	enum log_verdict verdict = LOG_NOT_UNDERSTOOD;
	if (read_totals(calls + strlen(CALLS), line->may_be_cut, &entry))
		verdict = hold_entry(log, state, block, entry, (struct span){name, calls - name});
	block->lost_level = verdict == LOG_UNDERSTOOD ? 0 : entry.level;
	return verdict;
}

static void work_out_defaults(struct call_draft *draft, const struct command_words *words)
{
	const struct routine *routine = draft->function->routine;
	/* In this order, since a default may depend on an earlier value. */
	for (const char *names = "n m nrhs lda ldb ldu ldz stridea strideb stridec stridep";
	     *names;) {
		const struct field *field = routine_field(routine, next_word(&names));
		if (!field || field->role != FIELD_INPUT ||
		    !(unknown_inputs(draft) >> field->word & 1))
			continue;
		int64_t value = rocsolver_default(routine, draft->inputs, field->name);
		if (value >= 0)
			draft_set(draft, field, integer_value(value));
	}
	/* rocSOLVER never logs laswp's incx, so its absence does not mean the default. */
	if (strstr(routine->name, "laswp") && !word_after(words, "--incx"))
		draft_set(draft, draft_field(draft, "incx"), (struct value){.kind = VALUE_UNKNOWN});
}

static enum log_verdict read_bench(struct log *log, struct log_line *line, char *name)
{
	struct client_line bench;
	enum log_verdict verdict =
		read_client_line(&rocsolver_client, line, name, work_out_defaults, &bench);
	if (verdict == LOG_UNDERSTOOD && !add_if_uncatalogued(log, &bench)) {
		bench.record.twin_key = key_of(&bench.draft);
		log_add(log, &bench.record);
	}
	return verdict;
}

static enum log_verdict read_line(struct log *log, void *context, struct log_line *line)
{
	struct state *state = context;
	char *at;
	if (is_commented_out(line) ||
	    (!line->marker && state->open_count == 0 && !strstr(line->text, PROFILE)))
		return LOG_NOT_MINE;
	if ((at = strstr(line->text, CLIENT)))
		return read_bench(log, line, at);
	if ((at = strstr(line->text, VERSION))) {
		log_note(log, "rocSOLVER", span_of(at));
		return LOG_UNDERSTOOD;
	}
	struct block *block = writer_of(log, &state->blocks, line->rank, 0, sizeof *block);
	if ((at = strstr(line->text, ENTER FAMILY)))
		return read_enter(log, state, block, line, at);
	if ((at = strstr(line->text, PROFILE))) {
		start_block(log, state, block, PROFILE_BLOCK, line, at);
		return LOG_UNDERSTOOD;
	}
	if (strstr(line->text, EXIT FAMILY)) {
		end_block(log, state, block);
		return LOG_UNDERSTOOD;
	}
	if ((at = strstr(line->text, CALLS)))
		return read_profile_line(log, state, block, line, at);
	if (block->kind != TREE && block->kind != DOUBTFUL_TREE)
		return LOG_NOT_MINE;
	enum log_verdict verdict = read_tree_line(log, state, block, line);
	if (verdict == LOG_NOT_UNDERSTOOD && awaits_arguments(block))
		block->kind = DOUBTFUL_TREE;
	return verdict;
}

static void finish(struct log *log, void *context)
{
	struct state *state = context;
	for (size_t i = 0; i < state->blocks.count; i++) {
		struct block *block = state->blocks.states[i];
		if (awaits_arguments(block))
			log_reject(log, block->first_line);
		end_block(log, state, block);
	}
	writers_free(&state->blocks);
	hash_table_free(&state->template_callers, free);
}

const struct log_format rocsolver_log_format = {
	.markers = {ENTER FAMILY, CLIENT, CALLS, VERSION},
	.state_size = sizeof(struct state),
	.read = read_line,
	.reads_unmarked_lines = true,
	.finish = finish,
};
