#!/bin/sh
# One run of LAPACK's test suite on the reference libraries, printed without its timings.
# With a build folder and a mode, the run is traced, and its trace must open without a complaint.
# TESTERS names a folder of testers to use in place of the system's.
# usage: lapack_run.sh LIBDIR TESTER INPUT [BUILD MODE]
set -eu
libdir=$1 tester=$2 input=$3 build=${4-} mode=${5-}

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cd "$folder"

status=0
LD_LIBRARY_PATH=$libdir/blas:$libdir/lapack LD_PRELOAD=${build:+$build/libdiagtrace.so} \
	DIAGTRACE_MODE=$mode DIAGTRACE_MAX_SIZE=16G \
	"${TESTERS:-$libdir/lapack}/$tester" <"$libdir/lapack/$input.in" >output 2>&1 || status=$?
grep -v 'Total time used' output
[ "$status" = 0 ]
[ -n "$build" ] || exit 0

"$build/diag-analyze" profile --flat --format csv trace.bin >profile.csv 2>complaints
if grep -v 'pooled' complaints >&2; then
	exit 1
fi
awk -F, -v run="$tester $input.in, $mode" -v bytes="$(wc -c <trace.bin)" '
	NR == 1 { for (i = 1; i <= NF; i++) if ($i == "calls") column = i; next }
	{ calls += $column }
	END { printf "%s: %.0f calls in %.0f bytes\n", run, calls, bytes; exit !calls }' profile.csv >&2
