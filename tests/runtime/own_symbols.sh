#!/usr/bin/env bash
# own_symbols.sh ARCHIVE LAYER: fails if a SIMD layer's kernels define a function that other code
# could define too. The linker might then hand everyone the copy that needs this instruction set.
set -euo pipefail

functions=$(nm --demangle --defined-only "$1" | grep -E '^[0-9a-f]+ [TW] ')
if grep -vE "cellular::$2::|hwy::N_" <<<"$functions"; then
  echo "The functions above are not the layer's own; mark them LANE_FN or CELLULAR_INLINE." >&2
  exit 1
fi
