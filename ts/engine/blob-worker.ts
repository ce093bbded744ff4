/** Web Workers from text, so that no bundler has to find a worker file. */

interface UrlPolicy {
  createScriptURL(url: string): string;
}

const AS_IT_IS: UrlPolicy = { createScriptURL: (url) => url };

let policy: UrlPolicy | undefined;

/** Under Trusted Types, a worker's address must come from a policy. This one sees only the blobs that are made here. */
function createPolicy(): UrlPolicy {
  const { trustedTypes } = globalThis as { trustedTypes?: { createPolicy(name: string, rules: UrlPolicy): UrlPolicy } };
  try {
    return trustedTypes?.createPolicy("abke", AS_IT_IS) ?? AS_IT_IS;
  } catch {
    // The page allows no policy of this name, and may still take a plain string.
    return AS_IT_IS;
  }
}

/** Starts a worker that runs `script`. `stop` ends it, and frees the script. */
export function startBlobWorker(script: string, name: string): { worker: Worker; stop(): void } {
  policy ??= createPolicy();
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  try {
    // Deno has only module workers, and Chromium starts none from a blob in a sandboxed page.
    const type = "Deno" in globalThis ? "module" : "classic";
    const worker = new Worker(policy.createScriptURL(url), { name, type });
    return {
      worker,
      stop() {
        worker.terminate();
        URL.revokeObjectURL(url);
      },
    };
  } catch (error) {
    URL.revokeObjectURL(url);
    throw error;
  }
}
