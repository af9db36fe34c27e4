#include "common/probe/hardware.h"

#include "common/base/count.h"

#include "common/base/prefix.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#define MAX_CPUS 8192
#define MAX_NODES 1024
#define CACHE "/sys/devices/system/cpu/cpu%d/cache/index%u/"
#define NODES "/sys/devices/system/node/"

/* The CPU flags that numerical libraries choose their kernels by, and the one that marks a virtual
 * machine. */
static bool is_relevant_feature(const char *flag)
{
	static const char prefixes[][12] = {"sse", "ssse",  "avx", "fma",  "f16c",	"amx",
					    "sve", "asimd", "sme", "bf16", "hypervisor"};
	for (size_t i = 0; i < COUNT(prefixes); i++)
		if (has_prefix(flag, prefixes[i]))
			return !has_prefix(flag, "smep");
	return false;
}

/* An Arm kernel gives the maker's and the core's numbers in place of a name. */
static void note_cpu(const struct probe *probe, const char *cpuinfo)
{
	const char *implementer = labelled_value(cpuinfo, "CPU implementer");
	const char *part = labelled_value(cpuinfo, "CPU part");
	if (!implementer || !part) {
		fact_labelled(probe, "cpu", cpuinfo, "model name");
		return;
	}
	parts_add("implementer %.*s, part %.*s", (int)strcspn(implementer, "\n"), implementer,
		  (int)strcspn(part, "\n"), part);
	fact_parts(probe, "cpu", FACT_TEXT);
}

static void probe_model(const struct probe *probe)
{
	const char *text = probe_read(probe, "/proc/cpuinfo");
	note_cpu(probe, text);
	const char *flag = labelled_value(text, "flags");
	flag = flag ? flag : labelled_value(text, "Features");
	if (!flag) {
		fact_labelled(probe, "features", text, "flags");
		return;
	}
	for (size_t length; (length = strcspn(flag, " \n")) > 0;
	     flag += length + (flag[length] == ' '))
		if (is_relevant_feature(flag))
			parts_add("%.*s", (int)length, flag);
	fact_parts(probe, "features", FACT_LIST);
}

static cpu_set_t starting_cores[MAX_CPUS / CPU_SETSIZE];

/* An OpenMP runtime that binds its threads gives the first a part of the process's cores. */
void remember_starting_cores(void)
{
	const char *binding = probe_variable("OMP_PROC_BIND");
	if (binding ? strcasecmp(binding, "false") != 0
		    : probe_variable("OMP_PLACES") || probe_variable("GOMP_CPU_AFFINITY") ||
			      probe_variable("KMP_AFFINITY"))
		sched_getaffinity(0, sizeof starting_cores, starting_cores);
}

/* Gives the number of the first usable core. */
static int probe_usable_cores(const struct probe *probe)
{
	static cpu_set_t usable[MAX_CPUS / CPU_SETSIZE];

	if (sched_getaffinity(0, sizeof usable, usable) != 0) {
		fact_errno(probe, "usable_cores", "sched_getaffinity");
		return 0;
	}
	CPU_OR_S(sizeof usable, usable, usable, starting_cores);
	fact_number(probe, "usable_cores", CPU_COUNT_S(sizeof usable, usable));
	int lowest = -1;
	for (int core = 0; core < MAX_CPUS; core++) {
		if (!CPU_ISSET_S(core, sizeof usable, usable))
			continue;
		int first = core;
		while (CPU_ISSET_S(core + 1, sizeof usable, usable))
			core++;
		if (first == core)
			parts_add("%d", core);
		else
			parts_add("%d-%d", first, core);
		lowest = lowest < 0 ? first : lowest;
	}
	fact_parts(probe, "usable_core_list", FACT_TEXT);
	return lowest;
}

static void probe_caches(const struct probe *probe, int core)
{
	unsigned index = 0;
	for (const char *text; (text = probe_read(probe, CACHE "level", core, index)); index++) {
		fact_number(probe, element_key("caches", index, "level"), strtoull(text, NULL, 10));
		if ((text = probe_read(probe, CACHE "type", core, index)))
			fact_line(probe, element_key("caches", index, "type"), text);
		if ((text = probe_read(probe, CACHE "size", core, index)))
			fact_number(probe, element_key("caches", index, "size_bytes"),
				    strtoull(text, NULL, 10) * 1024);
		if ((text = probe_read(probe, CACHE "shared_cpu_list", core, index)))
			fact_line(probe, element_key("caches", index, "cores"), text);
	}
	if (index == 0)
		fact_unreadable(probe, "caches");
}

void probe_cpu(const struct probe *probe)
{
	probe_model(probe);
	fact_number(probe, "online_cores", get_nprocs());
	probe_caches(probe, probe_usable_cores(probe));
}

static void probe_node(const struct probe *probe, unsigned index, unsigned long node)
{
	fact_number(probe, element_key("numa_nodes", index, "node"), node);
	const char *text = probe_read(probe, NODES "node%lu/cpulist", node);
	if (text)
		fact_line(probe, element_key("numa_nodes", index, "cores"), text);
	text = probe_read(probe, NODES "node%lu/meminfo", node);
	const char *total = text ? strstr(text, "MemTotal:") : NULL;
	if (total)
		fact_number(probe, element_key("numa_nodes", index, "memory_bytes"),
			    strtoull(total + strlen("MemTotal:"), NULL, 10) * 1024);
}

/* The numbers of NUMA nodes can have gaps, as in 0-1,8. */
static void probe_nodes(const struct probe *probe)
{
	static char online[256];

	const char *text = probe_read(probe, NODES "online");
	if (!text) {
		fact_unreadable(probe, "numa_nodes");
		return;
	}
	*(char *)mempcpy(online, text, strnlen(text, sizeof online - 1)) = '\0';
	unsigned index = 0;
	for (char *next = online; *next >= '0' && *next <= '9'; next += *next == ',') {
		unsigned long node = strtoul(next, &next, 10);
		unsigned long last = *next == '-' ? strtoul(next + 1, &next, 10) : node;
		for (; node <= last && node < MAX_NODES; node++)
			probe_node(probe, index++, node);
	}
}

void probe_memory(const struct probe *probe)
{
	const char *text = probe_read(probe, "/proc/meminfo");
	const char *total = labelled_value(text, "MemTotal");
	const char *available = labelled_value(text, "MemAvailable");
	struct sysinfo system;
	if (total)
		fact_number(probe, "memory_bytes", strtoull(total, NULL, 10) * 1024);
	else if (sysinfo(&system) == 0)
		fact_number(probe, "memory_bytes", (uint64_t)system.totalram * system.mem_unit);
	else
		fact_errno(probe, "memory_bytes", "sysinfo");
	if (total && available)
		fact_number(probe, "memory_used_bytes",
			    (strtoull(total, NULL, 10) - strtoull(available, NULL, 10)) * 1024);
	else
		fact_labelled(probe, "memory_used_bytes", text,
			      total ? "MemAvailable" : "MemTotal");
	probe_nodes(probe);
}
