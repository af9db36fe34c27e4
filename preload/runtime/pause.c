#include "runtime/pause.h"

#include "common/base/count.h"
#include "runtime/message.h"

#include <signal.h>
#include <stdlib.h>
#include <strings.h>

#define NAMED(name) \
	{ \
#name, SIG##name \
	}

static unsigned switches;
static bool is_between_spans;
static int chosen_signal;
static const char *chosen_name;
static void (*installed)(int);

/* The signals that can be caught, less those that a fault raises: returning from the handler would
 * repeat the fault. */
static const struct {
	char name[7];
	int number;
} signals[] = {
	NAMED(HUP),  NAMED(INT),   NAMED(QUIT),	  NAMED(USR1), NAMED(USR2), NAMED(PIPE),
	NAMED(ALRM), NAMED(TERM),  NAMED(CHLD),	  NAMED(CONT), NAMED(TSTP), NAMED(TTIN),
	NAMED(TTOU), NAMED(URG),   NAMED(XCPU),	  NAMED(XFSZ), NAMED(PROF), NAMED(IO),
	NAMED(PWR),  NAMED(WINCH), NAMED(VTALRM),
};

const char *pause_parse_start(const char *value)
{
	switches = strcasecmp(value, "paused") == 0;
	return switches || strcasecmp(value, "recording") == 0 || strcasecmp(value, "idle") == 0
		       ? NULL
		       : "expected paused, idle or recording; recording from the start";
}

static int signal_named(const char *name)
{
	name += strncasecmp(name, "SIG", 3) == 0 ? 3 : 0;
	int base = strncasecmp(name, "RTMIN", 5) == 0	? SIGRTMIN
		   : strncasecmp(name, "RTMAX", 5) == 0 ? SIGRTMAX
							: 0;
	char *end;
	long number = strtol(name + (base ? 5 : 0), &end, 10);
	number = *end || number < -NSIG || number > NSIG ? 0 : base + number;
	if (number >= SIGRTMIN && number <= SIGRTMAX)
		return (int)number;
	for (size_t i = 0; i < COUNT(signals) && !base; i++)
		if (number == signals[i].number || strcasecmp(name, signals[i].name) == 0)
			return signals[i].number;
	return 0;
}

const char *pause_parse_signal(const char *value)
{
	chosen_signal = signal_named(value);
	chosen_name = value;
	return chosen_signal ? NULL
			     : "expected a signal that is safe to catch, such as USR2; using none";
}

unsigned pause_switch_count(void)
{
	return __atomic_load_n(&switches, __ATOMIC_SEQ_CST);
}

void pause_switch(void)
{
	__atomic_fetch_add(&switches, 1, __ATOMIC_SEQ_CST);
}

bool pause_set(bool paused)
{
	unsigned count = pause_switch_count();
	while ((count & 1) != paused)
		if (__atomic_compare_exchange_n(&switches, &count, count + 1, false,
						__ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
			return true;
	return false;
}

bool is_idle(void)
{
	return __atomic_load_n(&is_between_spans, __ATOMIC_SEQ_CST);
}

void idle_set(bool idle)
{
	__atomic_store_n(&is_between_spans, idle, __ATOMIC_SEQ_CST);
}

void pause_reset(void)
{
	__atomic_store_n(&switches, 0, __ATOMIC_SEQ_CST);
}

void pause_install_handler(void (*handler)(int))
{
	struct sigaction action;
	if (!chosen_signal || sigaction(chosen_signal, NULL, &action) != 0)
		return;
	if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) {
		message(MESSAGE_WARNING,
			"DIAGTRACE_SIGNAL=%s: the program has its own handler, so the signal will "
			"not switch recording",
			chosen_name);
		return;
	}
	action = (struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK};
	if (sigaction(chosen_signal, &action, NULL) == 0)
		installed = handler;
}

void pause_check_handler(void)
{
	struct sigaction action;
	if (!installed || sigaction(chosen_signal, NULL, &action) != 0 ||
	    action.sa_handler == installed)
		return;
	installed = NULL;
	message(MESSAGE_WARNING,
		"DIAGTRACE_SIGNAL=%s: the program has set its own handler, so the signal no longer "
		"switches recording",
		chosen_name);
}
