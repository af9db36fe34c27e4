#include "init/variables.h"

#include "common/base/count.h"
#include "common/base/prefix.h"
#include "common/base/secrets.h"
#include "common/base/size_text.h"
#include "common/format/span.h"
#include "common/format/trace_encoding.h"
#include "common/probe/process.h"
#include "common/probe/system_probe.h"
#include "features/live/observer.h"
#include "features/stacks/observer.h"
#include "hook/named/patterns.h"
#include "hook/patching/stubs.h"
#include "record/named_calls.h"
#include "record/observer.h"
#include "runtime/environment.h"
#include "runtime/filter.h"
#include "runtime/memory.h"
#include "runtime/message.h"
#include "runtime/pause.h"
#include "runtime/settings.h"
#include "runtime/span/leader.h"
#include "writer/trace_name.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define PREFIX "DIAGTRACE_"

static char scratch[PATH_MAX];

static const char *parse_log_level(const char *value)
{
	static const char *const names[] = {"quiet", "error", "warning", "info", "debug"};
	for (size_t level = 0; level < COUNT(names); level++) {
		if (strcasecmp(value, names[level]) == 0) {
			message_threshold = (enum message_level)level;
			return NULL;
		}
	}
	return "expected quiet, error, warning, info or debug; using warning";
}

static const char *parse_output(const char *value)
{
	if (!trace_name_expand(value, scratch, sizeof scratch))
		return "expected a path with only %p, %h, %r, %% and %q{VAR} for a variable that "
		       "is "
		       "set; writing " TRACE_DEFAULT_NAME;
	settings.output = value;
	return NULL;
}

static const char *parse_patterns(const char *value, const char **patterns)
{
	*patterns = value;
	const char *unmatched = filter_first_unmatched(value);
	if (!unmatched)
		return NULL;
	(void)snprintf(scratch, sizeof scratch, "no function or family matches %s", unmatched);
	return scratch;
}

static const char *parse_include(const char *value)
{
	return parse_patterns(value, &settings.include);
}

static const char *parse_exclude(const char *value)
{
	return parse_patterns(value, &settings.exclude);
}

static const char *parse_levels(const char *value)
{
	char *end;
	long long levels = strtoll(value, &end, 10);
	if (!*end && levels >= 1)
		settings.levels = levels < UINT32_MAX ? (uint32_t)levels : UINT32_MAX;
	else if (strcasecmp(value, "all") == 0)
		settings.levels = UINT32_MAX;
	else
		return "expected a number from 1; recording all levels";
	return NULL;
}

static const char *parse_max_size(const char *value)
{
	return parse_size(value, &settings.max_size) ? NULL
						     : "expected a size such as 200M; using 1G";
}

static const char *parse_mode(const char *value)
{
	settings.summarises = strcasecmp(value, "summary") == 0;
	return settings.summarises || strcasecmp(value, "trace") == 0
		       ? NULL
		       : "expected trace or summary; using trace";
}

static const char *parse_detail(const char *value)
{
	settings.records_all = strcasecmp(value, "all") == 0;
	return settings.records_all || strcasecmp(value, "auto") == 0
		       ? NULL
		       : "expected auto or all; using auto";
}

static const char *parse_patch(const char *value)
{
	if (strcmp(value, "1") != 0)
		return strcmp(value, "0") == 0 ? NULL : "expected 0 or 1; using 0";
	settings.patches = CAN_PATCH;
	return CAN_PATCH ? NULL : "patching is supported only on x86-64; ignoring it";
}

static bool should_complain(void);

static const char *parse_functions(const char *value)
{
	named_calls_show_to(&live_observer);
	named_calls_show_to(&stacks_observer);
	named_patterns_parse(value, should_complain());
	return NULL;
}

/* The log level is first, since it governs the warnings about the others. */
static const struct variable core_variables[] = {
	{PREFIX "LOG_LEVEL", parse_log_level},
	{PREFIX "OUTPUT", parse_output},
	{PREFIX "INCLUDE", parse_include},
	{PREFIX "EXCLUDE", parse_exclude},
	{PREFIX "FUNCTIONS", parse_functions},
	{PREFIX "LEVELS", parse_levels},
	{PREFIX "DETAIL", parse_detail},
	{PREFIX "PATCH", parse_patch},
	{PREFIX "MODE", parse_mode},
	{PREFIX "MAX_SIZE", parse_max_size},
	{PREFIX "ARGS", secrets_parse_setting},
	{PREFIX "START", pause_parse_start},
	{PREFIX "SIGNAL", pause_parse_signal},
	{NULL, NULL},
};

static bool is_named(const char *entry, const char *name)
{
	return has_prefix(entry, name) && entry[strlen(name)] == '=';
}

static bool is_users_setting(const char *entry)
{
	return has_prefix(entry, PREFIX) && !is_named(entry, PREFIX "RUN") &&
	       !is_named(entry, PREFIX "WARNED") && !is_named(entry, PREFIX "UNTRACED") &&
	       !is_named(entry, LEADER_VARIABLE);
}

static const struct variable *find_among(const struct variable *list, const char *entry)
{
	for (; list && list->name; list++)
		if (is_named(entry, list->name))
			return list;
	return NULL;
}

/* Takes NAME=VALUE, and gives NULL if that is no setting. */
static const struct variable *variable_of(const char *entry)
{
	FOR_EACH_OBSERVER(observer, all_observers)
		if (find_among(observer->variables, entry))
			return find_among(observer->variables, entry);
	return find_among(core_variables, entry);
}

/* A script starts many processes with the same settings, and one warning about them is enough. The
 * first to warn passes a hash of the settings to its children in DIAGTRACE_WARNED. */
static bool should_complain(void)
{
	static enum {
		UNDECIDED,
		YES,
		NO
	} answer;

	if (answer == UNDECIDED) {
		uint64_t sum = 0;
		for (char **entry = environ; *entry; entry++)
			if (is_users_setting(*entry))
				sum += hash_bytes(0, *entry, strlen(*entry));
		char fingerprint[17];
		(void)snprintf(fingerprint, sizeof fingerprint, "%" PRIx64, sum);
		const char *warned = environment_get(PREFIX "WARNED");
		answer = warned && strcmp(warned, fingerprint) == 0 ? NO : YES;
		if (!is_idle())
			environment_set(PREFIX "WARNED", fingerprint);
	}
	return answer == YES;
}

static void read_list(const struct variable *list)
{
	for (; list && list->name; list++) {
		/* Copied, because a program that sets its title writes over its environment. */
		const char *value = environment_get(list->name);
		value = value ? memory_keep_text(value) : NULL;
		const char *problem = value ? list->parse(value) : NULL;
		if (problem && should_complain())
			message(MESSAGE_WARNING, "%s=%s: %s", list->name, value, problem);
	}
}

/* Each is given as it would be in the environment, with its default. */
static const char *const span_defaults[SPAN_VARIABLE_COUNT] = {
	PREFIX "CHECK=off",  PREFIX "LEVELS=all",  PREFIX "DETAIL=auto",
	PREFIX "MODE=trace", PREFIX "MAX_SIZE=1G",
};

static struct span_variables in_effect;

void variables_for_span(struct span_variables *variables)
{
	for (unsigned i = 0; i < SPAN_VARIABLE_COUNT; i++) {
		const char *value = environment_get(variable_of(span_defaults[i])->name);
		(void)snprintf(variables->values[i], sizeof variables->values[i], "%s",
			       value ? value : "");
	}
}

/* A variable that has not changed must not undo what the program has set by a call. */
void variables_apply(const struct span_variables *variables)
{
	for (unsigned i = 0; i < SPAN_VARIABLE_COUNT; i++) {
		const struct variable *variable = variable_of(span_defaults[i]);
		const char *value = variables->values[i];
		if (strcmp(value, in_effect.values[i]) == 0)
			continue;
		variable->parse(strchr(span_defaults[i], '=') + 1);
		const char *problem = *value ? variable->parse(value) : NULL;
		if (problem)
			message(MESSAGE_WARNING, "%s=%s: %s", variable->name, value, problem);
	}
	in_effect = *variables;
}

void variables_read(void)
{
	variables_for_span(&in_effect);
	if (getcwd(scratch, sizeof scratch))
		settings.start_directory = memory_keep_text(scratch);
	probe_note_start_folder(settings.start_directory);
	read_list(core_variables);
	FOR_EACH_OBSERVER(observer, all_observers)
		read_list(observer->variables);
	for (char **entry = environ; *entry; entry++)
		if (is_users_setting(*entry) && !variable_of(*entry) && should_complain())
			message(MESSAGE_WARNING, "%.*s is not a setting; ignoring it",
				(int)strcspn(*entry, "="), *entry);
}
