/* diag-bench commands as a log format. Commands for a vendor's client are read by that vendor's
 * format. */
#include "common/base/intern.h"
#include "common/base/prefix.h"
#include "common/client/bench_parse.h"
#include "input/log/parse/format.h"

#include <string.h>

static bool read_arguments(char *const *word, struct call_draft *draft, struct log_record *record)
{
	struct operand_file file = {0};
	while (*word) {
		const char *flag = *word++;
		bool is_option = has_prefix(flag, "--") && is_own_option(flag + 2);
		if (is_option && !own_option_takes_value(flag + 2))
			continue;
		if (!*word || (!is_option && parse_own_argument(draft, flag, *word)))
			return false;
		if (strcmp(flag, "--lib") == 0)
			record->library = *word;
		if (strcmp(flag, "--data") == 0)
			file.path = intern_text(*word);
		int64_t threads;
		if (strcmp(flag, "--threads") == 0 && span_to_integer(span_of(*word), &threads) &&
		    threads > 0)
			file.threads = (uint64_t)threads;
		word++;
	}
	record->operand_file = file.path ? intern(&file, sizeof file) : NULL;
	return true;
}

static enum log_verdict read_line(struct log *log, void *state, struct log_line *line)
{
	(void)state;
	const char *name = line->marker + strlen(OWN_CLIENT " ");
	struct call_draft draft;
	if (memchr(line->text, '#', line->marker - line->text) ||
	    !draft_start_named(&draft, (struct span){name, strcspn(name, " ")}))
		return strstr(name, "# calls=") && *line->text != '#' ? LOG_NOT_UNDERSTOOD
								      : LOG_NOT_MINE;

	struct command_words command;
	struct log_record record = {.draft = &draft};
	if (!split_command(line->marker, &command) ||
	    !read_arguments(command.words + 2, &draft, &record))
		return LOG_NOT_UNDERSTOOD;
	record.totals = parse_bench_comment(command.comment);
	record.totals.may_be_cut |= line->may_be_cut && !command.comment;
	record.totals.left_out = left_out_by_comment(draft.function->routine, command.comment);
	log_add(log, &record);
	return LOG_UNDERSTOOD;
}

const struct log_format own_bench_log_format = {.markers = {OWN_CLIENT " "}, .read = read_line};
