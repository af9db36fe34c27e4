/* Writing a page. Its data is JSON that its script shows as text, so nothing from an input is ever
 * markup. The data is named lists, each {items, total}, that stop when their room is used up. */
#ifndef DIAGTRACE_EXPORT_PAGE_H
#define DIAGTRACE_EXPORT_PAGE_H

#include "base/json.h"

/* For all the lists of a page. The rest of 5 MB is for its own files. */
#define PAGE_ROOM 4800000
#define PAGE_LONGEST_NAME 300
#define PAGE_LONGEST_TEXT 2000

struct page {
	FILE *out;
	const char *body;
	const char *script;
	size_t room;  /* left in the open list */
	size_t count; /* of its items */
};

void page_begin(struct page *page);
void page_end(struct page *page);

void page_begin_list(struct page *page, const char *name, size_t room);

/* Deletes the item. Gives false if it does not fit, and then nothing after it will. */
bool page_add(struct page *page, cJSON *item);

/* `total` counts the items that were left out too. */
void page_end_list(struct page *page, size_t total);

/* Made printable and shortened. NULL gives null. */
cJSON *page_text(const char *text, size_t limit);

/* Null if it is too long, since part of a command is no command. */
cJSON *page_command(const char *command);

#endif
