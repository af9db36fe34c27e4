#include "common/probe/process.h"

#include "common/base/count.h"
#include "common/base/secrets.h"
#include "common/probe/launcher.h"

#include <elf.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#define COMMENT ".comment"

static char buffer[FACT_MAX_LENGTH];

static const char *start_folder;

void probe_note_start_folder(const char *folder)
{
	start_folder = folder;
}

/* The program may have changed folder before its first call. */
static bool is_existing_path(const char *value, const void *context)
{
	(void)context;
	return path_exists(value, start_folder) || (*value != '/' && path_exists(value, NULL));
}

static void fact_safe_words(const struct probe *probe, const char *key, const char *words,
			    size_t length)
{
	static char safe[FACT_MAX_LENGTH];

	fact_bytes(probe, key, FACT_LIST, safe,
		   safe_arguments(&(struct argument_filter){is_existing_path, NULL}, words, length,
				  safe, sizeof safe));
}

void probe_launch_command(fact_sink *sink, void *context, const char *words, size_t length)
{
	fact_safe_words(&(struct probe){sink, context, "", "run"}, LAUNCH_COMMAND_FACT, words,
			length);
}

static void probe_command(const struct probe *probe, const char *words, size_t length)
{
	if (keeps_all_arguments())
		fact_bytes(probe, "argv", FACT_LIST, words, length);
	else
		fact_safe_words(probe, "argv", words, length);
	fact_text(probe, KEPT_ARGUMENTS_FACT, keeps_all_arguments() ? "all" : "safe");
}

static bool read_at(int file, void *bytes, size_t size, uint64_t offset)
{
	return pread(file, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* Reads the program's .comment section into the buffer, and gives its length. */
static size_t read_comment_section(int file)
{
	static Elf64_Shdr sections[128];

	Elf64_Ehdr header;
	if (!read_at(file, &header, sizeof header, 0) || header.e_shstrndx >= header.e_shnum ||
	    header.e_shnum > COUNT(sections) ||
	    !read_at(file, sections, header.e_shnum * sizeof *sections, header.e_shoff))
		return 0;
	uint64_t names = sections[header.e_shstrndx].sh_offset;
	for (const Elf64_Shdr *section = sections; section < sections + header.e_shnum; section++) {
		char name[sizeof COMMENT];
		if (section->sh_type == SHT_PROGBITS && !(section->sh_flags & SHF_ALLOC) &&
		    read_at(file, name, sizeof name, names + section->sh_name) &&
		    memcmp(name, COMMENT, sizeof name) == 0 && section->sh_size < sizeof buffer &&
		    read_at(file, buffer, section->sh_size, section->sh_offset))
			return section->sh_size;
	}
	return 0;
}

static void probe_compilers(const struct probe *probe)
{
	int file = probe_open(probe, "/proc/self/exe");
	if (file < 0) {
		fact_unreadable(probe, "compilers");
		return;
	}
	size_t length = read_comment_section(file);
	close(file);
	buffer[length] = '\0';
	for (size_t at = 0; at < length; at += strlen(buffer + at) + 1)
		if (buffer[at])
			parts_add("%s", buffer + at);
	if (length > 0)
		fact_parts(probe, "compilers", FACT_LIST);
	else
		fact_failure(probe, "compilers", "the program has no " COMMENT " section");
}

static void probe_floating_point(const struct probe *probe)
{
#ifdef __x86_64__
	const unsigned flush_to_zero = 1U << 15;
	const unsigned denormals_are_zero = 1U << 6;
	unsigned modes = __builtin_ia32_stmxcsr();
	fact_text(probe, "flush_to_zero", modes & flush_to_zero ? "on" : "off");
	fact_text(probe, "denormals_are_zero", modes & denormals_are_zero ? "on" : "off");
#elif defined __aarch64__
	/* One bit flushes both results and operands to zero, unless the alternate handling is
	 * chosen. */
	const uint64_t flush = 1U << 24;
	const uint64_t alternate_handling = 1U << 1;
	const uint64_t flush_inputs = 1U << 0;
	uint64_t modes;
	__asm__ volatile("mrs %0, fpcr" : "=r"(modes));
	bool inputs = modes & flush_inputs || (modes & flush && !(modes & alternate_handling));
	fact_text(probe, "flush_to_zero", modes & flush ? "on" : "off");
	fact_text(probe, "denormals_are_zero", inputs ? "on" : "off");
#else
	fact_failure(probe, "flush_to_zero", "read only on x86-64 and aarch64");
#endif
}

void probe_invocation(fact_sink *sink, void *context, const char *words, size_t length)
{
	const struct probe probe = {sink, context, "", "run"};

	if (words)
		probe_command(&probe, words, length);
	else
		fact_unreadable(&probe, "argv");
	if (getcwd(buffer, sizeof buffer))
		fact_text(&probe, "directory", buffer);
	else
		fact_errno(&probe, "directory", "getcwd");

	/* With these, a trace can be redacted on another machine. */
	const char *user = probe_variable("USER");
	user = user ? user : probe_variable("LOGNAME");
	if (user)
		fact_text(&probe, "user", user);
	if (probe_variable("HOME"))
		fact_text(&probe, "home", probe_variable("HOME"));
}

void probe_process(fact_sink *sink, void *context)
{
	const struct probe probe = {sink, context, "", "run"};

	int file = probe_open(&probe, "/proc/self/cmdline");
	size_t length = 0;
	for (ssize_t count;
	     file >= 0 && (count = read(file, buffer + length, sizeof buffer - 1 - length)) > 0;)
		length += count;
	if (file >= 0)
		close(file);
	buffer[length] = '\0';
	probe_invocation(sink, context, file >= 0 ? buffer : NULL, length);
	if (launched_as()->size > 1)
		fact_number(&probe, "job_size", (uint64_t)launched_as()->size);
	probe_compilers(&probe);
	probe_floating_point(&probe);
	/* setlocale would take a lock. */
	fact_text(&probe, "numeric_locale", nl_langinfo(_NL_LOCALE_NAME(LC_NUMERIC)));
}
