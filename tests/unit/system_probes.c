/* The probes, on the files of machines that this one is not. */
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/probe/cgroup.h"
#include "common/probe/system_probe.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define AGENTS "/sys/class/kfd/kfd/topology/nodes/"
#define NODES "/sys/devices/system/node/"

static char root[4096];
static char facts[1 << 16] = "\n";

static void make_root(void)
{
	snprintf(root, sizeof root, "%s/probes-XXXXXX",
		 getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp");
	cr_assert(mkdtemp(root));
	clearenv();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	return remove(path);
}

static void remove_root(void)
{
	nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

TestSuite(system_probes, .init = make_root, .fini = remove_root);

static void put(const char *name, const char *text)
{
	char *path = format_text("%s%s", root, name);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	FILE *file = fopen(path, "a");
	cr_assert(file);
	fputs(text, file);
	fclose(file);
	free(path);
}

/* As a line section.key=value, with ! for the = of a failure and | after each item of a list. */
static void collect(void *context, const struct fact *fact)
{
	(void)context;
	char *end = facts + strlen(facts);
	end += sprintf(end, "%s.%s%c", fact->section, fact->key,
		       fact->kind == FACT_FAILURE ? '!' : '=');
	for (size_t i = 0; i < fact->length; i++)
		*end++ = (char)(fact->value[i] ? fact->value[i] : '|');
	*end = '\n';
}

static bool has(const char *text)
{
	if (!facts[1])
		probe_machine_under(root, collect, NULL);
	return strstr(facts, text) != NULL;
}

#define expect(text) cr_expect(has(text), "no %s in %s", text, facts)
#define expect_no(text) cr_expect(!has(text), "%s in %s", text, facts)

Test(system_probes, cgroup_2_takes_the_tightest_ancestor)
{
	put("/proc/self/cgroup", "0::/jobs/42/step\n");
	for (int i = 0; i < 200; i++)
		put("/proc/self/mountinfo", "20 1 8:1 / /data rw - ext4 /dev/sda1 rw\n");
	put("/proc/self/mountinfo", "30 1 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n");
	put("/cg/jobs/42/step/cpu.max", "max 100000\n");
	put("/cg/jobs/42/cpu.max", "400000 100000\n");
	put("/cg/jobs/cpu.max", "75000 50000\n");
	put("/cg/other/cpu.max", "1000 100000\n");
	put("/cg/jobs/42/step/memory.max", "1048576\n");
	put("/cg/jobs/42/step/memory.current", "4096\n");
	put("/cg/jobs/memory.max", "2097152\n");
	expect("hardware.cgroup_version=2\n");
	expect("hardware.cpu_quota_millicores=1500\n");
	expect("hardware.memory_limit_bytes=1048576\n");
	expect("hardware.cgroup_memory_used_bytes=4096\n");

	struct throttling counts;
	put("/cg/jobs/42/cpu.stat", "nr_periods 30\nnr_throttled 0\n");
	put("/cg/jobs/cpu.stat",
	    "usage_usec 9\nnr_periods 26\nnr_throttled 25\nthrottled_usec 7\n");
	cr_assert(cgroup_throttling(&counts));
	cr_expect(counts.periods == 26 && counts.throttled == 25);
}

Test(system_probes, cgroup_1_in_a_container_that_mounts_only_its_own_group)
{
	put("/proc/self/cgroup", "5:cpuset:/x\n4:cpu,cpuacct:/box/1/app\n3:memory:/box/1\n0::/\n");
	put("/proc/self/mountinfo", "29 1 0:25 / /cg/unified rw - cgroup2 cgroup2 rw\n"
				    "30 1 0:26 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
				    "31 1 0:27 /box/1 /cg/c rw - cgroup cgroup rw,cpu,cpuacct\n"
				    "32 1 0:28 /box/1 /cg/m rw - cgroup cgroup rw,memory\n");
	put("/cg/c/app/cpu.cfs_quota_us", "-1\n");
	put("/cg/c/cpu.cfs_quota_us", "250000\n");
	put("/cg/c/cpu.cfs_period_us", "100000\n");
	put("/cg/m/memory.limit_in_bytes", "9223372036854771712\n");
	expect("hardware.cgroup_version=1\n");
	expect("hardware.cpu_quota_millicores=2500\n");
	expect_no("memory_limit_bytes");
}

Test(system_probes, numa_nodes_with_a_gap_and_memory_in_use)
{
	put("/proc/meminfo", "MemTotal:  1000 kB\nMemFree:  100 kB\nMemAvailable:  600 kB\n");
	put(NODES "online", "0-1,8\n");
	put(NODES "node8/cpulist", "16-23,48\n");
	put(NODES "node8/meminfo", "Node 8 MemTotal:       2 kB\n");
	expect("hardware.memory_used_bytes=409600\n");
	expect("numa_nodes.1.node=1\nhardware.numa_nodes.2.node=8\n");
	expect("numa_nodes.2.cores=16-23,48\nhardware.numa_nodes.2.memory_bytes=2048\n");
}

Test(system_probes, hsa_agents_and_the_rocm_release)
{
	put(AGENTS "0/properties", "cpu_cores_count 64\nsimd_count 0\n");
	put(AGENTS "1/properties",
	    "cpu_cores_count 0\nsimd_count 440\nsimd_per_cu 4\ngfx_target_version 90010\n");
	put(AGENTS "1/mem_banks/0/properties", "heap_type 1\nsize_in_bytes 68702699520\n");
	put("/opt/rocm/.info/version", "6.2.4-139\n");
	expect("rocm.agents.0.type=CPU\nrocm.agents.0.compute_units=64\n");
	expect("rocm.agents.1.name=gfx90a\nrocm.agents.1.compute_units=110\n");
	expect("rocm.agents.1.memory_bytes=68702699520\n");
	expect("rocm.version=6.2.4-139\n");
}

Test(system_probes, a_conda_environment)
{
	setenv("CONDA_PREFIX", "/env", 1);
	put("/env/conda-meta/scikit-learn-1.5.0-py312_1.json", "");
	put("/env/conda-meta/private-tool-1.0-0.json", "");
	put("/env/lib/python3.12/site-packages/numpy-2.1.0.dist-info/METADATA", "");
	expect("environment.conda_packages=scikit-learn 1.5.0 py312_1|\n");
	expect("environment.python_packages=numpy 2.1.0|\n");
}

Test(system_probes, each_failure_says_why_and_the_rest_go_on)
{
	put("/proc/cpuinfo", "processor\t: 0\nFeatures\t: fp asimd aes sve2\n");
	expect("/proc/cpuinfo has no model name\n");
	expect("hardware.features=asimd|sve2|\n");
	expect("hardware.caches!");
	expect("/proc/self/cgroup: No such file or directory\n");
	expect("os.glibc=2.");
	expect_no("cpu_quota_millicores");
	expect_no("\nrocm.");
}

Test(system_probes, an_arm_processor_goes_by_its_numbers)
{
	put("/proc/cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
			     "CPU variant\t: 0x0\nCPU part\t: 0xd4f\nCPU revision\t: 0\n");
	expect("hardware.cpu=implementer 0x41, part 0xd4f\n");
}

Test(system_probes, only_listed_variables_that_hold_no_secret)
{
	setenv("OMP_NUM_THREADS", "3", 1);
	setenv("MKL_CBWR", "AVX2", 1);
	setenv("MKL_LICENSE_KEY", "private", 1);
	setenv("DATABASE", "private", 1);
	setenv("MIOPEN_MIRROR", "https://me:private@example.org/", 1);
	setenv("HSA_UNKNOWN", "private", 1);
	setenv("PYTHONPATH", "/a:https://me:private@example.org/", 1);
	setenv("CUBLAS_WORKSPACE_CONFIG", ":4096:8", 1);
	expect("environment.CUBLAS_WORKSPACE_CONFIG=:4096:8\n");
	expect("threading.OMP_NUM_THREADS=3\n");
	expect("environment.MKL_CBWR=AVX2\n");
	expect("environment.MIOPEN_MIRROR=***\n");
	expect_no("private");
}
