#include "input/log/miopen/prefix.h"

#include "common/base/prefix.h"
#include "input/log/miopen/shape.h"
#include "input/log/parse/scan.h"

#define NAME "MIOpen"
#define USUAL_BACKEND "(HIP)"
#define DIGITS "0123456789"

static uint32_t thread_id_before(const char *start, const char *marker)
{
	if (marker == start || marker[-1] != ' ')
		return 0;
	struct span digits = {marker - 1, 0};
	for (; digits.start > start && isdigit((uint8_t)digits.start[-1]); digits.start--)
		digits.length++;
	int64_t tid;
	bool is_word = digits.start == start || strchr(" \t]", digits.start[-1]);
	return is_word && span_to_integer(digits, &tid) && tid <= UINT32_MAX ? (uint32_t)tid : 0;
}

static char *after_parentheses(char *text, const char *inside)
{
	if (*text != '(')
		return text;
	char *end = text + 1 + strspn(text + 1, inside);
	return *end == ')' ? end + 1 : text;
}

static char *after_elapsed_time(char *text)
{
	while (isdigit((uint8_t)*text) || *text == ' ' || *text == '.')
		text++;
	return text;
}

/* The newest releases name no backend. */
bool miopen_find_prefix(char *line, struct miopen_prefix *prefix)
{
	for (char *name = line; (name = find_text(name, NAME)); name++) {
		char *backend = name + strlen(NAME);
		char *end = has_prefix(backend, USUAL_BACKEND)
				    ? backend + strlen(USUAL_BACKEND)
				    : after_parentheses(backend, "HIPOpenCL");
		bool has_backend = end > backend;
		end = after_parentheses(after_elapsed_time(end), DIGITS " .:/TZ+-");
		bool is_whole = *end == ':' && (has_backend || end[1] == ' ' || !end[1]);
		bool is_word = has_backend || name == line || strchr(" \t]:|", name[-1]);
		if (is_word && (is_whole || (has_backend && !*end))) {
			prefix->tid = thread_id_before(line, name);
			prefix->rest = is_whole ? end + 1 + count_blanks(end + 1) : NULL;
			return true;
		}
	}
	return false;
}

struct span miopen_tag_before(const char *line, const char *path)
{
	if (path - line < 2 || !has_prefix(path - 2, ": "))
		return span_of("");
	struct span tag = {path - 2, 0};
	for (; tag.start > line && is_in_name(tag.start[-1]); tag.start--)
		tag.length++;
	return has_prefix(tag.start, "miopen") ? tag : span_of("");
}
