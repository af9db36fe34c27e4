#include "bench/verify/reference.h"

#include "bench/base/shared_memory.h"
#include "bench/verify/comparison.h"
#include "common/base/allocate.h"
#include "common/probe/system_library.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define ALIGNMENT 64

struct sent_operand {
	enum catalog_type type;
	size_t count;
	struct members members;
	size_t before; /* offsets in the file of operands */
	size_t after;
};

/* A request and its answer, in shared memory. `job` is valid in both processes, since it was
 * allocated before either was forked. */
struct exchange {
	const struct job *job;
	const struct catalog_function *function;
	uint64_t inputs[TRACE_MAX_WORDS]; /* including defaults and queried sizes */
	size_t members;
	const char *served_by;
	const char *blas;
	struct sent_operand operands[CATALOG_MAX_ARGS];
	size_t size;
	uint64_t outputs[TRACE_MAX_WORDS];
	struct assessment assessment;
};

static struct exchange *exchange;
static int operand_file = -1;
static int channel = -1;

/* Debian keeps Netlib's libraries in folders of their own. */
static bool load_system_reference(struct problem *problem)
{
	const char *system = system_library_path("blas");
	const char *end = system ? strrchr(system, '/') : NULL;
	const char *parent = end ? memrchr(system, '/', end - system) : NULL;
	int length = parent ? (int)(parent - system) : 0;
	char *list = format_text("%.*s/blas/libblas.so.3:%.*s/lapack/liblapack.so.3", length,
				 parent ? system : "", length, parent ? system : "");
	bool loaded = libraries_load(list, problem);
	free(list);
	return loaded || FAIL(problem, "there is no reference library: install libblas3 and "
				       "liblapack3, or name one with --reference");
}

static bool is_same_as_reference(const struct catalog_function *function)
{
	struct entry_point entry;
	struct problem problem;
	return library_find(function, &entry, &problem) &&
	       share_text(entry.path) == exchange->served_by &&
	       share_text(library_beneath(function, &entry)) == exchange->blas;
}

static bool answer(struct assessment *assessment)
{
	static struct plain_call plain;
	struct invocation *theirs = &plain.call;
	static struct operand operands[CATALOG_MAX_ARGS];
	char *bytes = mmap(NULL, exchange->size, PROT_READ, MAP_SHARED, operand_file, 0);
	if (bytes == MAP_FAILED)
		return FAIL(&assessment->obstacle,
			    "not enough memory for the reference's operands");
	plain.members = exchange->members;
	draft_start(&theirs->draft, exchange->function);
	memcpy(theirs->draft.inputs, exchange->inputs, sizeof exchange->inputs);
	memcpy(theirs->draft.outputs, exchange->outputs, sizeof exchange->outputs);
	if (is_same_as_reference(exchange->function))
		return FAIL(&assessment->obstacle,
			    "the library is itself the reference; name another with --reference");
	for (size_t i = 0; i < CATALOG_MAX_ARGS; i++) {
		const struct sent_operand *sent = &exchange->operands[i];
		operands[i] = (struct operand){.type = sent->type,
					       .count = sent->count,
					       .members = sent->members,
					       .data = bytes + sent->after,
					       .saved = bytes + sent->before};
		theirs->operands[i] = sent->count ? &operands[i] : NULL;
	}
	compare_with_own(exchange->job, &plain, assessment);
	return true;
}

static _Noreturn void serve(const char *libraries)
{
	struct problem problem;
	bool ready =
		libraries ? libraries_load(libraries, &problem) : load_system_reference(&problem);
	for (char token; read(channel, &token, 1) == 1;) {
		int status = -1;
		pid_t child = ready ? fork_dependent() : -1;
		if (child == 0) {
			answer(&exchange->assessment);
			_exit(EXIT_SUCCESS);
		}
		if (!ready)
			exchange->assessment.obstacle = problem;
		else if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
			(void)FAIL(&exchange->assessment.obstacle, "the reference library crashed");
		if (send(channel, &token, 1, MSG_NOSIGNAL) != 1)
			break;
	}
	_exit(EXIT_SUCCESS);
}

void reference_start(const char *libraries)
{
	int ends[2];
	exchange = allocate_shared(sizeof *exchange);
	operand_file = memfd_create("operands", MFD_CLOEXEC);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return;
	bool is_server = fork_dependent() == 0;
	channel = ends[is_server];
	close(ends[!is_server]);
	if (is_server)
		serve(libraries);
}

static bool send_bytes(const char *bytes, size_t size, size_t *offset)
{
	*offset = exchange->size;
	exchange->size += (size + ALIGNMENT) / ALIGNMENT * ALIGNMENT;
	for (size_t done = 0; done < size;) {
		ssize_t written =
			pwrite(operand_file, bytes + done, size - done, (off_t)(*offset + done));
		if (written <= 0)
			return false;
		done += (size_t)written;
	}
	return true;
}

static bool send_operands(const struct invocation *call)
{
	for (size_t i = 0; i < function_of(call)->arg_count; i++) {
		const struct operand *operand = call->operands[i];
		struct sent_operand *sent = &exchange->operands[i];
		if (!operand || strstr(operand->name, "work"))
			continue;
		*sent = (struct sent_operand){operand->type, .count = operand->count,
					      .members = operand->members};
		if (!send_bytes(operand->data, operand_size(operand), &sent->after))
			return false;
		sent->before = sent->after;
		if (operand->saved &&
		    !send_bytes(operand->saved, operand_size(operand), &sent->before))
			return false;
	}
	return true;
}

void check_against_reference(const struct job *job, const struct plain_call *plain,
			     struct assessment *assessment)
{
	const struct invocation *call = &plain->call;
	char token = 0;
	*exchange = (struct exchange){
		.job = job,
		.function = function_of(call),
		.members = plain->members,
		.served_by = share_text(call->entry.path),
		.blas = share_text(library_beneath(function_of(call), &call->entry)),
		.size = ALIGNMENT,
	};
	memcpy(exchange->inputs, call->draft.inputs, sizeof exchange->inputs);
	memcpy(exchange->outputs, call->draft.outputs, sizeof exchange->outputs);
	if (!send_operands(call))
		(void)FAIL(&assessment->obstacle, "cannot pass the operands to the reference: %s",
			   strerror(errno));
	else if (send(channel, &token, 1, MSG_NOSIGNAL) != 1 ||
		 TEMP_FAILURE_RETRY(read(channel, &token, 1)) != 1)
		(void)FAIL(&assessment->obstacle, "the reference's process has ended");
	else
		*assessment = exchange->assessment;
	if (ftruncate(operand_file, 0) != 0)
		(void)FAIL(&assessment->obstacle, "cannot pass the operands to the reference");
}
