/* The system report, held against other tools and the programs' own answers. */
#include "cuda/cuda_support.h"
#include "support/installed.h"
#include "support/subjects.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *shell(const char *script)
{
	char *out = run_ok(COMMAND(.argv = LIST("sh", "-c", script))).out;

	out[strcspn(out, "\n")] = '\0';
	return out;
}

static cJSON *recorded_system(void)
{
	return analyze_json("sysinfo", "trace.bin");
}

static const char *trace_python(const char *script, const char *const *env)
{
	const char *python = require_command("python3", "python3");

	return run_ok(COMMAND(.argv = LIST(python, "-c", script), .env = env, .traced = true)).out;
}

/* `body` has the library as `blas`, and `product()` calls its dgemm. */
static const char *trace_library(const char *path, const char *body, const char *const *env)
{
	return trace_python(
		formatted(
			"from ctypes import *\n"
			"blas = CDLL('%s')\n"
			"n, x = byref(c_int(1)), byref(c_double(1))\n"
			"def product(): blas.dgemm_(b'N', b'N', n, n, n, x, x, n, x, n, x, x, n)\n"
			"def text(f, *a): f.restype = c_char_p; return f(*a).decode()\n%s",
			path, body),
		env);
}

static void check_hardware(const cJSON *system)
{
	cr_assert_str_eq(json_string(system, "hardware.cpu"),
			 shell("LC_ALL=C lscpu | sed -n 's/^ *Model name: *//p'"));
	cr_assert_eq(json_number(system, "hardware.usable_cores"),
		     strtod(shell("env -u OMP_NUM_THREADS nproc"), NULL));
	cr_assert_str_eq(json_string(system, "hardware.usable_core_list"),
			 shell("sed -n 's/^Cpus_allowed_list:\\s*//p' /proc/self/status"));
	cr_assert_eq(json_number(system, "hardware.memory_bytes"),
		     strtod(shell("getconf _PHYS_PAGES"), NULL) * getpagesize());
	cr_assert_eq(json_number(system, "hardware.caches.0.size_bytes"),
		     strtod(shell("lscpu -B --caches=ONE-SIZE | sed 1d"), NULL));
	assert_contains(cJSON_Print(json_at(system, "hardware.features")),
			platform_is_aarch64() ? "\"asimd\"" : "\"sse2\"");
	cr_assert_eq(cJSON_GetArraySize(system), 8);
}

Test(system_report, hardware_and_compiler_agree_with_other_tools)
{
	require_command("lscpu", "util-linux");
	trace_steps("process", "dot=1", "1\n");
	check_hardware(recorded_system());
	check_hardware(analyze_json("sysinfo"));
	cr_assert_str_eq(json_string(recorded_system(), "run.compilers.0"),
			 shell(formatted("readelf -p .comment '%s' | sed -n 's/^ *\\[ *0]  //p'",
					 program_path("process"))));
}

Test(system_report, openblas_behind_its_front_and_a_later_thread_count)
{
	const char *front =
		require_system_file("openblas-pthread/libblas.so.3", "libopenblas0-pthread");
	const char *said = trace_library(front,
					 "product()\n"
					 "blas.openblas_set_num_threads(3)\n"
					 "blas.ddot_(n, x, n, x, n)\n"
					 "print(*text(blas.openblas_get_config).split()[:2],"
					 " text(blas.openblas_get_corename))",
					 LIST("OPENBLAS_NUM_THREADS=1"));
	const cJSON *library = json_at(recorded_system(), "libraries.0");

	cr_assert_str_eq(formatted("%s %s\n", json_string(library, "version"),
				   json_string(library, "kernel")),
			 said);
	assert_json(library, "{'threads_seen':[1,3]}");
	cr_assert_eq(json_number(library, "integer_bits"), 32);
}

Test(system_report, blis)
{
	const char *said =
		trace_library(require_system_file("blis-serial/libblis.so.4", "libblis4-serial"),
			      "product()\n"
			      "print('BLIS', text(blas.bli_info_get_version_str),"
			      " text(blas.bli_arch_string, blas.bli_arch_query_id()))",
			      NULL);
	const cJSON *library = json_at(recorded_system(), "libraries.0");

	cr_assert_str_eq(formatted("%s %s\n", json_string(library, "version"),
				   json_string(library, "kernel")),
			 said);
	cr_assert_eq(json_number(library, "threads"), 1);
}

Test(system_report, mkl)
{
	const char *said = trace_library(MKL_FILE("libmkl_rt.so"),
					 "product()\n"
					 "version = create_string_buffer(200)\n"
					 "blas.MKL_Get_Version_String(version, 199)\n"
					 "print(version.value)",
					 LIST("MKL_THREADING_LAYER=SEQUENTIAL"));
	const cJSON *library = json_at(recorded_system(), "libraries.0");

	assert_contains(said,
			formatted("Version %s-", json_string(library, "version") + strlen("MKL ")));
	cr_assert_eq(json_number(library, "threads"), 1);
	cr_assert_eq(json_number(library, "integer_bits"), 32);
}

Test(system_report, python_its_modes_and_a_runtime_loaded_late)
{
	const char *runtime = realpath(require_system_file("libgomp.so.1", "libgomp1"), NULL);
	const char *said =
		trace_library(BLAS_FILE,
			      "libm, modes = CDLL('libm.so.6'), (c_uint * 8)()\n"
			      "libm.fegetenv(modes)\n"
			      "modes[7] |= 0x8000\n"
			      "libm.fesetenv(modes)\n"
			      "product()\n"
			      "CDLL('libgomp.so.1')\n"
			      "import sys; print(*sys.version_info[:3], sep='.', end='')",
			      LIST("OMP_NUM_THREADS=1"));
	const cJSON *system = recorded_system();

	cr_assert_str_eq(json_string(system, "run.interpreter"), "Python");
	cr_assert_str_eq(json_string(system, "run.interpreter_version"), said);
	cr_assert_str_eq(json_string(system, "run.flush_to_zero"), "on");
	cr_assert_str_eq(json_string(system, "run.denormals_are_zero"), "off");
	cr_assert_str_eq(json_string(system, "threading.openmp_runtimes.0"), runtime);
	cr_assert_null(json_find(system, "threading.openmp_runtimes.1"));
	cr_assert_null(json_find(system, "threading.tbb_libraries.0"));
	assert_lacks(analyze("--all", "trace.bin").out, "openmp_runtimes");
}

static void check_interpreter(const char *name, const char *const *argv)
{
	const char *said = run_ok(COMMAND(.argv = argv, .traced = true)).out;

	cr_assert_str_eq(json_string(recorded_system(), "run.interpreter"), name);
	cr_assert_str_eq(json_string(recorded_system(), "run.interpreter_version"), said);
}

Test(system_report, r)
{
	check_interpreter("R",
			  LIST(RSCRIPT, "-e", "x <- solve(diag(2)); cat(format(getRversion()))"));
}

Test(system_report, octave)
{
	check_interpreter("Octave",
			  LIST(OCTAVE, "--eval", "x = rand(4) * rand(4); printf('%s', version)"));
}

Test(system_report, a_virtual_environment_that_was_not_activated)
{
	const char *script = "import numpy; x = numpy.ones((9, 9)); x @ x\n"
			     "print('numpy', numpy.__version__, end='')";
	const char *python = require_cached("venv/bin/python", "test");
	const char *said = run_ok(COMMAND(.argv = LIST(python, "-c", script), .traced = true)).out;
	const cJSON *system = recorded_system();

	assert_contains(cJSON_Print(json_at(system, "environment.python_packages")),
			formatted("\"%s\"", said));
	cr_assert_eq(json_number(system, "libraries.0.integer_bits"), 64);
	assert_contains(json_string(system, "libraries.0.version"), "OpenBLAS 0.");
}

static cJSON *machine_with(const char *folder)
{
	return parse_json(
		run_ok(COMMAND(.argv = LIST(build_path("diag-analyze"), "sysinfo", "--format=json"),
			       .env = LIST(formatted("LD_LIBRARY_PATH=%s", folder))))
			.out);
}

Test(system_report, this_machine_asks_the_driver)
{
	const cJSON *system = machine_with(require_cuda_file("cuda"));

	cr_assert_str_eq(json_string(system, "cuda.driver_version"), "13.2");
	cr_assert_str_eq(json_string(system, "cuda.devices.1.name"), "Stand-in L4");
	assert_contains(cJSON_Print(json_at(system, "libraries")), "\"13.7.5\"");
}

Test(system_report, a_crashing_driver_costs_only_its_own_facts)
{
	const cJSON *system = machine_with(program_path("crashing"));

	assert_contains(json_string(system, "cuda.devices_error"), "libcuda.so.1 crashed");
	cr_assert_str_eq(json_string(system, "libraries.0.build_id"),
			 shell(formatted("readelf -n '%s' | sed -n 's/.*Build ID: //p'",
					 json_string(system, "libraries.0.path"))));
}

Test(system_report, secrets_never_reach_the_trace)
{
	size_t size;

	trace_library(BLAS_FILE, "product() # --token=opensesame ftp://me:opensesame@host",
		      LIST("MKL_TOKEN=opensesame"));

	const char *trace = read_file("trace.bin", &size);

	cr_assert_null(memmem(trace, size, "opensesame", strlen("opensesame")));
	assert_contains(analyze("sysinfo", "trace.bin").out, " -c '***'\n");
}

Test(system_report, redaction_covers_every_format)
{
	const char *home = realpath(scratch_folder(), NULL);

	shell("cp " BLAS_FILE " libblas.so.3");
	trace_library(formatted("%s/libblas.so.3", home),
		      "product() # /scratch/zelda/x /home/link/y",
		      LIST("USER=zelda", formatted("HOME=%s", home)));
	assert_contains(analyze("report", "--all", "trace.bin").out, formatted("--lib %s", home));
	for (const char *const *format = LIST("text", "json", "csv"); *format; format++) {
		for (const char *const *view = LIST("report", "sysinfo"); *view; view++) {
			bool is_report = strcmp(*view, "report") == 0;
			const char *out = analyze(*view, "--redact", "--format", *format,
						  is_report ? "--all" : "--", "trace.bin")
						  .out;

			assert_lacks(out, home);
			assert_lacks(out, "zelda");
			assert_lacks(out, "/home/link");
			assert_contains(out, "~/libblas.so.3");
			assert_contains(out, "HOST");
		}
	}
	cr_assert_str_eq(json_string(analyze_json("sysinfo", "--redact"), "run.host"), "HOST");
	assert_lacks(analyze("report", "--redact", "trace.bin").out, home);
	assert_contains(
		analyze("run", "--redact", "--all", "--", program_path("process"), "dot=1").out,
		" on HOST, ");
	assert_contains(analyze("sysinfo", "trace.bin").out, "Read this before you share it.\n");
}
