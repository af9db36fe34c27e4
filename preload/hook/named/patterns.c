#include "hook/named/patterns.h"

#include "common/base/cxx_name.h"
#include "runtime/filter.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "writer/trace_file.h"

#include <errno.h>
#include <fnmatch.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE "DIAGTRACE_FUNCTIONS"

struct pattern *named_patterns;
static bool is_first;
static pid_t parsed_in;
static locale_t plain_locale;

void named_patterns_parse(const char *list, bool is_first_process)
{
	is_first = is_first_process;
	parsed_in = getpid();
	plain_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	char *rest = memory_keep_text(list);
	struct pattern **end = &named_patterns;
	for (const char *text; (text = strsep(&rest, PATTERN_SEPARATORS));) {
		if (*text && (*end = memory_keep(sizeof **end))) {
			**end = (struct pattern){.text = text,
						 .literal_length = strcspn(text, "*?[\\")};
			end = &(*end)->next;
		}
	}
}

/* In the program's locale, fnmatch may be slow and may allocate. */
static bool matches(const struct pattern *pattern, const char *name)
{
	if (strncmp(name, pattern->text, pattern->literal_length) != 0)
		return false;
	locale_t programs = uselocale(plain_locale);
	bool is_match = fnmatch(pattern->text, name, 0) == 0;
	uselocale(programs);
	return is_match;
}

struct pattern *named_patterns_match(const char *symbol, bool is_in_libc)
{
	static char qualified[1024];

	bool is_cxx = cxx_qualified_name(symbol, qualified, sizeof qualified);
	struct pattern *best = NULL;
	for (struct pattern *pattern = named_patterns; pattern; pattern = pattern->next) {
		if ((is_in_libc && pattern->literal_length == 0) ||
		    !(matches(pattern, symbol) || (is_cxx && matches(pattern, qualified))))
			continue;
		pattern->has_matched = true;
		best = !best || pattern_is_exact(pattern) ? pattern : best;
	}
	return best;
}

void named_patterns_refuse(struct pattern *pattern, const char *symbol, const char *reason,
			   bool is_in_libc)
{
	bool warns = !pattern->has_warned && (is_first || !is_in_libc);
	pattern->has_warned |= warns;
	message(warns ? MESSAGE_WARNING : MESSAGE_INFO, VARIABLE ": %s is not traced: %s%s", symbol,
		reason,
		warns && !pattern_is_exact(pattern) && message_threshold < MESSAGE_INFO
			? " (DIAGTRACE_LOG_LEVEL=info lists any others)"
			: "");
}

/* A script's small commands and a program's forked children would only repeat the warning. */
void named_patterns_warn_of_unmatched(void)
{
	if (!named_patterns || getpid() != parsed_in || !(is_first || trace_file_exists()))
		return;
	for (const struct pattern *pattern = named_patterns; pattern; pattern = pattern->next)
		if (!pattern->has_matched)
			message(MESSAGE_WARNING,
				VARIABLE ": no library that %s loaded exports a function that "
					 "matches %s",
				program_invocation_short_name, pattern->text);
}
