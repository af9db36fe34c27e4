#include "view/tune.h"
#include "base/message.h"
#include "cli/gate_options.h"
#include "cli/launch.h"
#include "cli/output.h"
#include "cli/scratch_folder.h"
#include "cli/timed_run.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/intern.h"
#include "common/call/call_text.h"
#include "findings/settings_to_try.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define USUAL_RUNS 5
#define MOST_RUNS 1000

static const char usage[] =
	"Usage: diag-analyze tune [OPTIONS] -- PROGRAM [ARGUMENT...]\n"
	"\n"
	"Traces a program once, then times it untraced under each setting that the trace "
	"suggests.\n"
	"Whatever the program does, such as writing files, is repeated in every run.\n"
	"\n"
	"  --runs N                 the most runs under each setting (5)\n"
	"  --timeout SECONDS        kill a run that takes longer (never)\n"
	"  --lib PATH               also try this BLAS or LAPACK, by preloading it; may be "
	"repeated\n"
	"  --format text|json|csv\n"
	"  -o, --output FILE\n";

static struct timed_run run_or_end(const struct run_request *request)
{
	struct timed_run run;
	int signal_number = run_timed(request, &run);
	if (signal_number) {
		scratch_folder_remove();
		exit_like(W_EXITCODE(0, signal_number));
	}
	return run;
}

/* The loader only warns of a file that it cannot preload, and the trial would then time nothing
 * new. */
static const char *setting_for_library(const char *given)
{
	char *path = realpath(given, NULL);
	FILE *file = path ? fopen(path, "re") : NULL;
	char magic[SELFMAG];
	const char *fault =
		!file ? strerror(errno)
		: fread(magic, 1, SELFMAG, file) != SELFMAG || memcmp(magic, ELFMAG, SELFMAG) != 0
			? "it is not a shared library"
		: strpbrk(path, " :") ? "LD_PRELOAD cannot take a path with a space or a colon"
				      : NULL;
	if (fault) {
		print_message("--lib %s: %s", given, fault);
		exit(EXIT_USAGE);
	}
	const char *others = getenv("LD_PRELOAD");
	char *setting = others && *others ? format_text("LD_PRELOAD=%s:%s", path, others)
					  : format_text("LD_PRELOAD=%s", path);
	const char *interned = intern_text(setting);
	free(setting);
	fclose(file);
	free(path);
	return interned;
}

static bool has_files(const char *folder)
{
	struct dirent **names;
	int count = scandir(folder, &names, NULL, NULL);
	for (int i = 0; i < count; i++)
		free(names[i]);
	if (count >= 0)
		free((void *)names);
	return count > 2;
}

/* `run` does the tracing, so that the timeout and the hiding of output are those of a trial. */
static bool trace_once(const struct options *options, double timeout_seconds, struct trials *trials,
		       struct timed_run *traced)
{
	static const char *const prefix[] = {"diag-analyze", "run", "--"};
	const char *folder = scratch_folder_make();
	if (!folder)
		return false;
	char **argv =
		(char **)allocate((COUNT(prefix) + options->operand_count + 1) * sizeof *argv);
	memcpy((void *)argv, (const void *)prefix, sizeof prefix);
	memcpy((void *)(argv + COUNT(prefix)), (const void *)options->operands,
	       options->operand_count * sizeof *argv);
	char *output = format_text("DIAGTRACE_OUTPUT=%s/", folder);
	const char *settings[] = {output, "DIAGTRACE_MODE=summary", NULL};
	struct timed_run run = run_or_end(
		&(struct run_request){argv, settings, timeout_seconds, "/proc/self/exe", true});
	int code = WIFEXITED(run.status) ? WEXITSTATUS(run.status) : 0;
	bool started = code != NOT_FOUND && code != CANNOT_EXECUTE;
	*traced = run;
	if (!started)
		print_message("the program gave exit status %d, which says that it could not start",
			      code);
	if (started && run.status != 0 && !run.timed_out)
		print_message("the program failed, so the times will be those of a failing run");
	if (started && has_files(folder)) {
		struct inputs inputs;
		if (inputs_open(&inputs, (char *[]){(char *)folder}, 1))
			add_settings_to_try(trials, &inputs);
		inputs_close(&inputs);
	}
	scratch_folder_remove();
	free(output);
	free((void *)argv);
	return started;
}

/* Each round runs every setting once, starting from a different one, so that a period in which the
 * machine is slow favours none of them. Gives false if the program does not repeat what it did. */
static bool run_rounds(char *const *argv, size_t rounds, double timeout_seconds,
		       const struct timed_run *traced, struct trials *trials)
{
	print_message("up to %zu more runs, %zu for each of %zu settings", rounds * trials->count,
		      rounds, trials->count);
	for (size_t round = 0; round < rounds && trials_have_rival(trials); round++) {
		for (size_t i = 0; i < trials->count; i++) {
			struct trial *trial = &trials->items[(round + i) % trials->count];
			if (trial->is_dropped)
				continue;
			const char *settings[] = {trial->setting, NULL};
			struct timed_run run = run_or_end(&(struct run_request){
				argv, settings, .timeout_seconds = timeout_seconds});
			if (!trial->setting && !run.timed_out && !traced->timed_out &&
			    run.status != traced->status) {
				print_message("the program's exit status changed when it was run "
					      "again, so its runs cannot be compared; does it "
					      "depend on files that it writes?");
				return false;
			}
			trial_add_run(trial, run);
			print_message("round %zu of %zu, %s: %s", round + 1, rounds,
				      trial->setting ? trial->setting : "as given",
				      run.timed_out ? "timed out"
						    : duration_text(run.wall_ns).text);
		}
		trials_drop_losers(trials);
	}
	return true;
}

static int execute(struct options *options)
{
	double timeout_seconds = read_limit_option(options, "timeout", "s", 0);
	double runs = read_limit_option(options, "runs", "", USUAL_RUNS);
	if (runs < 1 || runs > MOST_RUNS || runs != (double)(size_t)runs) {
		print_message("--runs: expected a whole number from 1 to %d", MOST_RUNS);
		exit_for_usage();
	}
	struct trials trials = {0};
	trials_add(&trials, NULL);
	for (size_t i = 0; i < options->repeated_count; i++)
		options->repeated_values[i] = setting_for_library(options->repeated_values[i]);
	struct timed_run traced = {0};
	if (!output_check(options)) {
		trials_release(&trials);
		return EXIT_USAGE;
	}
	print_message("one traced run will choose the settings, and at most %zu more will time "
		      "them; the program's side effects will repeat in each run",
		      (size_t)runs * (MOST_TRIALS + options->repeated_count));
	bool is_done = trace_once(options, timeout_seconds, &trials, &traced);
	for (size_t i = 0; i < options->repeated_count; i++)
		trials_add(&trials, options->repeated_values[i]);
	if (is_done && trials.count > 1)
		is_done = run_rounds(options->operands, (size_t)runs, timeout_seconds, &traced,
				     &trials);
	is_done = is_done && output_open(options, &(struct inputs){0});
	if (is_done) {
		print_trials(&options->view, &trials);
		is_done = output_close(options);
	}
	trials_release(&trials);
	return is_done ? EXIT_SUCCESS : EXIT_USAGE;
}

const struct command tune_command = {
	.name = "tune",
	.summary = "time a program under the settings that its trace suggests",
	.execute = execute,
	.runs_program = true,
	.usage = usage,
	.own_options = {{"runs", "N"}, {"timeout", "SECONDS"}, {"lib", "FILE"}},
	.repeatable_option = "lib",
};
