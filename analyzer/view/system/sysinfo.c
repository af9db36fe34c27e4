#include "view/system/sysinfo.h"

#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/safe_text.h"
#include "common/base/secrets.h"
#include "common/probe/variables.h"
#include "input/private_facts.h"
#include "view/system/hosts.h"
#include "view/system/hosts_text.h"
#include "view/system/system.h"
#include "view/system/text.h"
#include "view/table.h"

#include <stdlib.h>
#include <string.h>

#define KEY_WIDTH 22
#define MOST_PROCESSES 16

static bool has_suffix(const char *text, const char *suffix)
{
	size_t length = strlen(text);
	return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static void print_size(FILE *out, const cJSON *item)
{
	static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
	double size = strtod(item->valuestring, NULL) / 1024;
	size_t unit = 0;
	for (; size >= 1024 && unit + 1 < COUNT(units); unit++)
		size /= 1024;
	fprintf(out, " (%.1f %s)", size, units[unit]);
}

static void print_line(FILE *out, const char *key, const cJSON *item)
{
	char *text = system_item_text(item);
	fputs("  ", out);
	print_plain(out, key);
	fprintf(out, "%*s", strlen(key) < KEY_WIDTH ? KEY_WIDTH - (int)strlen(key) : 1, "");
	print_plain(out, cJSON_IsArray(item) && !item->child ? "none" : text);
	if (cJSON_IsRaw(item) && has_suffix(key, "_bytes"))
		print_size(out, item);
	fputc('\n', out);
	free(text);
}

static void print_list(FILE *out, const cJSON *list)
{
	int count = cJSON_GetArraySize(list);
	int limit = strcmp(list->string, "processes") == 0 ? MOST_PROCESSES : count;
	const cJSON *part = list->child;
	for (int i = 0; part && i < limit; i++, part = part->next)
		print_line(out, i == 0 ? list->string : "", part);
	if (part)
		fprintf(out, "  %*s... %d more; --format json lists them\n", KEY_WIDTH, "",
			count - limit);
}

static void print_fact(FILE *out, const cJSON *fact)
{
	const cJSON *part;
	if (!fact->string) {
		cJSON_ArrayForEach(part, fact)
			if (!cJSON_IsNull(part) || strcmp(part->string, "version") == 0)
				print_line(out, part->string, part);
		fputs(fact->next ? "\n" : "", out);
	} else if (cJSON_IsArray(fact) && cJSON_IsObject(fact->child)) {
		print_list(out, fact);
	} else if (strcmp(fact->string, "argv") != 0) {
		print_line(out, fact->string, fact);
	}
}

static void print_text(const struct view *view, const cJSON *system)
{
	const cJSON *section;
	cJSON_ArrayForEach(section, system) {
		if (cJSON_IsNull(section))
			continue;
		fprintf(view->out, "%s%s", section == system->child ? "" : "\n",
			view->style.heading);
		print_plain(view->out, section->string);
		fprintf(view->out, "%s\n%s", view->style.reset, section->child ? "" : "  none\n");
		if (section == hosts_of(system)) {
			fputs("  ", view->out);
			print_hosts(view->out, section, "  ", false);
			continue;
		}
		const cJSON *fact;
		cJSON_ArrayForEach(fact, section)
			print_fact(view->out, fact);
	}
	fprintf(view->out, "\n%s%sRead this before you share it.%s\n", view->style.faint,
		view->redacts ? "" : "--redact removes user, host and home paths. ",
		view->style.reset);
}

static void describe_fact(struct table *table, const void *row)
{
	const struct system_row *fact = row;
	CSV_COLUMN(table, "section", text_cell(fact->section));
	CSV_COLUMN(table, "key", text_cell(fact->key));
	CSV_COLUMN(table, "value", text_cell(fact->value));
}

static void print_csv_row(void *table, const struct system_row *fact)
{
	table_print_row(table, fact);
}

static void print_csv(const struct view *view, const cJSON *system)
{
	struct table table = table_of(view, describe_fact, NULL);
	table_print_headings(&table);
	for_each_system_row(system, print_csv_row, &table);
}

static void ignore_call(void *context, struct call *call)
{
	(void)context;
	(void)call;
}

/* With no input, no reader has redacted these facts. */
static void redact_machine(cJSON *owner, const char *key)
{
	cJSON *item;
	cJSON_ArrayForEach(item, owner) {
		const char *name = item->string ? item->string : key;
		if (!cJSON_IsString(item)) {
			redact_machine(item, name);
			continue;
		}
		const char *text = item->valuestring;
		if (!variable_is_harmless(name, text))
			text = STARS;
		text = strcmp(name, "host") == 0 ? "HOST" : redacted_fact_text(name, text);
		checked(cJSON_SetValuestring(item, text));
	}
}

void view_sysinfo(struct view *view, struct inputs *inputs)
{
	/* A log has no header: what it says of its libraries is among its calls. */
	if (inputs->log_count > 0)
		inputs_read(inputs, ignore_call, NULL);
	cJSON *system = system_json(inputs);
	if (is_redacting() && inputs->count == 0 && inputs->log_count == 0)
		redact_machine(system, "");
	if (view->format == FORMAT_JSON) {
		json_print(view->out, system);
		fputc('\n', view->out);
		return;
	}
	if (view->format == FORMAT_CSV) {
		print_csv(view, system);
	} else {
		blank_what_varies(system);
		print_text(view, system);
	}
	cJSON_Delete(system);
}
