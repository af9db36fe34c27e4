/* A mangled name may refer to its own parts, so a few hundred bytes can stand for gigabytes and
 * hours. The demangler cannot be interrupted, so it runs in a child process with a CPU timer. A cap
 * on its output would not be enough: it can search a pack expansion for minutes before it prints
 * anything. */
#include "base/demangle.h"

#include "base/message.h"
#include "common/base/hash_table.h"
#include "common/base/intern.h"
#include "common/base/prefix.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#define LONGEST_NAME (64 << 10)
/* The child's budget of CPU time. Each name adds a little to what is left, up to the maximum. */
#define MOST_MICROSECONDS 250000
#define MICROSECONDS_FOR_A_NAME 1000

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

static char name[LONGEST_NAME];

static void allow_time(suseconds_t microseconds)
{
	struct itimerval timer;
	getitimer(ITIMER_PROF, &timer);
	timer.it_value.tv_usec = MIN(timer.it_value.tv_usec + microseconds, MOST_MICROSECONDS);
	setitimer(ITIMER_PROF, &timer, NULL);
}

/* Each message, in either direction, is one name with its terminating zero. */
static _Noreturn void answer_names(int asker)
{
	sigset_t none;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPROF, SIG_DFL);
	allow_time(MOST_MICROSECONDS);
	while (recv(asker, name, sizeof name, 0) > 0) {
		allow_time(MICROSECONDS_FOR_A_NAME);
		char *readable = __cxa_demangle(name, NULL, NULL, NULL);
		const char *answer = readable && strlen(readable) < sizeof name ? readable : name;
		send(asker, answer, strlen(answer) + 1, MSG_NOSIGNAL);
		free(readable);
	}
	_exit(EXIT_SUCCESS);
}

/* A failure is not reported here. It makes the first request fail. */
static int start_demangler(void)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return -1;
	if (fork() == 0) {
		close(ends[0]);
		answer_names(ends[1]);
	}
	close(ends[1]);
	return ends[0];
}

static const char *ask_demangler(const char *text)
{
	static enum {
		NOT_STARTED,
		RUNNING,
		STOPPED
	} state;
	static int demangler;

	if (state == STOPPED || strlen(text) >= sizeof name)
		return text;
	if (state == NOT_STARTED)
		demangler = start_demangler();
	state = RUNNING;
	if (send(demangler, text, strlen(text) + 1, MSG_NOSIGNAL) > 0 &&
	    recv(demangler, name, sizeof name, 0) > 0)
		return intern_text(name);
	state = STOPPED;
	print_message("could not demangle %.40s...; C++ names stay mangled from here on", text);
	return text;
}

/* Answers are cached, since every rank of a job has the same kernels. */
const char *demangled(const char *text)
{
	static struct hash_table answers;

	if (!has_prefix(text, "_Z"))
		return text;
	const char **answer = hash_table_obtain(&answers, text_key(text), sizeof *answer);
	if (!*answer)
		*answer = ask_demangler(intern_text(text));
	return *answer;
}
