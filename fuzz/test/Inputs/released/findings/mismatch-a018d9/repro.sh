#!/bin/sh
# Exits with 1 while the fault is there, and with 0 once it is fixed.
# Arguments go to rm-struct-check. RM_STRUCT_CHECK names the one to use, by an absolute
# path; the default is the one that found the fault, or else the one on PATH.
finder=/opt/rm-struct/bin/rm-struct-check
[ -x "$finder" ] || finder=rm-struct-check
cd -- "$(dirname -- "$0")" || exit 2
for module in reduced.ll original.ll; do
  "${RM_STRUCT_CHECK:-$finder}" "$module" '--passes=rm-struct<whole-program>,plant<stale-alignment>,check-alignment' --timeout=10 --load-pass-plugin=/opt/rm-struct/lib/RmStructFaults.so "$@" || exit
done
