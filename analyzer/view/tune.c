#include "view/tune.h"

#include "common/base/safe_text.h"
#include "view/table.h"

#include <string.h>

static struct cell same_output_cell(const struct trials *trials, const struct trial *trial)
{
	enum sameness output = trial_output(trials, trial);
	return output == CANNOT_TELL ? UNKNOWN_CELL : boolean_cell(output == SAME);
}

static struct cell run_cell(const struct trial *trial, bool is_slowest)
{
	return trial->run_count
		       ? time_cell(trial->runs[is_slowest ? trial->run_count - 1 : 0].wall_ns, true)
		       : UNKNOWN_CELL;
}

static void print_setting(FILE *out, const struct trials *trials, const struct trial *trial)
{
	print_plain(out, trial->setting ? trial->setting : "as given");
	if (trial_timed_out(trial))
		fputs(" (timed out)", out);
	else if (!trial_has_same_status(trials, trial))
		fputs(" (its exit status differs)", out);
	else if (trial->is_dropped)
		fputs(" (dropped as slower)", out);
	else if (trial_speedup(trials, trial) > 1 && !trial_wins(trials, trial))
		fputs(" (within the noise)", out);
	if (trial_output(trials, trial) == DIFFERENT)
		fputs(" (its output differs)", out);
}

static void describe_trial(struct table *table, const void *row)
{
	const struct trial *trial = row;
	const struct trials *trials = table->context;
	JSON_COLUMN(table, "env", json_cell(setting_json(trial->setting)));
	CSV_COLUMN(table, "env", text_cell(trial->setting));
	COLUMN(table, "runs", "runs", 4, count_cell(trial->run_count));
	COLUMN(table, "median_ns", "median", 8, time_cell(trial_median_ns(trial), false));
	COLUMN(table, "min_ns", "fastest", 8, run_cell(trial, false));
	COLUMN(table, "max_ns", "slowest", 8, run_cell(trial, true));
	COLUMN(table, "speedup", "speed-up", 9, measure_cell(trial_speedup(trials, trial)));
	DATA_COLUMN(table, "same_output", same_output_cell(trials, trial));
	DATA_COLUMN(table, "same_status", boolean_cell(trial_has_same_status(trials, trial)));
	DATA_COLUMN(table, "timed_out", boolean_cell(trial_timed_out(trial)));
	LAST_TEXT_COLUMN(table, "setting", print_setting(table->out, trials, trial));
}

static void print_conclusion(FILE *out, const struct trials *trials)
{
	const struct trial *best = trials_best(trials);
	fputc('\n', out);
	if (trials->items->run_count > 1 && !trial_timed_out(trials->items) &&
	    trial_output(trials, trials->items) == CANNOT_TELL)
		fputs("The program's output changes from run to run, so it was not compared.\n",
		      out);
	const struct timed_run *given = trials->items->runs;
	if (!given->timed_out && given->status != 0)
		fputs("The program fails as given, so these are the times of failing runs.\n", out);
	if (!trials_have_rival(trials)) {
		fputs("Every setting was slower, failed or timed out.\n", out);
	} else if (trials->items->run_count < FEWEST_RUNS_TO_JUDGE) {
		fprintf(out, "It takes %d runs to tell a gain from noise.\n", FEWEST_RUNS_TO_JUDGE);
	} else if (!best) {
		fputs("No setting was faster by more than the noise.\n", out);
	} else {
		int name_length = (int)strcspn(best->setting, "=") + 1;
		fprintf(out, "This makes it %s%.2f times as fast:\nexport %.*s",
			trial_timed_out(trials->items) ? "at least " : "",
			trial_speedup(trials, best), name_length, best->setting);
		print_shell_word(out, best->setting + name_length);
		fputc('\n', out);
	}
}

void print_trials(const struct view *view, const struct trials *trials)
{
	struct table table = table_of(view, describe_trial, trials);
	if (view->format == FORMAT_TEXT && trials->count == 1) {
		fputs("The run suggests no setting to try.\n", view->out);
		return;
	}
	fputs(view->format == FORMAT_JSON ? "{\"trials\":[" : "", view->out);
	table_print_headings(&table);
	for (size_t i = 0; i < trials->count; i++)
		table_print_row(&table, &trials->items[i]);
	if (view->format == FORMAT_TEXT)
		print_conclusion(view->out, trials);
	if (view->format == FORMAT_JSON) {
		const struct trial *best = trials_best(trials);
		fputs("\n],\"best\":", view->out);
		json_print(view->out,
			   best ? row_json(describe_trial, trials, best) : cJSON_CreateNull());
		fputs("}\n", view->out);
	}
}
