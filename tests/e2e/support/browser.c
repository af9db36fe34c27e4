#include "browser.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Ends a test whose browser hangs. */
#define TIMEOUT_S 120

static struct {
	pid_t pid;
	FILE *commands;
	FILE *replies;
	const char *session;
	int last_id;
	bool has_loaded;
} browser;

static __attribute__((noreturn)) void become_browser(const char *path, int commands, int replies)
{
	int log = open(scratch_path("chromium.log"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	commands = fcntl(commands, F_DUPFD_CLOEXEC, 5);
	replies = fcntl(replies, F_DUPFD_CLOEXEC, 5);
	dup2(commands, 3);
	dup2(replies, 4);
	/* Chromium's sandbox refuses root and most containers. No host name resolves, so the
	 * browser stays offline. */
	execl(path, path, "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
	      "--remote-debugging-pipe", "--no-first-run", "--disable-background-networking",
	      "--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server",
	      "--window-size=1200,900", formatted("--user-data-dir=%s", scratch_path("chromium")),
	      "about:blank", NULL);
	_exit(127);
}

static const cJSON *read_message(void)
{
	char *text = NULL;
	size_t capacity = 0;

	cr_assert(getdelim(&text, &capacity, '\0', browser.replies) > 0, "Chromium has ended:\n%s",
		  read_file("chromium.log", NULL));

	const cJSON *message = parse_json(text);
	const char *event = cJSON_GetStringValue(json_find(message, "method"));

	if (event) {
		cr_assert(strcmp(event, "Runtime.exceptionThrown") != 0 &&
				  !strstr(text, "Content Security Policy"),
			  "%s", text);
		browser.has_loaded |= strcmp(event, "Page.loadEventFired") == 0;
	}
	free(text);
	return message;
}

static const cJSON *send_command(const char *method, cJSON *parameters)
{
	cJSON *command = cJSON_CreateObject();

	cJSON_AddNumberToObject(command, "id", ++browser.last_id);
	cJSON_AddStringToObject(command, "method", method);
	cJSON_AddItemToObject(command, "params", parameters);
	if (browser.session)
		cJSON_AddStringToObject(command, "sessionId", browser.session);
	fprintf(browser.commands, "%s%c", cJSON_PrintUnformatted(command), '\0');
	fflush(browser.commands);

	const cJSON *reply = read_message();

	while (!json_find(reply, "id"))
		reply = read_message();
	cr_assert(json_find(reply, "result"), "%s: %s", method, cJSON_PrintUnformatted(reply));
	return json_at(reply, "result");
}

const cJSON *tell_browser(const char *method, const char *parameters)
{
	return send_command(method, parse_quoted_json(parameters));
}

static void start_browser(void)
{
	const char *path = require_command("chromium", "chromium");
	int commands[2] = {-1, -1};
	int replies[2] = {-1, -1};

	scratch_folder();
	cr_assert(pipe2(commands, O_CLOEXEC) == 0 && pipe2(replies, O_CLOEXEC) == 0);
	browser.pid = fork();
	if (browser.pid == 0)
		become_browser(path, commands[0], replies[1]);
	cr_assert(browser.pid > 0);
	alarm(TIMEOUT_S);
	close(commands[0]);
	close(replies[1]);
	browser.commands = fdopen(commands[1], "w");
	browser.replies = fdopen(replies[0], "r");

	const cJSON *tab = tell_browser("Target.createTarget", "{'url':'about:blank'}");
	const char *target =
		formatted("{'targetId':'%s','flatten':true}", json_string(tab, "targetId"));

	browser.session = json_string(tell_browser("Target.attachToTarget", target), "sessionId");
	tell_browser("Emulation.setFocusEmulationEnabled", "{'enabled':true}");
	tell_browser("Runtime.enable", "{}");
	tell_browser("Log.enable", "{}");
	tell_browser("Page.enable", "{}");
}

void close_browser(void)
{
	if (browser.pid > 0) {
		kill(-browser.pid, SIGKILL);
		waitpid(browser.pid, NULL, 0);
	}
}

void open_page(const char *name)
{
	if (!browser.pid)
		start_browser();
	browser.has_loaded = false;
	tell_browser("Page.navigate", formatted("{'url':'file://%s'}", scratch_path(name)));
	while (!browser.has_loaded)
		read_message();
	/* The load event may have come from the empty tab, so ask the page itself. */
	evaluate("new Promise(done => document.readyState == 'complete' ? done()"
		 " : addEventListener('load', done))");
}

const char *evaluate(const char *script)
{
	cJSON *parameters = parse_json("{\"awaitPromise\":true,\"userGesture\":true}");

	cJSON_AddStringToObject(parameters, "expression",
				formatted("Promise.resolve(%s).then(String)", script));

	const cJSON *result = send_command("Runtime.evaluate", parameters);

	cr_assert(!json_find(result, "exceptionDetails"), "%.500s: %s", script,
		  cJSON_PrintUnformatted(result));
	return json_string(result, "result.value");
}

const char *texts(const char *selector)
{
	return evaluate(formatted("[...document.querySelectorAll(`%s`)]"
				  ".filter(node => node.checkVisibility())"
				  ".map(node => node.textContent).join('|')",
				  selector));
}

void click(const char *selector)
{
	const char *place = evaluate(
		formatted("(node => { node.scrollIntoView({block: 'center'});"
			  " const box = node.getBoundingClientRect();"
			  " return `'x':${box.x + box.width / 2},'y':${box.y + box.height / 2}`;"
			  " })(document.querySelector(`%s`))",
			  selector));

	for (int i = 0; i < 2; i++)
		tell_browser("Input.dispatchMouseEvent",
			     formatted("{'type':'%s','button':'left','clickCount':1,%s}",
				       i ? "mouseReleased" : "mousePressed", place));
}

/* The browser's own handling of a key goes by its code or its text, and not by its name. */
static const char *meaning_of(const char *key)
{
	if (strcmp(key, "Tab") == 0)
		return ",'windowsVirtualKeyCode':9";
	if (strcmp(key, "Enter") == 0)
		return ",'windowsVirtualKeyCode':13,'text':'\\r'";
	return key[1] ? "" : formatted(",'text':'%s'", key);
}

void press(const char *keys)
{
	char *rest = formatted("%s", keys);

	for (const char *key; (key = strsep(&rest, " "));) {
		tell_browser("Input.dispatchKeyEvent",
			     formatted("{'type':'keyDown','key':'%s'%s}", key, meaning_of(key)));
		tell_browser("Input.dispatchKeyEvent",
			     formatted("{'type':'keyUp','key':'%s'}", key));
	}
}

void type_text(const char *text)
{
	cJSON *parameters = cJSON_CreateObject();

	cJSON_AddStringToObject(parameters, "text", text);
	send_command("Input.insertText", parameters);
}
