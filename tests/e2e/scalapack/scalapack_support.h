/* What the tests of ScaLAPACK share. */
#ifndef DIAGTRACE_TEST_SCALAPACK_SUPPORT_H
#define DIAGTRACE_TEST_SCALAPACK_SUPPORT_H

#include "support/installed.h"

/* Shared memory and the loopback alone, and no spinning on a busy machine. */
#define ON_RANKS(count) \
	require_command("mpirun.openmpi", "openmpi-bin"), "--allow-run-as-root", \
		"--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", \
		"oob_tcp_if_include", "lo", "--mca", "mpi_yield_when_idle", "1", "-np", #count

#define SCALAPACK_FILE require_system_file("libscalapack-openmpi.so.2.2", "scalapack-mpi-test")

#endif
