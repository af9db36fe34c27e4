#include "common/probe/gpu.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_AGENTS 256
#define AGENT "/sys/class/kfd/kfd/topology/nodes/%u/"

void probe_nvidia(const struct probe *probe)
{
	const char *text = probe_read(probe, "/sys/module/nvidia/version");
	if (text)
		fact_line(probe, "kernel_module", text);
	else if (errno != ENOENT)
		fact_unreadable(probe, "kernel_module");
}

static uint64_t property(const char *properties, const char *name)
{
	const char *value = labelled_value(properties, name);
	return value ? strtoull(value, NULL, 10) : 0;
}

static void probe_gpu_agent(const struct probe *probe, unsigned node, const char *properties)
{
	/* The number has two decimal digits for each of its three parts. The name writes the last
	 * two parts in hexadecimal, so 90010 is gfx90a. */
	unsigned target = (unsigned)property(properties, "gfx_target_version");
	char name[24];
	snprintf(name, sizeof name, "gfx%u%x%x", target / 10000, target / 100 % 100, target % 100);
	if (target)
		fact_text(probe, element_key("agents", node, "name"), name);
	uint64_t per_unit = property(properties, "simd_per_cu");
	if (per_unit)
		fact_number(probe, element_key("agents", node, "compute_units"),
			    property(properties, "simd_count") / per_unit);
	uint64_t memory =
		property(probe_read(probe, AGENT "mem_banks/0/properties", node), "size_in_bytes");
	if (memory)
		fact_number(probe, element_key("agents", node, "memory_bytes"), memory);
}

/* Reading a GPU's properties gives EPERM if the cgroup may not use that one GPU, whereas EACCES may
 * apply to the whole folder. */
static unsigned probe_agents(const struct probe *probe)
{
	for (unsigned node = 0;; node++) {
		const char *properties = probe_read(probe, AGENT "properties", node);
		if (!properties && errno != EPERM && errno != EACCES)
			return node;
		const char *key = element_key("agents", node, "type");
		if (!properties) {
			bool is_last = errno == EACCES || node >= MAX_AGENTS;
			fact_unreadable(probe, key);
			if (is_last)
				return node + 1;
		} else if (property(properties, "simd_count") > 0) {
			fact_text(probe, key, "GPU");
			probe_gpu_agent(probe, node, properties);
		} else {
			fact_text(probe, key, "CPU");
			fact_number(probe, element_key("agents", node, "compute_units"),
				    property(properties, "cpu_cores_count"));
		}
	}
}

void probe_rocm(const struct probe *probe)
{
	const char *chosen = probe_variable("ROCM_PATH");
	const char *folder = chosen ? chosen : "/opt/rocm";
	unsigned agents = probe_agents(probe);
	const char *text = probe_read(probe, "%s/.info/version", folder);
	if (!text && !agents && !chosen)
		return;
	if (text)
		fact_line(probe, "version", text);
	else
		fact_unreadable(probe, "version");
	if (!agents && !probe_read(probe, AGENT "properties", 0U))
		fact_unreadable(probe, "agents");
	if ((text = probe_read(probe, "/sys/module/amdgpu/version")))
		fact_line(probe, "kernel_module", text);
}
