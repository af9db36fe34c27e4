#include "platform.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "text.h"

static const char *setting(const char *name, const char *native)
{
	const char *value = getenv(name);

	return value ? value : native;
}

const char *platform_tracer(void)
{
	return setting("PLATFORM_TRACER", BUILD_DIR "/libdiagtrace.so");
}

const char *platform_programs(void)
{
	return setting("PLATFORM_PROGRAMS", BUILD_DIR "/tests/programs");
}

const char *platform_libraries(void)
{
	return setting("PLATFORM_LIBRARIES", SYSTEM_LIBDIR);
}

const char *platform_emulator(void)
{
	return setting("PLATFORM_EMULATOR", NULL);
}

bool platform_is_aarch64(void)
{
#ifdef __aarch64__
	return true;
#else
	return platform_emulator() != NULL;
#endif
}

size_t platform_page_size(void)
{
	const char *emulated = platform_emulator() ? getenv("QEMU_PAGESIZE") : NULL;

	return emulated ? strtoul(emulated, NULL, 10) : (size_t)getpagesize();
}

const char *on_platform(const char *text)
{
	const char *done = "";

	for (const char *found; (found = strstr(text, SYSTEM_LIBDIR));) {
		done = formatted("%s%.*s%s", done, (int)(found - text), text, platform_libraries());
		text = found + strlen(SYSTEM_LIBDIR);
	}
	return formatted("%s%s", done, text);
}
