/* Merging the ranks of a job, from traces with known times. */
#include <stdio.h>
#include <string.h>

#include "cuda/cuda_support.h"
#include "support/analyzer.h"

#define SECOND UINT64_C(1000000000)

static void define(struct builder *trace, const char *section, const char *key, const char *value)
{
	define_fact(trace, section, key, strspn(value, "0123456789") ? FACT_NUMBER : FACT_TEXT,
		    value, strlen(value));
}

/* Each process is a run of its own, as when the launcher is not preloaded. */
static struct builder *new_rank(int rank, int size, const char *host)
{
	static uint32_t pid = 100;
	struct builder *trace = new_trace(pid++);

	snprintf(trace->header.run, sizeof(trace->header.run), "run-%u", pid);
	snprintf(trace->header.host, sizeof(trace->header.host), "%s", host);
	trace->header.job = 77;
	trace->header.rank = rank;
	trace->header.start_unix_ns = 1000 * SECOND;
	define(trace, "run", "job_size", formatted("%d", size));
	return trace;
}

static void save_with_dot(struct builder *trace, uint64_t ns)
{
	start_thread(trace, 1);
	leaf(trace, 0, ns, DDOT, INTEGERS(1));
	save_trace(trace, formatted("trace.r%d.bin", trace->header.rank), 10000);
}

/*	rank	dgesv	dgemm in it	dgemm	ddot		in all
 *	0	600	500		100			700
 *	1	900	100		400			1300
 *	2	300	300			1300, by a child	1600
 *	driver					5000 */
static void save_job(int size)
{
	static const uint64_t times[3][3] = {{600, 500, 100}, {900, 100, 400}, {300, 300, 0}};

	for (int rank = 0; rank < 3; rank++) {
		struct builder *trace = new_rank(rank, size, "node");

		start_thread(trace, 1);
		enter(trace, 0, DGESV, INTEGERS(8, 1));
		leaf(trace, 0, times[rank][1], DGEMM, INTEGERS(1, 1, 1));
		leave(trace, times[rank][0]);
		if (times[rank][2])
			leaf(trace, 1000, 1000 + times[rank][2], DGEMM, INTEGERS(1, 1, 1));
		save_trace(trace, formatted("trace.r%d.bin", rank), 10000);
	}

	struct builder *child = new_rank(2, size, "node");

	start_thread(child, 1);
	leaf(child, 0, 1300, DDOT, INTEGERS(1));
	save_trace(child, "trace.r2.103.bin", 10000);
	save_with_dot(new_rank(TRACE_NO_RANK, size, "node"), 5000);
}

#define SPREAD(min, mean, max, rank) \
	"'min_ns':" #min ",'mean_ns':" #mean ",'max_ns':" #max ",'slowest_rank':" #rank

Test(ranks, the_job_and_each_row_have_a_spread)
{
	save_job(3);
	for (const char *const *command = LIST("profile", "report"); *command; command++) {
		const cJSON *json = analyze_json(*command, ".");

		assert_json(
			json_at(json, "ranks"),
			"{" SPREAD(700, 1200, 1600,
				   2) ",'job_size':3,'missing':'','each':["
				      "{'rank':0,'host':'node','traced_ns':700},{'traced_ns':1300},"
				      "{'traced_ns':1600}]}");
		assert_json(json_at(json, "profile.0"), "{'name':'ddot','total_ns':6300}");
		assert_json(json_at(json, "profile.0.ranks"), "{" SPREAD(0, 433, 1300, 2) "}");
		assert_json(json_at(json, "profile.1.ranks"), "{" SPREAD(300, 600, 900, 1) "}");
		assert_json(json_at(json, "profile.1.children.0.ranks"),
			    "{" SPREAD(100, 300, 500, 0) "}");
		assert_json(json_at(json, "profile.2.ranks"), "{" SPREAD(0, 166, 400, 1) "}");
	}

	const char *text = output_of("--all", ".");

	assert_contains(text, "Per rank: min 700ns, mean 1.20us, max 1.60us; most time in traced "
			      "calls: rank 2 on node, 33% over the mean\n");
	assert_contains(text, "  300ns    600ns    900ns      r1  dgesv\n");
	assert_lacks(text, "Left out");
}

Test(ranks, a_flat_row_is_summed_in_each_rank_first)
{
	save_job(3);
	assert_json(analyze_json("profile", "--flat", "--select", "dgemm", "."),
		    "{'profile':[{'ranks':{" SPREAD(300, 466, 600, 0) "}}]}");
	assert_contains(output_of("profile", "--flat", "."),
			"  300ns    466ns    600ns      r0  dgemm\n");
	assert_lacks(output_of("profile", "--by", "process", "."), "rank min");
}

Test(ranks, a_site_has_the_same_spread_in_every_form_of_the_table)
{
	save_job(3);
	for (const char *const *form = LIST("--format=text", "--flat", "--all"); *form; form++)
		assert_contains(output_of("profile", "--by", "site", *form, "."),
				"  300ns    600ns    900ns      r1  liblapack.so+");
}

Test(ranks, a_share_of_the_run_is_the_mean_of_the_ranks)
{
	save_with_dot(new_rank(0, 2, "node"), 1000);
	save_with_dot(new_rank(1, 2, "node"), 3000);

	const char *text = output_of("profile", ".");

	assert_contains(text, "   % run  rank min     mean      max  max on  function\n");
	assert_contains(text, "   20.0%    1.00us   2.00us   3.00us      r1  ddot\n");
}

Test(ranks, a_collapsed_row_has_the_time_of_the_rows_it_replaces)
{
	for (int rank = 0; rank < 2; rank++) {
		struct builder *trace = new_rank(rank, 2, "node");

		start_thread(trace, 1);
		enter(trace, 0, DGETRF, INTEGERS(8, 8));
		leaf(trace, 0, 100 + 200 * rank, DGEMM, INTEGERS(1, 1, 1));
		enter(trace, 300, DGETRF, INTEGERS(4, 4));
		leaf(trace, 300, 800 - 400 * rank, DGEMM, INTEGERS(1, 1, 1));
		leave(trace, 800);
		leave(trace, 900);
		save_trace(trace, formatted("trace.r%d.bin", rank), 1000);
	}
	assert_contains(output_of("profile", "."), "  400ns    500ns    600ns      r0    dgemm\n");
}

Test(ranks, csv_has_the_spread_at_the_end_of_its_rows)
{
	save_job(3);

	const char *profile = output_of("profile", "--format", "csv", ".");
	const char *report = output_of("report", "--format", "csv", ".");

	assert_contains(profile, "device_ns,rank_min_ns,rank_mean_ns,rank_max_ns,slowest_rank\n");
	assert_contains(profile, "\ndgesv,0,3,1800,900,0,dgesv,,300,600,900,1\n");
	assert_contains(report, "\nranks,traced,,,,,,700,1200,1600,2\n");
	assert_contains(report, "\nprofile,dgesv,,3,1800,900,,300,600,900,1\n");
	write_text("report.csv", report);
	cr_assert_str_eq(run_ok(COMMAND(.argv = LIST("python3", "-c",
						     "import csv; print({len(row) for row in "
						     "csv.reader(open('report.csv'))})")))
				 .out,
			 "{11}\n");
}

Test(ranks, missing_ranks_are_reported_and_count_in_no_mean)
{
	save_job(6);

	const char *const zero = "trace.r0.bin";
	const char *const two = "trace.r2.bin";

	assert_contains(output_of(zero, two), "among the inputs: 4 of 6 ranks (1,3-5)\n");
	assert_json(analyze_json("profile", zero, two),
		    "{'ranks':{" SPREAD(300, 500, 700, 0) ",'missing':'1,3-5'}}");
	assert_contains(output_of("--format", "csv", zero, two), "\nranks,missing,\"1,3-5\",");
	assert_contains(analyze("profile", "--format", "csv", zero, two).err, "left out: 1,3-5\n");
}

Test(ranks, a_host_whose_clock_is_wrong_does_not_stretch_the_wall_time)
{
	struct builder *ahead = new_rank(1, 3, "b");
	struct builder *late = new_rank(2, 3, "a");

	ahead->header.start_unix_ns += 3600 * SECOND;
	late->header.start_unix_ns += 2000;
	save_with_dot(new_rank(0, 3, "a"), 1000);
	save_with_dot(ahead, 6000);
	save_with_dot(late, 2000);
	assert_contains(output_of("profile", "."),
			"took 9.00us on 3 ranks; on the busiest thread, 6.00us, "
			"50.0% of the 12.0us wall time\n");
	assert_json(analyze_json("profile", "."), "{'wall_ns':12000,'wall_share':0.5}");
}

/* The stand-in's kernel `plain` takes 100 ns. */
Test(ranks, device_time_has_a_spread_of_its_own)
{
	for (int rank = 0; rank < 2; rank++)
		run_both(on_standins("steps",
				     rank ? "start function=plain launch launch launch"
					  : "start function=plain launch",
				     LIST(GPU_TIME, formatted("SLURM_PROCID=%d", rank),
					  "SLURM_NTASKS=2", "SLURM_JOB_ID=7", "SLURM_STEP_ID=0")));
	assert_json(analyze_json("profile", "."),
		    "{'ranks':{'device':{" SPREAD(100, 200, 300, 1) "}}}");
	assert_contains(output_of("profile", "."), "Device time per rank: min 100ns, mean 200ns, "
						   "max 300ns; most device time: rank 1 on ");
}

static void save_host(int rank, const char *cpu, const char *threads)
{
	struct builder *trace = new_rank(rank, 12, formatted("node%d", rank / 2 + 8));

	define(trace, "hardware", "cpu", cpu);
	define(trace, "hardware", "memory_bytes", formatted("%lld", (64LL << 30) - 4096LL * rank));
	define(trace, "hardware", "memory_used_bytes", formatted("%d", rank));
	define(trace, "os", "kernel", "v6");
	define(trace, "threading", "OMP_PLACES", formatted("{%d}", rank));
	if (threads)
		define(trace, "threading", "OMP_NUM_THREADS", threads);
	save_with_dot(trace, 100);
}

Test(ranks, hosts_that_differ_only_by_chance_are_alike)
{
	for (int rank = 0; rank < 12; rank++)
		save_host(rank, "Fast", "4");

	const char *text = output_of("--all", ".");

	assert_contains(text, " on 6 hosts, 12 processes\nMachine  Fast, ");
	assert_contains(text, "Hosts    node8, node9, node10, node11, node12, node13 (ranks 0-11), "
			      "all alike\n\n");
}

Test(ranks, only_what_differs_is_shown_for_each_group_of_hosts)
{
	for (int rank = 0; rank < 12; rank++)
		save_host(rank, rank / 2 == 1 ? "Slow\033[2J" : "Fast", rank < 10 ? "4" : NULL);

	const char *text = output_of(".");

	assert_contains(output_of("--all", "."), "Machine  (varies), ");
	assert_contains(output_of("--all", "."), "Linux v6");
	assert_contains(text, "Hosts    node8, node10, node11 and 1 more (ranks 0-1,4-9)\n"
			      "           cpu: Fast\n"
			      "           OMP_NUM_THREADS: 4\n"
			      "         node9 (ranks 2-3)\n"
			      "           cpu: Slow\\x1b[2J\n"
			      "           OMP_NUM_THREADS: 4\n"
			      "         node13 (ranks 10-11)\n"
			      "           cpu: Fast\n"
			      "           OMP_NUM_THREADS: absent\n\n");
	assert_contains(output_of("sysinfo", "."),
			"hosts\n  node8, node10, node11, node12 (ranks 0-1,4-9)\n    cpu: Fast\n");
	assert_json(analyze_json("sysinfo", "."),
		    "{'hardware':{'cpu':'Fast'},'hosts':[{'ranks':'0-1,4-9'},{'names':['node9']},"
		    "{'differences':[{'section':'hardware','key':'cpu','value':'Fast'},"
		    "{'section':'threading','key':'OMP_NUM_THREADS','value':null}]}]}");
	assert_lacks(output_of("--redact", "."), "node");
	assert_lacks(output_of("--redact", "--all", "."), "node");
	assert_lacks(output_of("--redact", "--format", "json", "."), "node");
}

Test(ranks, a_library_that_differs_moves_from_the_common_part_to_its_hosts)
{
	for (int rank = 0; rank < 3; rank++) {
		struct builder *trace = new_rank(rank, 3, formatted("node%d", rank));

		define_module(trace, 2, rank < 2 ? "/opt/new.so" : "/opt/old.so");
		define_function(trace, FIRST_FREE_FUNCTION, "dnrm2", 2,
				FIELDS({"n", FIELD_SIGNED}));
		start_thread(trace, 1);
		leaf(trace, 0, 10, DDOT, INTEGERS(1));
		leaf(trace, 10, 20, FIRST_FREE_FUNCTION, INTEGERS(1));
		save_trace(trace, formatted("trace.r%d.bin", rank), 100);
	}

	const char *text = output_of("--all", ".");

	assert_contains(
		text, SAMPLE_LIBRARY_PATH
		", 32-bit integers\nHosts    node0, node1 (ranks 0-1)\n           /opt/new.so: ");
	assert_contains(text, "node2 (rank 2)\n           /opt/old.so: ");
	assert_contains(text, "/opt/new.so: absent\n\n");
}

Test(ranks, a_thousand_files_merge_with_few_descriptors_and_the_damaged_are_named)
{
	for (int rank = 0; rank < 1000; rank++) {
		struct builder *trace = new_rank(rank, 1000, formatted("node%d", rank));

		define(trace, "hardware", "cpu", formatted("model %d", rank));
		save_with_dot(trace, rank == 617 ? 9000 : 1000);
	}
	write_text("trace.r10.bin", "");
	write_file("trace.r11.bin", read_file("trace.r11.bin", NULL), 100);
	spoil_file("trace.r12.bin", 0, TRACE_BLOCK_SIZE, 0);
	spoil_file("trace.r13.bin", TRACE_MAGIC_SIZE, 400, 0x7f);
	spoil_file("trace.r14.bin", offsetof(struct trace_header, ns_per_tick), 8, 0);
	spoil_file("trace.r15.bin", offsetof(struct trace_header, run), 160, 0x7f);
	spoil_file("trace.r500.bin", TRACE_BLOCK_SIZE + 100, 8, 0x7f);
	write_text("notes.txt", "");

	struct outcome outcome = run_script("ulimit -n 16 && \"$0\" .");

	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	assert_contains(outcome.out, "LAPACK, 993 calls");
	assert_contains(outcome.out, "unknown, 1 call");
	assert_contains(unwrapped(outcome.out),
			"max 9.00us; most time in traced calls: rank 617 on node617");
	assert_contains(outcome.out, "6 of 1000 ranks (10-15)\n");
	cr_assert_lt(count_occurrences(outcome.out, "\n"), 50, "%s", outcome.out);
	for (int rank = 10; rank <= 15; rank++)
		assert_contains(outcome.err, formatted("/trace.r%d.bin: ", rank));
	assert_contains(outcome.err, "/trace.r500.bin: damaged");
	cr_assert_eq(count_occurrences(outcome.err, "\n"), 7, "%s", outcome.err);
}
