#include "files.h"

#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform.h"
#include "skip.h"
#include "text.h"

/* Only Criterion's runner process learns whether a test passed, so it removes the scratch folder.
 * It and the test must both be able to work out this name. */
static char *scratch_name(const struct criterion_test *test, pid_t runner)
{
	const char *parent = getenv("TMPDIR");

	return formatted("%s/diagtrace-test.%d.%s.%s", parent && *parent ? parent : "/tmp", runner,
			 test->category, test->name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status;
	(void)kind;
	(void)walk;
	(void)remove(path);
	return 0;
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

ReportHook(POST_TEST)(struct criterion_test_stats *stats)
{
	char *folder = scratch_name(stats->test, getpid());

	if (stats->test_status != CR_STATUS_FAILED)
		remove_tree(folder);
	else if (access(folder, F_OK) == 0)
		(void)fprintf(stderr, "kept %s\n", folder);
	free(folder);
}

const char *scratch_folder(void)
{
	static const char *folder;

	if (!folder) {
		char *name = scratch_name(criterion_current_test, getppid());

		remove_tree(name);
		cr_assert(mkdir(name, 0700) == 0, "cannot make %s: %s", name, strerror(errno));
		folder = realpath(name, NULL);
		free(name);
	}
	return folder;
}

static const char *resolve(const char *folder, const char *name)
{
	return name[0] == '/' ? name : formatted("%s/%s", folder, name);
}

const char *scratch_path(const char *name)
{
	return resolve(scratch_folder(), name);
}

const char *source_path(const char *name)
{
	return resolve(SOURCE_DIR, name);
}

const char *build_path(const char *name)
{
	return resolve(BUILD_DIR, name);
}

static bool has_word(const char *words, const char *word)
{
	return strstr(formatted(" %s ", words), formatted(" %s ", word)) != NULL;
}

/* `make test-quick` names the programs that it did not build. */
const char *program_path(const char *name)
{
	const char *unbuilt = getenv("TEST_UNBUILT");

	if (unbuilt && has_word(unbuilt, name))
		leave_out_of_quick_tier();
	return resolve(platform_programs(), name);
}

/* These are part of every Debian system, or come with what `scripts/setup quick` installs. */
static void need_package(const char *package)
{
	if (!has_word("binutils bsdutils libblas3 libgomp1 liblapack3 python3 util-linux", package))
		leave_out_of_quick_tier();
}

const char *require_system_file(const char *name, const char *package)
{
	const char *path = resolve(platform_libraries(), name);

	need_package(package);
	if (!file_exists(path))
		skip_test("%s is missing; install %s", path, package);
	return path;
}

const char *require_command(const char *name, const char *package)
{
	const char *folders = getenv("PATH");

	need_package(package);
	while (folders && *folders) {
		int length = (int)strcspn(folders, ":");
		const char *path = formatted("%.*s/%s", length, folders, name);

		if (path[0] == '/' && access(path, X_OK) == 0)
			return path;
		folders += length + (folders[length] == ':');
	}
	skip_test("%s is not in PATH; install %s", name, package);
}

void require_unwinder(void)
{
	if (!platform_is_aarch64())
		require_system_file("libunwind.so.8", "libunwind8");
}

bool file_exists(const char *name)
{
	return access(name[0] == '/' ? name : scratch_path(name), F_OK) == 0;
}

size_t file_size(const char *name)
{
	struct stat status;

	cr_assert(stat(scratch_path(name), &status) == 0, "%s: %s", name, strerror(errno));
	return (size_t)status.st_size;
}

char *read_file(const char *name, size_t *size_or_null)
{
	size_t size = file_size(name);
	char *bytes = calloc(size + 1, 1);
	FILE *file = fopen(scratch_path(name), "rbe");

	cr_assert(bytes && file && fread(bytes, 1, size, file) == size && fclose(file) == 0,
		  "cannot read %s: %s", name, strerror(errno));
	if (size_or_null)
		*size_or_null = size;
	return bytes;
}

/* Emptying the file first would make ext4 wait for the disk when it is closed. */
void write_file(const char *name, const void *bytes, size_t size)
{
	int file = open(scratch_path(name), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);

	cr_assert(file >= 0 && write(file, bytes, size) == (ssize_t)size &&
			  ftruncate(file, (off_t)size) == 0 && close(file) == 0,
		  "cannot write %s: %s", name, strerror(errno));
}

void write_text(const char *name, const char *text)
{
	write_file(name, text, strlen(text));
}

void spoil_file(const char *name, size_t offset, size_t length, int byte)
{
	size_t size;
	char *bytes = read_file(name, &size);

	memset(bytes + offset, byte, length);
	write_file(name, bytes, size);
}

void make_folder(const char *name)
{
	cr_assert(mkdir(scratch_path(name), 0777) == 0 || errno == EEXIST, "cannot make %s: %s",
		  name, strerror(errno));
}

char *list_folder(const char *name)
{
	struct dirent **entries;
	int count = scandir(scratch_path(name), &entries, NULL, alphasort);
	char *names = formatted("%s", "");

	cr_assert(count >= 0, "cannot list %s: %s", name, strerror(errno));
	for (int i = 0; i < count; i++) {
		const char *entry = entries[i]->d_name;

		if (strcmp(entry, ".") != 0 && strcmp(entry, "..") != 0)
			names = formatted("%s%s%s", names, *names ? " " : "", entry);
	}
	return names;
}

const char *sample_log(const char *name)
{
	return source_path(formatted("tests/fixtures/logs/%s.log", name));
}
