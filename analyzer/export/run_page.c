#include "export/run_page.h"

#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "export/line_tree.h"
#include "export/run_page_lines.h"
#include "export/run_page_paths.h"
#include "export/run_page_shapes.h"
#include "model/balance.h"
#include "view/check.h"
#include "view/profile.h"
#include "view/run_time.h"
#include "view/system/header.h"
#include "view/system/system.h"
#include "view/system/text.h"

#include <stdlib.h>
#include <string.h>

#define HEADER_ROOM 30000
#define SMALL_ROOM 20000 /* for each of four lists */
#define FINDINGS_ROOM 300000
#define RANKS_ROOM 400000
#define SYSTEM_ROOM 300000
#define LINES_ROOM 900000
#define PATHS_ROOM 1200000 /* the profile and the flame graph share it if they differ */
#define SHAPES_ROOM \
	(PAGE_ROOM - HEADER_ROOM - 4 * SMALL_ROOM - FINDINGS_ROOM - RANKS_ROOM - SYSTEM_ROOM - \
	 LINES_ROOM - PATHS_ROOM)

#define MOST_UNTRACED_OBJECTS 8

/* A long list of facts, such as the processes, is cut here to leave room for the facts after it. */
#define MOST_ROWS_OF_A_LIST 40

extern const char run_page_body[], run_page_script[];

struct run {
	struct profile profile;
	struct line_tree flame;
	struct run_time time;
	struct page_lines lines;
	struct page_shapes shapes;
	struct findings findings;
	struct balance balance;
};

static void add_call(void *context, struct call *call)
{
	struct run *run = context;
	profile_add(&run->profile, call);
	if (run->profile.grouping == GROUP_NOTHING)
		line_tree_add(&run->flame, call);
	run_time_add(&run->time, call);
	page_lines_add(&run->lines, call);
	page_shapes_add(&run->shapes, call);
	findings_add(&run->findings, call);
	balance_add(&run->balance, call);
}

static cJSON *memstream_lines(struct memstream *printed)
{
	cJSON *lines = cJSON_CreateArray();
	char *text = memstream_close(printed);
	char *rest;
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		cJSON_AddItemToArray(lines, page_text(line, PAGE_LONGEST_TEXT));
	free(text);
	return lines;
}

/* Deletes the array. */
static void print_list(struct page *page, const char *name, size_t room, cJSON *array)
{
	size_t total = 0;
	page_begin_list(page, name, room);
	for (; array->child; total++)
		page_add(page, cJSON_DetachItemFromArray(array, 0));
	page_end_list(page, total);
	cJSON_Delete(array);
}

/* Reuses the text report's header and summary lines, so that the two cannot disagree. */
static void print_overview(struct page *page, const struct run *run, const struct inputs *inputs)
{
	struct memstream printed;
	struct view text = {.out = memstream_open(&printed), .style = PLAIN_STYLE};
	print_system_header(&text, inputs);
	print_list(page, "header", HEADER_ROOM, memstream_lines(&printed));

	struct shown_profile without_table = {.profile = run->profile,
					      .ranks.balance = run->balance};
	without_table.profile.tree.root.child_count = 0;
	text.out = memstream_open(&printed);
	print_profile_summary(text.out, &without_table, inputs);
	print_profile_text(&text, &without_table, inputs, 0);
	print_list(page, "overview", SMALL_ROOM, memstream_lines(&printed));

	text.out = memstream_open(&printed);
	if (inputs->count > 0)
		print_run_time_text(&text, &run->time, inputs, MOST_UNTRACED_OBJECTS);
	print_list(page, "time", SMALL_ROOM, memstream_lines(&printed));
}

/* Without lines the flame graph draws the profile's paths, and its own list is empty. */
static void print_paths(struct page *page, struct run *run, const struct inputs *inputs)
{
	if (run->profile.grouping == GROUP_NOTHING)
		line_tree_add_samples(&run->flame, inputs);
	profile_finish(&run->flame.tree);
	bool has_lines = run->flame.has_lines;
	size_t room = has_lines ? PATHS_ROOM / 2 : PATHS_ROOM;
	print_page_paths(page, "paths", &run->profile.tree, room);
	print_page_paths(page, "line_paths",
			 has_lines ? &run->flame.tree : &(struct profile_tree){0}, room);
}

static void print_totals(struct page *page, const struct view *view, const struct run *run,
			 const struct inputs *inputs)
{
	size_t summaries = 0;
	for (size_t i = 0; i < inputs->count; i++)
		summaries += inputs_process(inputs, i)->is_summarised;
	cJSON *item = cJSON_CreateObject();
	json_add(item, "total", json_count(run->profile.tree.root.total_ns));
	json_add_device_time(item, run->profile.tree.root.device_ns);
	json_add(item, "run_ns", json_count(profile_run_ns(&run->profile, &run->balance, inputs)));
	json_add(item, "wall_ns", json_count(run->time.wall_ns));
	json_add(item, "lifetimes_ns", json_count(run->time.lifetimes_ns));
	json_add(item, "summaries", json_count(summaries));
	json_add(item, "job_size", json_count(run->balance.job_size));
	const char *patterns = view->selection.patterns;
	json_add(item, "select",
		 page_text(patterns ? redacted_text(intern_text(patterns)) : NULL,
			   PAGE_LONGEST_NAME));
	if (view->selection.levels != UINT32_MAX)
		json_add(item, "levels", json_count(view->selection.levels));
	page_begin_list(page, "run", SMALL_ROOM);
	page_add(page, item);
	page_end_list(page, 1);
}

static void print_findings(struct page *page, const struct view *view,
			   const struct finding_list *list)
{
	size_t index = 0;
	page_begin_list(page, "findings", FINDINGS_ROOM);
	for (size_t next; index < list->count; index = next) {
		const struct finding *finding = list->items[index];
		cJSON *item = cJSON_CreateObject();
		struct memstream calls;
		FILE *details = memstream_open(&calls);
		next = print_finding_calls(details, list, index);
		print_finding_fix(details, finding);
		json_add(item, "lines", memstream_lines(&calls));
		json_add(item, "severity", json_text(severity_name(finding->severity)));
		json_add(item, "kind", json_text(finding->kind->id));
		json_add(item, "message", page_text(finding->message, PAGE_LONGEST_TEXT));
		json_add(item, "count", json_count(finding->count));
		char *command = finding_command(view, finding);
		if (command)
			json_add(item, "line", page_command(command));
		free(command);
		if (!page_add(page, item))
			break;
	}
	size_t total = page->count;
	for (; index < list->count; index++)
		total += !list->items[index]->is_continued;
	page_end_list(page, total);
}

static int slowest_first(const void *left, const void *right)
{
	const struct rank_load *a = left;
	const struct rank_load *b = right;
	uint64_t a_ns = cost_ns(a->traced_ns, a->device_ns);
	uint64_t b_ns = cost_ns(b->traced_ns, b->device_ns);
	return a_ns != b_ns ? (a_ns < b_ns) - (a_ns > b_ns)
			    : (a->rank > b->rank) - (a->rank < b->rank);
}

static cJSON *spread_item(const struct spread *spread)
{
	cJSON *item = cJSON_CreateObject();
	json_add(item, "min", json_count(spread->min_ns));
	json_add(item, "mean", json_count(spread->mean_ns));
	json_add(item, "max", json_count(spread->max_ns));
	json_add(item, "rank", cJSON_CreateNumber(spread->slowest->rank));
	json_add(item, "host", page_text(spread->slowest->host, PAGE_LONGEST_NAME));
	return item;
}

/* This sorts `balance->ranks`, after which the `slowest` pointers of its spreads are wrong. */
static void print_ranks(struct page *page, struct balance *balance)
{
	size_t count = balance_compares_ranks(balance) ? balance->count : 0;
	cJSON *spreads = cJSON_CreateArray();
	if (count > 0) {
		cJSON_AddItemToArray(spreads, spread_item(&balance->traced));
		if (balance->device.max_ns > 0)
			cJSON_AddItemToArray(spreads, spread_item(&balance->device));
		qsort(balance->ranks, count, sizeof *balance->ranks, slowest_first);
	}
	print_list(page, "spreads", SMALL_ROOM, spreads);
	page_begin_list(page, "ranks", RANKS_ROOM);
	for (size_t i = 0; i < count; i++) {
		const struct rank_load *load = &balance->ranks[i];
		cJSON *item = cJSON_CreateObject();
		json_add(item, "rank", cJSON_CreateNumber(load->rank));
		json_add(item, "host", page_text(load->host, PAGE_LONGEST_NAME));
		json_add(item, "total", json_count(load->traced_ns));
		json_add_device_time(item, load->device_ns);
		if (!page_add(page, item))
			break;
	}
	page_end_list(page, count);
}

static void add_fact(struct page *page, const char *section, const char *key, const cJSON *fact)
{
	cJSON *row = cJSON_CreateArray();
	char *text = system_item_text(fact);
	cJSON_AddItemToArray(row, page_text(section, PAGE_LONGEST_NAME));
	cJSON_AddItemToArray(row, page_text(key ? key : "", PAGE_LONGEST_NAME));
	cJSON_AddItemToArray(row, page_text(text, PAGE_LONGEST_TEXT));
	page_add(page, row);
	free(text);
}

/* Gives the number of rows that the fact has, including any that were left out. */
static size_t add_facts(struct page *page, const char *section, const cJSON *fact)
{
	bool is_list = cJSON_IsArray(fact) && cJSON_IsObject(fact->child);
	if (fact->string && !is_list) {
		add_fact(page, section, fact->string, fact);
		return 1;
	}
	size_t rows = 0;
	const cJSON *part;
	cJSON_ArrayForEach(part, fact)
		if (!cJSON_IsNull(part) && rows++ < MOST_ROWS_OF_A_LIST)
			add_fact(page, section,
				 part == fact->child && is_list ? fact->string : part->string,
				 part);
	return rows;
}

static void print_system(struct page *page, const struct inputs *inputs)
{
	cJSON *system = system_json(inputs);
	size_t total = 0;
	const cJSON *section;
	const cJSON *fact;
	cJSON_DeleteItemFromObjectCaseSensitive(json_member(system, "run"), "argv");
	page_begin_list(page, "system", SYSTEM_ROOM);
	cJSON_ArrayForEach(section, system)
		cJSON_ArrayForEach(fact, section)
			total += add_facts(page, section->string, fact);
	page_end_list(page, total);
	cJSON_Delete(system);
}

void print_run_page(struct view *view, struct inputs *inputs)
{
	struct run run = {
		.profile = {.selection = &view->selection, .grouping = view->grouping},
		.flame = {.selection = &view->selection},
		.lines.table = {.selection = &view->selection, .pools_reals = true},
		.shapes = page_shapes_of(&view->selection),
		.balance = balance_of(inputs),
	};
	findings_start(&run.findings, inputs, &view->selection);
	inputs_read_totals(inputs, add_call, &run);
	findings_finish(&run.findings);
	profile_finish(&run.profile.tree);
	balance_finish(&run.balance);
	run_time_finish(&run.time, inputs);

	struct page page = {.out = view->out, .body = run_page_body, .script = run_page_script};
	page_begin(&page);
	print_totals(&page, view, &run, inputs);
	print_overview(&page, &run, inputs);
	print_findings(&page, view, &run.findings.list);
	print_page_lines(&page, &run.lines, inputs, view->target, LINES_ROOM);
	print_paths(&page, &run, inputs);
	print_page_shapes(&page, &run.shapes, view->target, SHAPES_ROOM);
	print_ranks(&page, &run.balance);
	print_system(&page, inputs);
	page_end(&page);

	balance_release(&run.balance);
	finding_list_free(&run.findings.list);
	run_time_release(&run.time);
	line_tree_release(&run.flame);
	profile_release(&run.profile);
}
