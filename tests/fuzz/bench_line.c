/* A file of lines, as `diag-bench -f` reads it. Each call that it accepts must print as a line that
 * gives the same call again. */
#include "bench/cli/line_file.h"
#include "bench/fft/line.h"
#include "common/base/memstream.h"
#include "common/client/bench_parse.h"
#include "support/fuzz.h"

#include <stdlib.h>
#include <string.h>

static struct request request_for(const void *text, size_t size)
{
	struct request request = {.file = fuzz_file(text, size)};
	read_line_file(&request, &(struct job){0}, (char *[]){NULL});
	return request;
}

static char *line_of(const struct job *job)
{
	struct bench_command command = {job->line.function->routine, job->line.inputs, NULL};
	struct memstream line;
	uint64_t missing;
	print_native_command(memstream_open(&line), &command, &missing);
	fputc('\n', line.stream);
	return memstream_close(&line);
}

static void check_round_trip(const struct job *job)
{
	char *line = line_of(job);
	struct request again = request_for(line, strlen(line));
	if (again.line_count != 1)
		fuzz_fail("a printed line parses", line);
	char *reprinted = line_of(again.lines);
	if (strcmp(line, reprinted) != 0)
		fuzz_fail("a printed line gives the same call", line);
	free(reprinted);
	free(again.lines);
	free(line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct request request = request_for(data, size);
	for (size_t i = 0; i < request.line_count; i++) {
		check_round_trip(&request.lines[i]);
		if (is_fft_job(&request.lines[i]))
			fft_line_read(&(struct fft_line){0}, &request.lines[i],
				      &(struct problem){0});
	}
	free(request.lines);
	return 0;
}
