#!/usr/bin/env bash
# Lists each kernel's registers and local memory from ptxas's reports, and fails if one spills, or
# has a local array that docs/cuda.md does not explain.
#
#   tests/cuda/resources.sh BUILD_DIR/common-cuda
set -euo pipefail

cat "$1"/*.cu.o.ptxas | c++filt | awk '
  /Compiling entry function/ {
    split($0, quoted, "\047")
    kernel = quoted[2]
    gsub(/^void |cellular::|warp::|\(.*/, "", kernel)
    architecture = quoted[4]
  }
  /bytes stack frame/ { local_bytes = $1; spilled = $5 }
  /Used [0-9]+ registers/ {
    may_have_arrays = kernel ~ /MoveInCells|ImproveCells<.*Published|FillByMedian|VoteOnOcclusions/
    is_bad = spilled > 0 || (local_bytes > 0 && !may_have_arrays)
    printf "%-6s %3d registers %5d local bytes %4d spilled  %s%s\n", architecture, $5, local_bytes,
           spilled, kernel, is_bad ? "  <-- FAULT" : ""
    faults += is_bad
    ++kernels
  }
  END { exit faults > 0 || kernels == 0 }'
