/* Lines for AMD's bench clients, whether a library logged them or we printed them. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_CLIENT_LINE_H
#define DIAGTRACE_INPUT_LOG_AMD_CLIENT_LINE_H

#include "input/log/amd/client_values.h"
#include "input/log/parse/command_text.h"
#include "input/log/parse/format.h"

struct client_line {
	struct call_draft draft;
	const struct known_form *known; /* NULL if the catalog lacks the function */
	uint64_t given;			/* a bit for each input that a flag gave, and no default */
	/* All but its twin key. It has a vendor's command only where ours would differ, so that
	 * calls that differ in a real alone can be pooled. */
	struct log_record record;
	char name[2 * sizeof(struct client_word)]; /* of a function that the catalog lacks */
	size_t own_length; /* where a respelled command's other flags start, or 0 */
	/* With every flag, known or not. It comes last, as only the part in use is copied. */
	union {
		struct command_text text;
		struct {
			size_t length;
			char command[sizeof((struct command_text){0}.text)];
		};
	};
};

/* Sets the values that options give, and the defaults that the client works out from other values.
 */
typedef void option_reader(struct call_draft *draft, const struct command_words *words);

/* `name` is where the client's name starts in the line. Gives a record only with LOG_UNDERSTOOD. */
enum log_verdict read_client_line(const struct bench_client *client, const struct log_line *line,
				  const char *name, option_reader *read_options,
				  struct client_line *out);

/* Brings the command of a client that respells up to date with the draft. */
void respell_line(const struct bench_client *client, struct client_line *line);

/* Adds the record of a line that was understood, if the catalog lacks its function. */
bool add_if_uncatalogued(struct log *log, const struct client_line *line);

bool is_commented_out(const struct log_line *line);

#endif
