#include "export/page.h"

#include "base/redaction.h"
#include "common/base/memstream.h"
#include "common/base/safe_text.h"
#include "common/base/version.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_COMMAND 4000

extern const char page_frame[], page_style[];

/* Prints the part of frame.html between two of its markers. NULL stands for the start or the
 * end. */
static void print_frame(FILE *out, const char *after, const char *before)
{
	const char *start = after ? strstr(page_frame, after) + strlen(after) : page_frame;
	fwrite(start, 1, before ? (size_t)(strstr(start, before) - start) : strlen(start), out);
}

void page_begin(struct page *page)
{
	print_frame(page->out, NULL, "@STYLE@");
	fputs(page_style, page->out);
	print_frame(page->out, "@STYLE@", "@BODY@");
	fputs(page->body, page->out);
	print_frame(page->out, "@BODY@", "@DATA@");
	fprintf(page->out, "{\"version\":\"%s\",\"redacted\":%s", DIAGTRACE_VERSION,
		is_redacting() ? "true" : "false");
}

void page_end(struct page *page)
{
	fputc('}', page->out);
	print_frame(page->out, "@DATA@", "@SCRIPT@");
	fputs(page->script, page->out);
	print_frame(page->out, "@SCRIPT@", NULL);
}

void page_begin_list(struct page *page, const char *name, size_t room)
{
	fprintf(page->out, ",\n\"%s\":{\"items\":[", name);
	page->room = room;
	page->count = 0;
}

/* Inside a script element, < is the only character that HTML can act on, as in </script>. */
static char *without_markup(const char *json)
{
	struct memstream text;
	FILE *out = memstream_open(&text);
	for (; *json; json++)
		*json == '<' ? fputs("\\u003c", out) : fputc_unlocked(*json, out);
	return memstream_close(&text);
}

bool page_add(struct page *page, cJSON *item)
{
	struct memstream text;
	json_print_element(memstream_open(&text), page->count, item);
	char *json = memstream_close(&text);
	char *safe = without_markup(json);
	bool fits = strlen(safe) <= page->room;
	if (fits)
		fputs(safe, page->out);
	page->room = fits ? page->room - strlen(safe) : 0;
	page->count += fits;
	free(safe);
	free(json);
	return fits;
}

void page_end_list(struct page *page, size_t total)
{
	fprintf(page->out, "],\"total\":%zu}", total);
}

static char *plain_text(const char *text)
{
	struct memstream printed;
	print_plain(memstream_open(&printed), text);
	return memstream_close(&printed);
}

cJSON *page_text(const char *text, size_t limit)
{
	if (!text)
		return cJSON_CreateNull();
	char *whole = plain_text(text);
	struct memstream printed;
	print_shortened(memstream_open(&printed), whole, limit);
	char *shortened = memstream_close(&printed);
	cJSON *item = json_text(shortened);
	free(shortened);
	free(whole);
	return item;
}

cJSON *page_command(const char *command)
{
	char *whole = plain_text(command);
	cJSON *item = json_text(strlen(whole) <= LONGEST_COMMAND ? whole : NULL);
	free(whole);
	return item;
}
