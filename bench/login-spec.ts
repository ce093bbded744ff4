/** How a measured login is described to its server and to its client. */

import type { CurveName, LoginCost, LoginScheme } from "abke";

/** A circuit of `gates` ANDs over `bits` attribute bits, or one of the fixed policies. */
export type Workload = { bits: number; gates: number } | "age gate" | "one flag" | "zeros or ones";

export interface LoginSpec {
  workload: Workload;
  curve: CurveName;
  scheme?: LoginScheme;
}

/** What a client needs to log in. */
export interface Ticket {
  url: string;
  /** As text. Each one meets the policy. */
  credentials: string[];
  cost: LoginCost;
}
