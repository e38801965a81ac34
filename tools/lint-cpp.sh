#!/usr/bin/env bash
# Runs clang-format and clang-tidy on our own C++. Usage: bash tools/lint-cpp.sh
set -euo pipefail
cd "$(dirname "$0")/.."

mapfile -t files < <(find src -name '*.h' -o -name '*.cpp' |
  grep -v RcppExports | sort)
status=0
clang-format --dry-run --Werror "${files[@]}" || status=1

# A folder may include only itself and those before it.
allowed=
for folder in support model data solvers posterior summaries inference; do
  allowed+=${allowed:+|}$folder
  if grep -rn --include='*.h' --include='*.cpp' '^#include "' "src/$folder" |
    grep -Ev "#include \"($allowed)/"; then
    echo "src/$folder may include only $allowed"
    status=1
  fi
done

# clang-tidy spends nearly all its time in Eigen's headers, so it reads every
# source as one translation unit.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
printf '%s\n' "${files[@]}" | grep -v '^src/units/' |
  sed -n 's|^src/\(.*\.cpp\)$|#include "\1"|p' >"$scratch/all.cpp"
mapfile -t headers < <(Rscript -e 'writeLines(paste0("-isystem", c(
  R.home("include"), file.path(find.package(c("Rcpp", "RcppEigen")), "include")
)))')
clang-tidy --quiet --config-file=.clang-tidy "$scratch/all.cpp" -- \
  -std=c++17 -DNDEBUG -Wall -Wextra -I"$PWD/src" "${headers[@]}" || status=1
exit $status
