#include "cli/sweep.h"

#include "base/message.h"
#include "cli/launch.h"
#include "cli/scratch_folder.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "model/balance.h"
#include "view/caveats.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LARGEST_TEMPLATE_MIB 64

static volatile sig_atomic_t told_to_end;

/* These are static so that an atexit handler can remove the files. Running out of memory, or
 * failing to launch the program, calls exit from elsewhere. */
static const char *scratch_folder;
static char *written_deck;

static bool fail_on(const char *path)
{
	print_message("%s: %s", path, strerror(errno));
	return false;
}

static bool read_template(struct sweep *sweep)
{
	const size_t limit = (size_t)LARGEST_TEMPLATE_MIB << 20;
	FILE *file = fopen(sweep->template_path, "re");
	if (!file)
		return fail_on(sweep->template_path);
	sweep->template = checked(malloc(limit + 1));
	sweep->template_size = fread(sweep->template, 1, limit + 1, file);
	bool is_read = !ferror(file) || fail_on(sweep->template_path);
	fclose(file);
	if (sweep->template_size > limit)
		print_message("%s: a template may have at most %d MiB", sweep->template_path,
			      LARGEST_TEMPLATE_MIB);
	return is_read && sweep->template_size <= limit;
}

static bool command_has(const struct sweep *sweep, const char *mark)
{
	for (char *const *word = sweep->argv; *word; word++)
		if (strstr(*word, mark))
			return true;
	return false;
}

bool sweep_prepare(struct sweep *sweep)
{
	struct stat status;
	if (sweep->template_path && !read_template(sweep))
		return false;
	if (!sweep->template && (sweep->deck_path || command_has(sweep, DECK_MARK)))
		print_message("a deck is made from a template; give --template FILE");
	else if (sweep->deck_path && lstat(sweep->deck_path, &status) == 0)
		print_message("--deck %s: it exists; not writing over it", sweep->deck_path);
	else if (!command_has(sweep, SIZE_MARK) &&
		 !(sweep->template &&
		   memmem(sweep->template, sweep->template_size, SIZE_MARK, strlen(SIZE_MARK))))
		print_message("neither the command nor a --template has " SIZE_MARK
			      ", so every run would be the same");
	else
		return true;
	return false;
}

static bool skip_mark(const char **text, const char *end, const char *mark)
{
	size_t length = strlen(mark);
	bool found = (size_t)(end - *text) >= length && memcmp(*text, mark, length) == 0;
	*text += found ? length : 0;
	return found;
}

static void print_filled_in(FILE *out, const char *text, size_t length, uint64_t n)
{
	for (const char *end = text + length; text < end;) {
		if (skip_mark(&text, end, SIZE_MARK))
			fprintf(out, "%" PRIu64, n);
		else if (written_deck && skip_mark(&text, end, DECK_MARK))
			fputs(written_deck, out);
		else
			fputc(*text++, out);
	}
}

char *sweep_fill_in(const char *word, uint64_t n)
{
	struct memstream filled;
	print_filled_in(memstream_open(&filled), word, strlen(word), n);
	return memstream_close(&filled);
}

/* The deck gets the template's file name, since a program may look at the extension. */
static bool write_deck(const struct sweep *sweep, uint64_t n)
{
	char *path = sweep->deck_path
			     ? checked(strdup(sweep->deck_path))
			     : format_text("%s/%s", scratch_folder, basename(sweep->template_path));
	FILE *deck = fopen(path, "wxe");
	if (!deck) {
		fail_on(path);
		free(path);
		return false;
	}
	written_deck = path;
	print_filled_in(deck, sweep->template, sweep->template_size, n);
	bool has_failed = ferror(deck);
	return (fclose(deck) == 0 && !has_failed) || fail_on(path);
}

static void remove_files_of_run(void)
{
	if (written_deck)
		unlink(written_deck);
	free(written_deck);
	written_deck = NULL;
	scratch_folder_remove();
}

static bool make_scratch_folder(void)
{
	scratch_folder = scratch_folder_make();
	return scratch_folder != NULL;
}

static char *folder_for_traces(const struct sweep *sweep, const struct problem_size *size)
{
	if (!sweep->kept_folder)
		return format_text("%s/traces.d", scratch_folder);
	if (size->runs == 0)
		return format_text("%s/%" PRIu64, sweep->kept_folder, size->n);
	return format_text("%s/%" PRIu64 ".%zu", sweep->kept_folder, size->n, size->runs + 1);
}

static int launch_at(const struct sweep *sweep, const struct problem_size *size, int input,
		     struct trace_list *traces)
{
	char **argv = NULL;
	size_t count = 0;
	for (char *const *word = sweep->argv; *word; word++)
		APPEND(argv, count, sweep_fill_in(*word, size->n));
	APPEND(argv, count, NULL);
	char *folder = folder_for_traces(sweep, size);
	int status = launch_traced(
		&(struct launch){argv, folder, .is_unattended = true, .input = input}, traces);
	free(folder);
	while (count > 0)
		free(argv[--count]);
	free(argv);
	return status;
}

void mention_what_run_lacks(const struct inputs *inputs, uint64_t n)
{
	struct balance balance = balance_of(inputs);
	if (balance.count < balance.job_size)
		print_message("n = %" PRIu64 " counts only %zu of the job's %" PRIu64
			      " ranks; the others made no call, or their traces are elsewhere",
			      n, balance.count, balance.job_size);
	balance_release(&balance);
	warn_of_caveats(inputs);
}

static void read_run(struct growth *growth, size_t size_index, const struct trace_list *traces)
{
	char **paths = paths_of(traces);
	struct inputs inputs;
	if (inputs_open(&inputs, paths, traces->count)) {
		growth_add_run(growth, size_index, &inputs, true);
		mention_what_run_lacks(&inputs, growth->sizes[size_index].n);
	} else {
		growth_add_failure(growth, size_index, "its traces could not be read");
	}
	inputs_close(&inputs);
	free(paths);
}

static char *describe_failure(int status, const struct trace_list *traces)
{
	if (WIFSIGNALED(status))
		return format_text("the program was killed by signal %d", WTERMSIG(status));
	if (WEXITSTATUS(status) != 0)
		return format_text("the program exited with status %d", WEXITSTATUS(status));
	return traces->count ? NULL : format_text("the program wrote no trace");
}

static bool run_once(const struct sweep *sweep, struct growth *growth, size_t size_index)
{
	const struct problem_size *size = &growth->sizes[size_index];
	if (!make_scratch_folder() || (sweep->template && !write_deck(sweep, size->n)))
		return false;
	bool reads_deck = sweep->template && !sweep->deck_path && !command_has(sweep, DECK_MARK);
	const char *input_path = reads_deck ? written_deck : "/dev/null";
	int input = open(input_path, O_RDONLY | O_CLOEXEC);
	if (input < 0)
		return fail_on(input_path);

	struct trace_list traces = {0};
	int status = launch_at(sweep, size, input, &traces);
	close(input);
	char *failure = describe_failure(status, &traces);
	if (failure)
		growth_add_failure(growth, size_index, failure);
	else if (!told_to_end)
		read_run(growth, size_index, &traces);
	free(failure);
	trace_list_free(&traces);
	return true;
}

/* Repeats are interleaved: each round runs every size once. Otherwise a period in which the machine
 * is slow would affect only some sizes, and distort the fit. */
static bool run_rounds(const struct sweep *sweep, struct growth *growth)
{
	uint64_t total = sweep->repeats * growth->size_count;
	for (uint64_t run = 0; run < total && !told_to_end; run++) {
		size_t size_index = run % growth->size_count;
		if (growth->sizes[size_index].failure)
			continue;
		if (!sweep->is_quiet)
			print_message("run %" PRIu64 " of %" PRIu64 ": n = %" PRIu64, run + 1,
				      total, growth->sizes[size_index].n);
		bool done = run_once(sweep, growth, size_index);
		remove_files_of_run();
		if (!done)
			return false;
	}
	return true;
}

static void note_signal(int number)
{
	told_to_end = number;
}

bool sweep_run(const struct sweep *sweep, struct growth *growth)
{
	static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE};
	sighandler_t before[COUNT(signals)];
	atexit(remove_files_of_run);
	for (size_t i = 0; i < COUNT(signals); i++) {
		before[i] = signal(signals[i], note_signal);
		if (before[i] == SIG_IGN)
			signal(signals[i], SIG_IGN);
	}
	bool done = run_rounds(sweep, growth);
	for (size_t i = 0; i < COUNT(signals); i++)
		signal(signals[i], before[i]);
	if (told_to_end)
		exit_like(W_EXITCODE(0, told_to_end));
	return done;
}
