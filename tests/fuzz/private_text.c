/* A command line, and the same bytes as a path to redact. The marker must come through neither. */
#include "base/redaction.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "common/base/secrets.h"
#include "support/fuzz.h"

#include <stdlib.h>
#include <string.h>

/* No name, number, script or module has these characters. */
#define MARKER "\001\002"

static bool never(const char *value, const void *context)
{
	(void)value;
	(void)context;
	return false;
}

static void check_command(const char *words, size_t size)
{
	const struct argument_filter filter = {never, NULL};
	size_t room = SAFE_ARGUMENTS_ROOM(size);
	char *safe = allocate(room);
	size_t length = safe_arguments(&filter, words, size, safe, room);
	size_t at = 0;
	for (size_t given = 0; given < size; given += strlen(words + given) + 1) {
		if (at >= length)
			fuzz_fail("every word has its place", words + given);
		if (at > 0 && strstr(safe + at, MARKER))
			fuzz_fail("text is hidden", safe + at);
		at += strlen(safe + at) + 1;
	}
	free(safe);
}

static void check_redaction(const char *text)
{
	if (!is_redacting()) {
		redaction_add_user("CORP\\alice");
		redaction_add_host("n");
		redaction_add_home("/srv/a " MARKER);
		redaction_start();
	}
	char *given = format_text("%s /srv/a " MARKER "/x", text);
	const char *original = intern_text(given);
	const char *results[] = {redacted_path(original), redacted_text(original)};
	for (size_t i = 0; i < 2; i++) {
		if (strcmp(results[i] + strlen(results[i]) - strlen("~/x"), "~/x") != 0)
			fuzz_fail("a home is replaced after any text", results[i]);
		if (unredacted(results[i]) != original)
			fuzz_fail("the original is known", results[i]);
	}
	free(given);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(allocate(size + 1), data, size);
	check_command(text, size);
	check_redaction(text);
	free(text);
	return 0;
}
