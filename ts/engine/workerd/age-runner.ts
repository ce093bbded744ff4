/** Takes the place of ../age-runner.ts in Cloudflare Workers, where passing the limit on memory ends every request. */

import type { AgeAnswer, AgeJob } from "../age.js";
import { AbkeError } from "../errors.js";

export async function callAge(_job: AgeJob): Promise<AgeAnswer> {
  const message = "A passphrase takes 256 MiB, and a Cloudflare Worker has 128. Keep the key's toText() in a secret";
  throw new AbkeError("UNSUPPORTED_PLATFORM", message);
}
