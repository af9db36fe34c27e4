#include "view/system/hosts_text.h"

#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/base/safe_text.h"
#include "view/system/hosts.h"

#include <string.h>

#define VARIES "(varies)"
#define BRIEF_GROUPS 3
#define BRIEF_NAMES 3
#define BRIEF_DIFFERENCES 4
#define BRIEF_LENGTH 70

void blank_what_varies(cJSON *system)
{
	cJSON *libraries = json_member(system, "libraries");
	struct hash_table varying = {0};
	const cJSON *group;
	cJSON *difference;
	cJSON_ArrayForEach(group, hosts_of(system)) {
		cJSON_ArrayForEach(difference, json_member(group, "differences")) {
			const char *key = json_member_text(difference, "key");
			cJSON *section =
				json_member(system, json_member_text(difference, "section"));
			if (section == libraries)
				hash_table_add_first(&varying, text_key(key), difference);
			else if (json_member(section, key))
				cJSON_ReplaceItemInObjectCaseSensitive(section, key,
								       json_text(VARIES));
		}
	}
	for (cJSON *library = libraries->child, *next; library; library = next) {
		next = library->next;
		if (hash_table_find(&varying, text_key(json_member_text(library, "path")), NULL,
				    NULL))
			cJSON_Delete(cJSON_DetachItemViaPointer(libraries, library));
	}
	hash_table_free(&varying, NULL);
}

static void print_members(FILE *out, const cJSON *group, bool in_brief)
{
	const cJSON *names = json_member(group, "names");
	int count = cJSON_GetArraySize(names);
	int shown = 0;
	for (const cJSON *name = names->child; name && !(in_brief && shown == BRIEF_NAMES);
	     name = name->next) {
		fputs(shown++ ? ", " : "", out);
		print_plain(out, name->valuestring);
	}
	if (shown < count)
		fprintf(out, " and %d more", count - shown);
	const char *ranks = json_member_text(group, "ranks");
	if (*ranks) {
		fprintf(out, " (rank%s ", strpbrk(ranks, "-,") ? "s" : "");
		print_shortened(out, ranks, in_brief ? BRIEF_LENGTH / 2 : SIZE_MAX);
		fputc(')', out);
	}
}

static void print_differences(FILE *out, const cJSON *group, const char *indent, bool in_brief)
{
	int count = 0;
	const cJSON *difference;
	cJSON_ArrayForEach(difference, json_member(group, "differences")) {
		if (++count > BRIEF_DIFFERENCES && in_brief)
			continue;
		const char *value = json_member_text(difference, "value");
		fprintf(out, "%s  ", indent);
		print_plain(out, json_member_text(difference, "key"));
		fputs(": ", out);
		print_shortened(out, value ? value : "absent", in_brief ? BRIEF_LENGTH : SIZE_MAX);
		fputc('\n', out);
	}
	if (count > BRIEF_DIFFERENCES && in_brief)
		fprintf(out, "%s  ... %d more; `diag-analyze sysinfo` shows them\n", indent,
			count - BRIEF_DIFFERENCES);
}

void print_hosts(FILE *out, const cJSON *hosts, const char *indent, bool in_brief)
{
	int count = cJSON_GetArraySize(hosts);
	int shown = 0;
	for (const cJSON *group = hosts->child; group && !(in_brief && shown == BRIEF_GROUPS);
	     group = group->next) {
		fputs(shown++ ? indent : "", out);
		print_members(out, group, in_brief);
		fputs(count == 1 ? ", all alike\n" : "\n", out);
		print_differences(out, group, indent, in_brief);
	}
	if (shown < count)
		fprintf(out, "%s... %d more kind%s of host; `diag-analyze sysinfo` shows them\n",
			indent, count - shown, plural(count - shown));
}
