import type { LoginSpec } from "../../bench/login-spec.js";

/** Where the demo gives out a ticket for this login, and then serves it. */
export function ticketPath({ curve, scheme = "elh", workload }: LoginSpec): string {
  const name = typeof workload === "string" ? workload.replaceAll(" ", "-") : `${workload.bits}-${workload.gates}`;
  return `/benchmarks/${curve}/${scheme}/${name}`;
}
