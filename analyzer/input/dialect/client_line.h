/* Lines for AMD's bench clients, whether a library logged them or we printed them. */
#ifndef DIAGTRACE_CLIENT_LINE_H
#define DIAGTRACE_CLIENT_LINE_H

#include "common/bench_parse.h"
#include "input/dialect/client_values.h"
#include "input/log_dialect.h"

struct client_line {
	struct call_draft draft;
	const struct known_form *known;
	/* All but its twin key. It has a vendor's command only where ours would differ, so that
	 * calls that differ in a real alone can be pooled. */
	struct log_record record;
	char command[2048]; /* rebuilt from checked words */
	size_t length;
};

/* Sets the values that options give. */
typedef void option_reader(struct call_draft *draft, const struct command_words *words);

/* `name` is where the client's name starts in the line. Gives a record only with LOG_UNDERSTOOD. */
enum log_verdict read_client_line(const struct bench_client *client, const struct log_line *line,
				  const char *name, option_reader *read_options,
				  struct client_line *out);

/* The word after the flag, the empty string if it is last, or NULL if it is absent. */
const char *word_after(const struct command_words *words, const char *flag);

bool is_commented_out(const struct log_line *line);

#endif
