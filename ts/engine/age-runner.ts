/** Loads age when it is first needed, and keeps its scrypt off a page's main thread. */

import type { AgeAnswer, AgeJob } from "./age.js";
import { startBlobWorker } from "./blob-worker.js";
import { download } from "./download.js";

const SERVE = "onmessage = async ({ data }) => postMessage(await abkeAge.runAge(data));";
const SUBJECT = "its code for passphrases";

/** A worker for one job, so that scrypt's memory goes when it does. It gives `undefined` if none can start. */
async function inWorker(job: AgeJob): Promise<AgeAnswer | undefined> {
  const script = await download(() => import("./generated/age-script.js"), "default", SUBJECT);
  try {
    const { worker, stop } = startBlobWorker(script + SERVE, "abke lock");
    return await new Promise<AgeAnswer | undefined>((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => {
        event.preventDefault();
        resolve(undefined);
      };
      worker.postMessage(job);
    }).finally(stop);
  } catch {
    return undefined;
  }
}

export async function callAge(job: AgeJob): Promise<AgeAnswer> {
  const answer = typeof document !== "undefined" && typeof Worker === "function" ? await inWorker(job) : undefined;
  return answer ?? (await download(() => import("./age.js"), "runAge", SUBJECT))(job);
}
