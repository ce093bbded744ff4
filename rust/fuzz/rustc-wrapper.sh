#!/bin/sh
# Builds the arithmetic and the ciphers without coverage or assertions. They have no branch for a fuzzer to find, and
# with them they are so slow that a run does not get through its seeds. Stable Cargo cannot set flags for one crate.
case $CARGO_CRATE_NAME in abke_curves | abke_cipher | ark_* | blake3 | curve25519_dalek | keccak | ml_kem | sha2 | subtle | zeroize)
  for argument; do
    shift
    case $argument in
      -Cpasses=sancov* | -Cllvm-args=* | -Cdebug-assertions) ;;
      *) set -- "$@" "$argument" ;;
    esac
  done
esac
exec "$@"
