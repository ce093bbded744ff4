#!/bin/sh
# Builds abke-curves without coverage or assertions. Its arithmetic has no branch for a fuzzer to find, and with
# them it is so slow that a run does not get through its seeds. Stable Cargo cannot set flags for one crate.
if [ "$CARGO_CRATE_NAME" = abke_curves ]; then
  for argument; do
    shift
    case $argument in
      -Cpasses=sancov* | -Cllvm-args=* | -Cdebug-assertions) ;;
      *) set -- "$@" "$argument" ;;
    esac
  done
fi
exec "$@"
