/** Loads age when it is first needed, and keeps its scrypt off a page's main thread. */

import type { AgeAnswer, AgeJob } from "./age.js";
import { asAbkeError } from "./errors.js";

const SERVE = "onmessage = async ({ data }) => postMessage(await abkeAge.runAge(data));";

/** A worker for one job, so that scrypt's memory goes when it does. It gives `undefined` if none can start. */
async function inWorker(job: AgeJob): Promise<AgeAnswer | undefined> {
  const { default: script } = await import("./generated/age-script.js");
  const url = URL.createObjectURL(new Blob([script, SERVE], { type: "text/javascript" }));
  let worker: Worker | undefined;
  try {
    return await new Promise((resolve) => {
      worker = new Worker(url, { name: "abke lock" });
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => {
        event.preventDefault();
        resolve(undefined);
      };
      worker.postMessage(job);
    });
  } catch {
    return undefined;
  } finally {
    worker?.terminate();
    URL.revokeObjectURL(url);
  }
}

export async function callAge(job: AgeJob): Promise<AgeAnswer> {
  try {
    const answer = typeof document !== "undefined" && typeof Worker === "function" ? await inWorker(job) : undefined;
    return answer ?? (await (await import("./age.js")).runAge(job));
  } catch (error) {
    throw asAbkeError(error, "CONNECTION", "The code for passphrases could not be loaded");
  }
}
