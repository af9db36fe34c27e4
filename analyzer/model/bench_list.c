#include "model/bench_list.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/base/memstream.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "model/translate/convolution.h"

#include <stdlib.h>
#include <string.h>

static void describe_call(struct bench_entry *entry)
{
	const struct shape *shape = entry->shape;
	struct memstream text;
	print_plain(memstream_open(&text), shape->routine->name);
	if (shape->routine->shape_words)
		fputc(' ', text.stream);
	print_shape_arguments(text.stream, shape->routine, shape->inputs, shape->varying);
	entry->command = memstream_close(&text);
	entry->missing = entry->varying = 0;
}

static void write_command(struct bench_entry *entry, const struct bench_command *command,
			  const struct operand_file *operand_file)
{
	struct memstream text;
	entry->routine = command->routine;
	entry->runs = print_native_command(memstream_open(&text), command, &entry->missing);
	if (operand_file && !family_has_client(command->routine->family))
		print_data_options(text.stream, operand_file);
	entry->command = memstream_close(&text);
}

static void write_untranslated(struct bench_entry *entry)
{
	const struct shape *shape = entry->shape;
	const struct operand_file *file = shape->operand_file;
	const char *library = file && file->libraries ? file->libraries : shape->library;
	write_command(entry, &(struct bench_command){shape->routine, shape->inputs, library}, file);
	if (shape->vendor_command) {
		free(entry->command);
		entry->command = checked(strdup(shape->vendor_command));
		entry->missing = entry->runs ? entry->missing : 0;
		entry->runs = true;
	}
}

static void write_translated(struct bench_entry *entry, enum bench_target target)
{
	const struct shape *shape = entry->shape;
	struct translation call;
	if (!translate(shape->routine, shape->inputs, shape->varying, target, &call))
		return;
	char *library = target == BENCH_TARGET_ROCM ? NULL : whole_cudnn_of(shape->library);
	write_command(
		entry,
		&(struct bench_command){call.draft.function->routine, call.draft.inputs, library},
		NULL);
	free(library);
	entry->missing &= ~call.left_to_client;
	entry->varying = call.varying;
}

/* For a function that only a log names, and the catalog lacks. It cannot be translated and
 * diag-bench cannot call it, so only the log's own command can repeat it. */
static void write_logged_command(struct bench_entry *entry, enum bench_target target)
{
	const struct shape *shape = entry->shape;
	entry->runs = shape->vendor_command && target != BENCH_TARGET_DIAG &&
		      !needs_translation(shape->routine, target);
	if (!entry->runs)
		return;
	entry->command = checked(strdup(shape->vendor_command));
	entry->varying = 0;
	FOR_EACH_FIELD(field, shape->routine)
		if (field_value(shape->routine, field, shape->inputs).kind == VALUE_UNKNOWN)
			entry->missing |= (uint64_t)1 << field->word;
}

static struct bench_entry entry_for(const struct shape *shape, enum bench_target target)
{
	struct bench_entry entry = {
		.shape = shape,
		.routine = shape->routine,
		.totals = {shape->calls, shape->total_ns, shape->device_ns, shape->level,
			   shape->may_be_cut, shape->left_out, shape->outlier_ns,
			   shape->is_partial},
		.flops = shape_flops(shape),
		.varying = shape->varying,
	};
	if (shape->routine->is_named_by_log)
		write_logged_command(&entry, target);
	else if (needs_translation(shape->routine, target))
		write_translated(&entry, target);
	else
		write_untranslated(&entry);
	if (!entry.runs) {
		free(entry.command);
		describe_call(&entry);
	}
	return entry;
}

static bool same_line(const void *item, const void *key)
{
	const struct bench_entry *a = item;
	const struct bench_entry *b = key;
	return (a->totals.level > 1) == (b->totals.level > 1) &&
	       a->totals.left_out == b->totals.left_out &&
	       (a->routine != b->routine || a->missing == b->missing) &&
	       strcmp(a->command, b->command) == 0;
}

static void merge(struct bench_entry *sum, const struct bench_entry *part)
{
	sum->totals.calls += part->totals.calls;
	sum->totals.total_ns += part->totals.total_ns;
	sum->totals.outlier_ns += part->totals.outlier_ns;
	sum->totals.device_ns += part->totals.device_ns;
	sum->totals.may_be_cut |= part->totals.may_be_cut;
	sum->totals.is_partial |= part->totals.is_partial;
	sum->flops += part->flops;
	if (part->routine == sum->routine)
		sum->varying |= part->varying;
	if (part->totals.level < sum->totals.level)
		sum->totals.level = part->totals.level;
}

static struct cost cost_of(const struct bench_entry *entry)
{
	const struct bench_totals *totals = &entry->totals;
	return (struct cost){cost_ns(totals->total_ns - totals->outlier_ns, totals->device_ns),
			     entry->flops, totals->calls};
}

static int costliest_first(const void *left, const void *right)
{
	const struct bench_entry *a = *(struct bench_entry *const *)left;
	const struct bench_entry *b = *(struct bench_entry *const *)right;
	int order = compare_costs(cost_of(a), cost_of(b));
	return order ? order : (a->position > b->position) - (a->position < b->position);
}

/* Shapes that give the same command are merged into one line. */
struct bench_list bench_list_of(const struct shape_table *table, enum bench_target target)
{
	struct bench_list list = {0};
	struct hash_table lines = {0};
	for (size_t i = 0; i < table->count; i++) {
		struct bench_entry entry = entry_for(table->sorted[i], target);
		if (!entry.runs && entry.totals.calls == 0) {
			free(entry.command);
			continue;
		}
		uint64_t hash = hash_bytes((uintptr_t)entry.totals.left_out, entry.command,
					   strlen(entry.command));
		struct bench_entry *line = hash_table_find(&lines, hash, same_line, &entry);
		if (line) {
			merge(line, &entry);
			free(entry.command);
			continue;
		}
		entry.position = i;
		line = memcpy(allocate(sizeof entry), &entry, sizeof entry);
		hash_table_add(&lines, hash, line);
		APPEND(list.entries, list.count, line);
	}
	hash_table_free(&lines, NULL);
	if (list.count > 1)
		qsort(list.entries, list.count, sizeof(struct bench_entry *), costliest_first);
	return list;
}

void bench_list_free(struct bench_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->entries[i]->command);
		free(list->entries[i]);
	}
	free(list->entries);
}
