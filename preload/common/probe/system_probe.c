#include "common/probe/system_probe.h"

#include "common/base/count.h"
#include "common/probe/cgroup.h"
#include "common/probe/gpu.h"
#include "common/probe/hardware.h"
#include "common/probe/packages.h"
#include "common/probe/variables.h"

#include <gnu/libc-version.h>
#include <sys/utsname.h>

static void probe_os(const struct probe *probe)
{
	const char *release = probe_read(probe, "/etc/os-release");
	fact_labelled(probe, "distribution",
		      release ? release : probe_read(probe, "/usr/lib/os-release"), "PRETTY_NAME");

	static struct utsname names;
	if (uname(&names) == 0) {
		fact_text(probe, "kernel", names.release);
		fact_text(probe, "architecture", names.machine);
	} else {
		fact_errno(probe, "kernel", "uname");
	}
	fact_text(probe, "glibc", gnu_get_libc_version());

	const char *locale = probe_variable("LC_ALL");
	locale = locale ? locale : probe_variable("LANG");
	fact_text(probe, "locale", locale ? locale : "C");
}

void probe_machine_under(const char *root, fact_sink *sink, void *context)
{
	static const struct {
		const char *section;
		void (*run)(const struct probe *probe);
	} probes[] = {
		{"hardware", probe_cpu},
		{"hardware", probe_memory},
		{"hardware", probe_cgroups},
		{"os", probe_os},
		{"threading", probe_thread_variables},
		{"cuda", probe_nvidia},
		{"rocm", probe_rocm},
		{"environment", probe_packages},
		{"environment", probe_other_variables},
	};
	for (size_t i = 0; i < COUNT(probes); i++)
		probes[i].run(&(struct probe){sink, context, root, probes[i].section});
}

void probe_machine(fact_sink *sink, void *context)
{
	probe_machine_under("", sink, context);
}
