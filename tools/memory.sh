#!/usr/bin/env bash
# Looks for memory errors and undefined behaviour in the compiled code (Linux).
#   bash tools/memory.sh sanitizers [fits]  ASan and UBSan: tests, random fits
#   bash tools/memory.sh valgrind [fits]    memcheck: random fits
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export R_MAKEVARS_USER="$work/Makevars" R_LIBS="$work" OPENBLAS_NUM_THREADS=1

# tools/stress.R judges the answers; here only the memory matters.
fits() {
  echo "source('tools/stress-case.R'); invisible(lapply(1:$1, stress_case))"
}

case ${1:-} in
  sanitizers)
    # Without NDEBUG, Eigen checks its sizes and indices too.
    echo "CXX17FLAGS = -g1 -O1 -UNDEBUG -fno-omit-frame-pointer" \
      "-fsanitize=address,undefined -fno-sanitize-recover=all" \
      >"$R_MAKEVARS_USER"
    Rscript -e 'source("tools/setup.R")' \
      -e 'r_cmd("INSTALL", "--no-test-load", build_tarball())'
    # R is not built with ASan, so the run-times must be loaded ahead of it, and
    # R leaves its own memory to the system at exit.
    preload=$(for name in asan ubsan stdc++; do
      g++ -print-file-name="lib$name.so"
    done | paste -sd:)
    LD_PRELOAD=$preload ASAN_OPTIONS=detect_leaks=0 \
      UBSAN_OPTIONS=print_stacktrace=1 NOT_CRAN=true \
      Rscript -e "$(fits "${2:-500}")" -e 'testthat::test_dir("tests/testthat",
        package = "gpderiv", load_package = "installed", reporter = "summary")'
    ;;
  valgrind)
    echo "CXX17FLAGS = -g -O2" >"$R_MAKEVARS_USER"
    Rscript -e 'source("tools/setup.R"); install_checkout()'
    fits "${2:-50}" | R --vanilla --no-echo -d "valgrind --error-exitcode=1 \
      --leak-check=full --show-leak-kinds=definite \
      --errors-for-leak-kinds=definite"
    ;;
  *)
    echo "Usage: bash tools/memory.sh sanitizers|valgrind [fits]" >&2
    exit 2
    ;;
esac
echo "$1: nothing found"
