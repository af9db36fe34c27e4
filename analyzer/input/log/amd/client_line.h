/* Reading a command for rocblas-bench, rocsolver-bench or hipblaslt-bench, whether a library logged
 * it, a person typed it or diag-analyze printed it. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_CLIENT_LINE_H
#define DIAGTRACE_INPUT_LOG_AMD_CLIENT_LINE_H

#include "input/log/amd/client_values.h"
#include "input/log/parse/command_text.h"
#include "input/log/parse/format.h"

struct client_line {
	struct call_draft draft;
	const struct known_form *known; /* NULL if the catalog lacks the function */
	uint64_t given;			/* a bit for each input that a flag gave */
	/* The caller sets the twin key. `vendor_command` is NULL if the draft would print as the
	 * same command, which lets views group calls that differ only in a real scalar. */
	struct log_record record;
	char name[2 * sizeof(struct client_word)]; /* of a function that the catalog lacks */
	size_t own_length; /* where the unknown flags start if respelled; or 0 */
	/* The rebuilt command, with every flag, known or not. It must be last: the cache copies
	 * only the part that is in use. */
	union {
		struct command_text text;
		struct {
			size_t length;
			char command[sizeof((struct command_text){0}.text)];
		};
	};
};

/* Sets the inputs that no single flag gives, and the defaults that the client derives from other
 * values. */
typedef void option_reader(struct call_draft *draft, const struct command_words *words);

/* `name` is where the client's name starts in the line. Gives a record only with LOG_UNDERSTOOD. */
enum log_verdict read_client_line(const struct bench_client *client, const struct log_line *line,
				  const char *name, option_reader *read_options,
				  struct client_line *out);

/* For a client whose commands are reprinted in our spelling (`respells`): prints the command again
 * after the draft has changed, keeping its unknown flags. */
void respell_line(const struct bench_client *client, struct client_line *line);

/* Adds the record of a line that was understood, if the catalog lacks its function. */
bool add_if_uncatalogued(struct log *log, const struct client_line *line);

bool is_commented_out(const struct log_line *line);

#endif
