#include "diff/line_pairs.h"

#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "source/source_text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Pairing by position compares every two lines, so it looks at only the costliest. */
#define MOST_LINES_BY_POSITION 1000

/* How much better a line must fit elsewhere to be paired out of step with its neighbours. */
#define NEIGHBOURS_WEIGHT 4
#define MOST_CHANGE_OUT_OF_STEP 10 /* a factor */

struct entry {
	const struct line_totals *line;
	struct entry *partner;
	const char *file;   /* the same in both runs for files that correspond */
	uint64_t functions; /* a hash of the names of those it calls; 0 if it calls none */
	uint64_t shapes;    /* the same, with their arguments */
	uint64_t key;	    /* for the current pass; 0 to take no part */
	bool is_settled;    /* its file is the same in both runs */
};

struct entries {
	struct entry *each; /* costliest first */
	size_t count;
};

static const struct source_line *source_of(const struct entry *entry)
{
	return entry->line->source;
}

/* The hashes are sums, since the order of the shapes depends on their times. */
static struct entry entry_for(const struct line_totals *line)
{
	struct entry entry = {.line = line, .file = line->source->file->path};
	struct hash_table names = {0};
	for (size_t i = 0; i < line->shapes.count; i++) {
		const struct shape *shape = line->shapes.sorted[i];
		uint64_t hash = hash_word(0, (uintptr_t)shape->routine->name);
		entry.functions += hash_table_find(&names, hash, NULL, NULL) ? 0 : hash;
		hash_table_add_first(&names, hash, shape);
		FOR_EACH_FIELD(field, shape->routine) {
			struct value value =
				field_is_in_shape(shape->routine, field)
					? field_value(shape->routine, field, shape->inputs)
					: (struct value){.kind = VALUE_UNKNOWN};
			if (value.kind == VALUE_SIGNED || value.kind == VALUE_UNSIGNED)
				hash = hash_word(hash, (uint64_t)value.integer);
		}
		entry.shapes += hash;
	}
	hash_table_free(&names, NULL);
	return entry;
}

static struct entries entries_of(const struct line_table *table)
{
	struct entries entries = {allocate(table->count * sizeof(struct entry)), table->count};
	for (size_t i = 0; i < table->count; i++)
		entries.each[i] = entry_for(table->sorted[i]);
	return entries;
}

/* The files of one run, and of the other, that have one key. */
struct keyed_files {
	const char *paths[2];
	bool has_several;
};

static uint64_t path_key(const char *path)
{
	return hash_word(0, (uintptr_t)path);
}

static uint64_t name_key(const char *path)
{
	return path_key(intern_text(basename(path)));
}

static uint64_t any_key(const char *path)
{
	(void)path;
	return 1;
}

/* Takes two files for one if they are the only ones left with a key, and adds it to `paired`. */
static void pair_files(struct entries runs[2], uint64_t (*key_of)(const char *path),
		       struct hash_table *paired)
{
	struct hash_table by_key = {0};
	for (size_t run = 0; run < 2; run++) {
		for (size_t i = 0; i < runs[run].count; i++) {
			const char *path = runs[run].each[i].file;
			if (!path || *path == '<' ||
			    hash_table_find(paired, path_key(path), NULL, NULL))
				continue;
			struct keyed_files *files =
				hash_table_obtain(&by_key, key_of(path), sizeof *files);
			files->has_several |= files->paths[run] && files->paths[run] != path;
			files->paths[run] = path;
		}
	}
	for (size_t i = 0; i < runs[1].count; i++) {
		const char *path = runs[1].each[i].file;
		const struct keyed_files *files =
			path ? hash_table_find(&by_key, key_of(path), NULL, NULL) : NULL;
		if (files && files->paths[0] && files->paths[1] == path && !files->has_several) {
			runs[1].each[i].file = files->paths[0];
			hash_table_add_first(paired, path_key(files->paths[0]), path);
		}
	}
	hash_table_free(&by_key, free);
}

/* A line in a file that has not changed cannot have moved, so no other line is its partner. */
static void pair_unmoved(struct entries runs[2])
{
	struct hash_table files[2] = {0};
	struct hash_table lines = {0};
	for (size_t run = 0; run < 2; run++) {
		for (struct entry *entry = runs[run].each; entry < runs[run].each + runs[run].count;
		     entry++) {
			const struct source_line *source = source_of(entry);
			if (source->file->size == 0)
				continue;
			uint64_t key = hash_word(0, (uintptr_t)source);
			hash_table_add_first(&files[run], hash_word(0, (uintptr_t)source->file),
					     entry);
			entry->partner = hash_table_find(&lines, key, NULL, NULL);
			if (entry->partner)
				entry->partner->partner = entry;
			hash_table_add_first(&lines, key, entry);
		}
	}
	for (size_t run = 0; run < 2; run++)
		for (struct entry *entry = runs[run].each; entry < runs[run].each + runs[run].count;
		     entry++)
			entry->is_settled = hash_table_find(
				&files[!run], hash_word(0, (uintptr_t)source_of(entry)->file), NULL,
				NULL);
	hash_table_free(&files[0], NULL);
	hash_table_free(&files[1], NULL);
	hash_table_free(&lines, NULL);
}

static bool is_free(const struct entry *entry)
{
	return !entry->partner && !entry->is_settled;
}

static void join(struct entry *a, struct entry *b)
{
	a->partner = b;
	b->partner = a;
}

static uint64_t scope_of(const struct entry *entry)
{
	return hash_word(path_key(entry->file), (uintptr_t)source_of(entry)->function);
}

/* Both texts are known only if the two versions are separate files. */
static uint64_t text_in_scope(const struct entry *entry)
{
	const char *text = source_text(source_of(entry));
	return text ? hash_word(scope_of(entry), (uintptr_t)text) : 0;
}

static uint64_t shapes_in_scope(const struct entry *entry)
{
	return entry->shapes ? hash_word(scope_of(entry), entry->shapes) : 0;
}

static uint64_t functions_in_scope(const struct entry *entry)
{
	return entry->functions ? hash_word(scope_of(entry), entry->functions) : 0;
}

/* For code that went to another function, or whose function was renamed. */
static uint64_t shapes_anywhere(const struct entry *entry)
{
	return entry->shapes;
}

static int by_key_then_line(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left;
	const struct entry *b = *(struct entry *const *)right;
	if (a->key != b->key)
		return a->key < b->key ? -1 : 1;
	if (source_of(a)->line != source_of(b)->line)
		return source_of(a)->line < source_of(b)->line ? -1 : 1;
	return (a > b) - (a < b);
}

static size_t count_with_key(struct entry *const *sorted, size_t count, uint64_t key)
{
	size_t found = 0;
	while (found < count && sorted[found]->key == key)
		found++;
	return found;
}

/* Where both runs have equally many free lines with a key, and at most `most`, pairs them in order.
 */
static void pair_alike(struct entries runs[2], uint64_t (*key_of)(const struct entry *entry),
		       size_t most)
{
	struct entry **sorted[2];
	size_t counts[2] = {0};
	for (size_t run = 0; run < 2; run++) {
		sorted[run] = (struct entry **)allocate(runs[run].count * sizeof(struct entry *));
		for (size_t i = 0; i < runs[run].count; i++) {
			struct entry *entry = &runs[run].each[i];
			entry->key = is_free(entry) ? key_of(entry) : 0;
			if (entry->key)
				sorted[run][counts[run]++] = entry;
		}
		qsort((void *)sorted[run], counts[run], sizeof(struct entry *), by_key_then_line);
	}
	for (size_t i = 0, j = 0; i < counts[0] && j < counts[1];) {
		uint64_t key = MIN(sorted[0][i]->key, sorted[1][j]->key);
		size_t before = count_with_key(sorted[0] + i, counts[0] - i, key);
		size_t after = count_with_key(sorted[1] + j, counts[1] - j, key);
		for (size_t k = 0; before == after && before <= most && k < before; k++)
			join(sorted[0][i + k], sorted[1][j + k]);
		i += before;
		j += after;
	}
	free((void *)sorted[0]);
	free((void *)sorted[1]);
}

/* How far the line would have moved. It wraps around for a move upwards. */
static uint64_t shift_of(const struct entry *before, const struct entry *after)
{
	return source_of(after)->line - source_of(before)->line;
}

static bool could_be_one(const struct entry *before, const struct entry *after)
{
	return is_free(before) && is_free(after) && before->file == after->file &&
	       source_of(before)->function == source_of(after)->function;
}

/* The nearest lines of a file, above and below one, that have partners. Either may be NULL. */
struct neighbours {
	const struct entry *above;
	const struct entry *below;
};

static struct neighbours neighbours_of(const struct entry *entry, struct entries run)
{
	struct neighbours nearest = {0};
	uint64_t line = source_of(entry)->line;
	for (const struct entry *other = run.each; other < run.each + run.count; other++) {
		uint64_t at = source_of(other)->line;
		if (!other->partner || other->file != entry->file)
			continue;
		if (at < line && (!nearest.above || at > source_of(nearest.above)->line))
			nearest.above = other;
		if (at > line && (!nearest.below || at < source_of(nearest.below)->line))
			nearest.below = other;
	}
	return nearest;
}

/* The top of the file stands in for a missing neighbour above, and never moves. */
static bool is_in_step(struct neighbours near, uint64_t shift)
{
	return shift == (near.above ? shift_of(near.above, near.above->partner) : 0) ||
	       (near.below && shift == shift_of(near.below, near.below->partner));
}

static bool lies_between(struct neighbours near, const struct entry *after)
{
	uint64_t line = source_of(after)->line;
	return (!near.above || source_of(near.above->partner)->line < line) &&
	       (!near.below || source_of(near.below->partner)->line > line);
}

static uint64_t lesser_cost_ns(const struct entry *a, const struct entry *b)
{
	return MIN(line_cost_ns(a->line), line_cost_ns(b->line));
}

/* A line that kept its place among its neighbours may have been rewritten. One that did not must
 * still call the same functions, and take a time of the same order. */
static double fit_of(const struct entry *before, const struct entry *after, struct neighbours near,
		     double shared_ns)
{
	if (is_in_step(near, shift_of(before, after)))
		return NEIGHBOURS_WEIGHT * (1 + shared_ns);
	bool is_similar = before->functions == after->functions &&
			  lesser_cost_ns(before, after) >=
				  MAX(line_cost_ns(before->line), line_cost_ns(after->line)) /
					  MOST_CHANGE_OUT_OF_STEP;
	return is_similar && lies_between(near, after) ? shared_ns : 0;
}

/* An edit shifts a block of lines by one distance. So each distance is rated by the time that the
 * two runs would have in common, in one function, if all its free lines had moved that far. */
static void pair_by_position(struct entries before, struct entries after)
{
	before.count = MIN(before.count, MOST_LINES_BY_POSITION);
	after.count = MIN(after.count, MOST_LINES_BY_POSITION);
	struct hash_table shared = {0};
	for (struct entry *a = before.each; a < before.each + before.count; a++)
		for (struct entry *b = after.each; b < after.each + after.count; b++)
			if (could_be_one(a, b))
				*(double *)hash_table_obtain(
					&shared, hash_word(scope_of(a), shift_of(a, b)),
					sizeof(double)) += (double)lesser_cost_ns(a, b);
	for (struct entry *a = before.each; a < before.each + before.count; a++) {
		struct neighbours near = neighbours_of(a, before);
		struct entry *best = NULL;
		double best_fit = 0;
		for (struct entry *b = after.each; b < after.each + after.count; b++) {
			if (!could_be_one(a, b))
				continue;
			const double *shared_ns = hash_table_find(
				&shared, hash_word(scope_of(a), shift_of(a, b)), NULL, NULL);
			double fit = fit_of(a, b, near, *shared_ns);
			best = fit > best_fit ? b : best;
			best_fit = MAX(fit, best_fit);
		}
		if (best)
			join(a, best);
	}
	hash_table_free(&shared, free);
}

/* The surest evidence is used first. */
struct line_pair *pair_lines(const struct line_table *before, const struct line_table *after,
			     size_t *count)
{
	struct entries runs[2] = {entries_of(before), entries_of(after)};
	struct hash_table paired_files = {0};
	pair_files(runs, path_key, &paired_files);
	pair_files(runs, name_key, &paired_files);
	pair_files(runs, any_key, &paired_files);
	hash_table_free(&paired_files, NULL);

	pair_unmoved(runs);
	pair_alike(runs, text_in_scope, SIZE_MAX);
	pair_alike(runs, shapes_in_scope, SIZE_MAX);
	pair_alike(runs, functions_in_scope, SIZE_MAX);
	pair_alike(runs, shapes_anywhere, 1);
	pair_by_position(runs[0], runs[1]);

	struct line_pair *pairs = NULL;
	*count = 0;
	for (const struct entry *a = runs[0].each; a < runs[0].each + runs[0].count; a++)
		APPEND(pairs, *count,
		       ((struct line_pair){a->line, a->partner ? a->partner->line : NULL}));
	for (const struct entry *b = runs[1].each; b < runs[1].each + runs[1].count; b++)
		if (!b->partner)
			APPEND(pairs, *count, ((struct line_pair){NULL, b->line}));
	free(runs[0].each);
	free(runs[1].each);
	return pairs;
}
