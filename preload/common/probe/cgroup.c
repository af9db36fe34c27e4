#include "common/probe/cgroup.h"

#include "common/base/prefix.h"
#include "common/base/words.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Version 1 spells "no limit" as a number just under 2^63. */
#define NO_LIMIT ((uint64_t)1 << 62)

struct group {
	const char *controller;
	int version;	     /* 0 if the process is in no such group */
	size_t mount_length; /* 0 until `path` has been turned into a folder */
	char path[PATH_MAX];
};

/* The quota may be an ancestor's, and only the group that has it counts its throttling. */
static char quota_folder[PATH_MAX];
static const char *quota_root;

static const char *field_after(const char *line, int count)
{
	for (; count > 0 && line; count--) {
		line = strchr(line, ' ');
		line = line ? line + 1 : NULL;
	}
	return line;
}

/* A line is ID:CONTROLLERS:PATH. A controller that version 1 has is missing from version 2. */
static void read_membership(struct group *group, const char *controllers, const char *path)
{
	bool listed = has_word(controllers, ',', group->controller, strlen(group->controller));
	if (listed || (!*controllers && !group->version)) {
		group->version = listed ? 1 : 2;
		snprintf(group->path, sizeof group->path, "%s", path);
	}
}

/* A container's mount shows only the part of the hierarchy under the mount's own root. */
static void read_mount(struct group *group, const char *line)
{
	static char folder[PATH_MAX];

	const char *type = strstr(line, group->version == 1 ? " - cgroup " : " - cgroup2 ");
	const char *options = field_after(type, 4);
	const char *root = field_after(line, 3);
	const char *mount = field_after(root, 1);
	if (!group->version || group->mount_length || !options || !mount ||
	    (group->version == 1 &&
	     !has_word(options, ',', group->controller, strlen(group->controller))))
		return;
	size_t hidden = has_prefix(root, "/ ") ? 0 : strcspn(root, " ");
	if (strncmp(group->path, root, hidden) != 0 ||
	    (group->path[hidden] && group->path[hidden] != '/') || has_prefix(group->path, "/.."))
		return;
	const char *rest = strcmp(group->path, "/") == 0 ? "" : group->path + hidden;
	group->mount_length = strcspn(mount, " ");
	snprintf(folder, sizeof folder, "%.*s%s", (int)group->mount_length, mount, rest);
	memcpy(group->path, folder, strlen(folder) + 1);
}

static bool is_wanting_mount(const struct group *group)
{
	return group->version && !group->mount_length;
}

/* A host of containers has thousands of mounts, so this stops as soon as it can. */
static bool find_mounts(const struct probe *probe, struct group *cpu, struct group *memory)
{
	static char text[4096];

	int file = probe_open(probe, "/proc/self/mountinfo");
	if (file < 0)
		return false;
	size_t kept = 0;
	ssize_t count;
	while ((is_wanting_mount(cpu) || is_wanting_mount(memory)) &&
	       (count = read(file, text + kept, sizeof text - 1 - kept)) > 0) {
		text[kept + count] = '\0';
		char *line = text;
		for (char *end; (end = strchr(line, '\n')); line = end + 1) {
			*end = '\0';
			read_mount(cpu, line);
			read_mount(memory, line);
		}
		kept = strlen(line) < sizeof text - 1 ? strlen(line) : 0;
		memmove(text, line, kept);
	}
	close(file);
	return true;
}

static uint64_t limit_in(const char *text)
{
	return text && *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : NO_LIMIT;
}

static uint64_t millicores_of(const struct probe *probe, const struct group *group)
{
	bool unified = group->version == 2;
	const char *text =
		probe_read(probe, "%s/%s", group->path, unified ? "cpu.max" : "cpu.cfs_quota_us");
	uint64_t quota = limit_in(text);
	if (quota >= NO_LIMIT / 1000)
		return NO_LIMIT;
	uint64_t period =
		limit_in(unified ? field_after(text, 1)
				 : probe_read(probe, "%s/cpu.cfs_period_us", group->path));
	return period > 0 && period < NO_LIMIT ? quota * 1000 / period : NO_LIMIT;
}

static uint64_t memory_limit_of(const struct probe *probe, const struct group *group)
{
	return limit_in(probe_read(probe, "%s/%s", group->path,
				   group->version == 2 ? "memory.max" : "memory.limit_in_bytes"));
}

static void report_tightest(const struct probe *probe, const char *key, struct group *group,
			    uint64_t (*limit_of)(const struct probe *, const struct group *),
			    char *its_folder)
{
	uint64_t tightest = NO_LIMIT;
	while (group->mount_length) {
		uint64_t limit = limit_of(probe, group);
		if (its_folder && limit < tightest)
			memcpy(its_folder, group->path, strlen(group->path) + 1);
		tightest = limit < tightest ? limit : tightest;
		char *slash = strrchr(group->path + group->mount_length, '/');
		if (!slash)
			break;
		*slash = '\0';
	}
	if (tightest < NO_LIMIT)
		fact_number(probe, key, tightest);
}

void probe_cgroups(const struct probe *probe)
{
	static struct group cpu;
	static struct group memory;

	*quota_folder = '\0';
	quota_root = probe->root;
	cpu.controller = "cpu";
	memory.controller = "memory";
	cpu.version = memory.version = 0;
	cpu.mount_length = memory.mount_length = 0;
	char *text = probe_read(probe, "/proc/self/cgroup");
	for (char *rest = text; rest;) {
		char *line = strsep(&rest, "\n");
		strsep(&line, ":");
		const char *controllers = strsep(&line, ":");
		if (line) {
			read_membership(&cpu, controllers, line);
			read_membership(&memory, controllers, line);
		}
	}
	if (!text || !find_mounts(probe, &cpu, &memory)) {
		fact_unreadable(probe, "cgroup_version");
		return;
	}
	if (!cpu.mount_length && !memory.mount_length) {
		fact_failure(probe, "cgroup_version", "this process's cgroup is not mounted");
		return;
	}
	fact_number(probe, "cgroup_version", memory.mount_length ? memory.version : cpu.version);
	const char *usage = memory.version == 2 ? "memory.current" : "memory.usage_in_bytes";
	uint64_t used = limit_in(
		memory.mount_length ? probe_read(probe, "%s/%s", memory.path, usage) : NULL);
	report_tightest(probe, "cpu_quota_millicores", &cpu, millicores_of, quota_folder);
	report_tightest(probe, "memory_limit_bytes", &memory, memory_limit_of, NULL);
	if (used < NO_LIMIT)
		fact_number(probe, "cgroup_memory_used_bytes", used);
}

static uint64_t count_in(const char *text, const char *label)
{
	const char *line = text ? strstr(text, label) : NULL;
	return limit_in(line ? line + strlen(label) : NULL);
}

bool cgroup_throttling(struct throttling *counts)
{
	if (!*quota_folder)
		return false;
	const char *text =
		probe_read(&(struct probe){.root = quota_root}, "%s/cpu.stat", quota_folder);
	*counts =
		(struct throttling){count_in(text, "nr_periods "), count_in(text, "nr_throttled ")};
	return counts->periods < NO_LIMIT && counts->throttled < NO_LIMIT;
}
