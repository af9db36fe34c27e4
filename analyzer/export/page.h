/* Writing a self-contained HTML page, which stays under 5 MB whatever the input. The data is
 * embedded as JSON and shown by a script as text, so nothing from an input is ever markup. It
 * consists of named lists, each {items, total}. A list is cut off when it has used its room, which
 * is a number of bytes. */
#ifndef DIAGTRACE_EXPORT_PAGE_H
#define DIAGTRACE_EXPORT_PAGE_H

#include "base/json.h"

/* The room for all the lists together. The rest of the 5 MB is for the page's HTML, CSS and
 * script. */
#define PAGE_ROOM 4800000
#define PAGE_LONGEST_NAME 300
#define PAGE_LONGEST_TEXT 2000

struct page {
	FILE *out;
	const char *body;
	const char *script;
	size_t room;  /* bytes left for the list that is being written */
	size_t count; /* of its items */
};

void page_begin(struct page *page);
void page_end(struct page *page);

void page_begin_list(struct page *page, const char *name, size_t room);

/* Deletes the item. Gives false if it does not fit, and then nothing after it will. */
bool page_add(struct page *page, cJSON *item);

/* `total` counts the items that were left out too. */
void page_end_list(struct page *page, size_t total);

/* The text with control characters escaped, and shortened to `limit` bytes. NULL gives null. */
cJSON *page_text(const char *text, size_t limit);

/* Gives null for a command that is too long, since a shortened one could not be run. */
cJSON *page_command(const char *command);

#endif
