#include "view/ranks.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <stdlib.h>

#define LONGEST_RANK_LIST 60

static void print_range(FILE *out, uint64_t first, uint64_t end)
{
	if (first >= end)
		return;
	fprintf(out, "%s%" PRIu64, ftell(out) > 0 ? "," : "", first);
	if (end - first > 1)
		fprintf(out, "-%" PRIu64, end - 1);
}

char *present_ranks_text(const struct balance *balance)
{
	struct memstream text;
	FILE *out = memstream_open(&text);
	const struct rank_load *ranks = balance->ranks;
	for (size_t first = 0, last = 0; last < balance->count; last++) {
		if (last + 1 < balance->count && ranks[last + 1].rank - 1 == ranks[last].rank)
			continue;
		print_range(out, ranks[first].rank, (uint64_t)ranks[last].rank + 1);
		first = last + 1;
	}
	return memstream_close(&text);
}

char *missing_ranks_text(const struct balance *balance)
{
	struct memstream text;
	FILE *out = memstream_open(&text);
	uint64_t next = 0;
	for (size_t i = 0; i < balance->count; i++) {
		print_range(out, next, balance->ranks[i].rank);
		next = (uint64_t)balance->ranks[i].rank + 1;
	}
	print_range(out, next, balance->job_size);
	return memstream_close(&text);
}

static void print_spread(FILE *out, const char *label, const char *measure, struct spread spread)
{
	if (spread.max_ns == 0)
		return;
	fprintf(out, "%s: min %s, mean %s, max %s; most %s: rank %" PRId32 " on ", label,
		duration_text(spread.min_ns).text, duration_text(spread.mean_ns).text,
		duration_text(spread.max_ns).text, measure, spread.slowest->rank);
	print_plain(out, spread.slowest->host);
	if (spread.mean_ns > 0)
		fprintf(out, ", %.0f%% over the mean",
			100 * ((double)spread.max_ns / (double)spread.mean_ns - 1));
	fputc('\n', out);
}

static void print_part(FILE *out, const char *label, struct spread spread)
{
	fprintf(out, "  %-16s %8s %8s %8s", label, duration_text(spread.min_ns).text,
		duration_text(spread.mean_ns).text, duration_text(spread.max_ns).text);
	if (spread.max_ns > 0) {
		fprintf(out, "  rank %" PRId32 " on ", spread.slowest->rank);
		print_plain(out, spread.slowest->host);
	}
	fputc('\n', out);
}

static void print_parts(FILE *out, const struct balance *balance)
{
	fprintf(out, "%-18s %8s %8s %8s  %s\n", "Per rank:", "min", "mean", "max", "max on");
	print_part(out, "numerical calls", balance->numerical);
	print_part(out, "MPI", balance->mpi);
	print_part(out, "the rest", balance->other);
}

void print_balance_text(FILE *out, const struct balance *balance)
{
	if (balance_compares_ranks(balance)) {
		if (balance->mpi.max_ns > 0)
			print_parts(out, balance);
		else
			print_spread(out, "Per rank", "time in traced calls", balance->traced);
		print_spread(out, "Device time per rank", "device time", balance->device);
	}
	if (balance->count == balance->job_size)
		return;
	uint64_t count = balance->job_size - balance->count;
	char *missing = missing_ranks_text(balance);
	fprintf(out, "Left out, with no trace among the inputs: %" PRIu64 " of %" PRIu64 " ranks (",
		count, balance->job_size);
	print_shortened(out, missing, LONGEST_RANK_LIST);
	fputs(")\n", out);
	free(missing);
}

/* A spread has no slowest rank if no rank made the call. Its other members then mean nothing. */
static struct cell spread_time_cell(const struct spread *spread, uint64_t ns)
{
	return spread->slowest ? time_cell(ns, true) : UNKNOWN_CELL;
}

/* In text, a bare 0 shows that some rank never made the call. */
static struct cell least_time_cell(const struct spread *spread, enum format format)
{
	if (format == FORMAT_TEXT && spread->slowest && spread->min_ns == 0)
		return count_cell(0);
	return spread_time_cell(spread, spread->min_ns);
}

static struct cell slowest_rank_cell(const struct spread *spread, enum format format)
{
	if (!spread->slowest)
		return UNKNOWN_CELL;
	return format == FORMAT_TEXT
		       ? owned_text_cell(format_text("r%" PRId32, spread->slowest->rank))
		       : count_cell(spread->slowest->rank);
}

void describe_spread(struct table *table, const void *row)
{
	const struct spread *spread = row;
	NAMED_COLUMN(table, "min_ns", "rank_min_ns", "rank min", 9,
		     least_time_cell(spread, table->format));
	NAMED_COLUMN(table, "mean_ns", "rank_mean_ns", "mean", 8,
		     spread_time_cell(spread, spread->mean_ns));
	NAMED_COLUMN(table, "max_ns", "rank_max_ns", "max", 8,
		     spread_time_cell(spread, spread->max_ns));
	COLUMN(table, "slowest_rank", "max on", 7, slowest_rank_cell(spread, table->format));
}

cJSON *spread_json(struct spread spread)
{
	return spread.slowest ? row_json(describe_spread, NULL, &spread) : cJSON_CreateNull();
}

static void print_spread_text(FILE *out, const struct spread *spread_or_headings)
{
	struct table table = {.out = out, .format = FORMAT_TEXT, .describe = describe_spread};
	fputc(' ', out);
	table_print_cells(&table, spread_or_headings);
}

static void print_columns(FILE *out, const void *ranks, const struct profile_node *node)
{
	struct spread spread = rank_profile_spread(ranks, node);
	print_spread_text(out, &spread);
}

static void print_headings(FILE *out)
{
	print_spread_text(out, NULL);
}

struct profile_columns spread_columns(const struct rank_profile *ranks)
{
	return (struct profile_columns){print_headings, print_columns, ranks};
}

cJSON *balance_json(const struct balance *balance)
{
	cJSON *object = spread_json(balance->traced);
	char *missing = missing_ranks_text(balance);
	json_add(object, "job_size", json_count(balance->job_size));
	json_add(object, "missing", json_text(missing));
	free(missing);
	if (balance->device.max_ns > 0)
		json_add(object, "device", spread_json(balance->device));
	if (balance->mpi.max_ns > 0)
		json_add(object, "mpi", spread_json(balance->mpi));
	cJSON *each = json_add(object, "each", cJSON_CreateArray());
	for (size_t i = 0; i < balance->count; i++) {
		cJSON *rank = json_append_object(each);
		json_add(rank, "rank", json_count(balance->ranks[i].rank));
		json_add(rank, "host", json_text(balance->ranks[i].host));
		json_add(rank, "traced_ns", json_count(balance->ranks[i].traced_ns));
		json_add(rank, "numerical_ns", json_count(balance->ranks[i].numerical_ns));
		json_add(rank, "mpi_ns", json_count(balance->ranks[i].mpi_ns));
		json_add(rank, "other_ns", json_count(balance->ranks[i].other_ns));
		json_add_device_time(rank, balance->ranks[i].device_ns);
	}
	return object;
}
