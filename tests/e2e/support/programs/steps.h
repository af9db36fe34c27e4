/* A test program is a table of small steps, and its command line says which to take:
 * `process dot=3 fork dot=4`. */
#ifndef DIAGTRACE_TEST_STEPS_H
#define DIAGTRACE_TEST_STEPS_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct step {
	const char *name;
	void (*take)(const char *operand);
};

#define STEP(name) static void name(__attribute__((unused)) const char *operand)

/* 127 is the shell's status for a command that could not be run. The harness rejects it even when
 * the traced and untraced runs agree. */
static inline void require(bool holds, const char *what)
{
	if (!holds) {
		fprintf(stderr, "failed: %s\n", what);
		exit(127);
	}
}

#define REQUIRE(condition) require(condition, #condition)

static inline int number(const char *operand)
{
	return (int)strtol(operand, NULL, 10);
}

static char **remaining_steps;

/* `steps` ends with an entry that has no name. */
static inline void take_step(const struct step *steps, const char *word)
{
	size_t length = strcspn(word, "=");
	const struct step *step = steps;

	while (step->name &&
	       (strlen(step->name) != length || strncmp(step->name, word, length) != 0))
		step++;
	require(step->name != NULL, word);
	step->take(word + length + (word[length] == '='));
}

static inline int take_steps(const struct step *steps, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (remaining_steps = argv + 1; *remaining_steps;)
		take_step(steps, *remaining_steps++);
	return 0;
}

#endif
