/* Values as AMD's libraries write them, in any form of log. */
#ifndef DIAGTRACE_INPUT_LOG_AMD_CLIENT_VALUES_H
#define DIAGTRACE_INPUT_LOG_AMD_CLIENT_VALUES_H

#include "common/client/client_form.h"

/* A function's flags for its client, each linked to the field that it sets. */
struct known_form {
	struct client_form form;
	const struct field *fields[MOST_CLIENT_FLAGS]; /* NULL for a fixed flag */
	uint64_t flag_words;			       /* a bit for each input that a flag gives */
	uint64_t size_words;			       /* the same without the reals */
	uint64_t seed;				       /* of its twin keys */
};

/* NULL if the client cannot make this call. It lasts as long as the process. */
const struct known_form *known_form_of(const struct bench_client *client,
				       const struct catalog_function *function);

/* A key that is equal for all the records of one call. `words` has a bit for each input that every
 * form of the log gives. Reals are never used: a profile has none, and a solver's differ in every
 * call. */
uint64_t twin_key_of(const struct known_form *known, const struct call_draft *draft,
		     uint64_t words);

/* For a function that the catalog lacks, whose forms have only its name in common. */
uint64_t twin_key_of_name(struct span name);

static inline uint64_t unknown_inputs(const struct call_draft *draft)
{
	return draft->inputs[draft->function->routine->input_words - 1];
}

bool read_client_value(const struct bench_client *client, struct call_draft *draft,
		       const struct field *field, struct span text);

/* The input that a key of a profile or a trace tree stands for, or NULL. */
const struct field *field_of_key(const struct known_form *known, const struct call_draft *draft,
				 struct span key);

/* Reads a list such as `m: 4, trans: 'N' }`, which ends at `closing`. */
struct pair_list {
	const char *next;
	char closing;
	bool is_closed;
	struct span key;
	struct span value; /* without its quotes */
};

/* False at the end, and where the list is broken. */
bool next_pair(struct pair_list *list);

#endif
