/** The WebAssembly modules. Each is fetched by the first call that needs it, and compiled once. */

import { fromBase64, webCrypto } from "./bytes.js";
import { AbkeError, asAbkeError, invalidArgument } from "./errors.js";

/**
 * A pairing-friendly curve. BLS12-381 gives about 120 bits of security, and the faster BN254 about 100.
 *
 * @example
 * const curve: CurveName = "bn254";
 */
export type CurveName = "bls12-381" | "bn254";

/** A literal `import()`, which bundlers turn into a separate download. */
export type EngineModule = () => Promise<{ default: string }>;

export const policyModule: EngineModule = () => import("./generated/policy.wasm.js");

/** What a page needs to hold an ELH credential and log in with it. */
export const visitorModules: Record<CurveName, EngineModule> = {
  "bls12-381": () => import("./generated/visitor-bls12-381.wasm.js"),
  bn254: () => import("./generated/visitor-bn254.wasm.js"),
};

/** Everything of logins: issuers, servers and IBE too. */
export const loginModules: Record<CurveName, EngineModule> = {
  "bls12-381": () => import("./generated/login-bls12-381.wasm.js"),
  bn254: () => import("./generated/login-bn254.wasm.js"),
};

/** The default encryption scheme alone. */
export const abeModules: Record<CurveName, EngineModule> = {
  "bls12-381": () => import("./generated/abe-bls12-381.wasm.js"),
  bn254: () => import("./generated/abe-bn254.wasm.js"),
};

/** Every encryption scheme. */
export const schemesModules: Record<CurveName, EngineModule> = {
  "bls12-381": () => import("./generated/schemes-bls12-381.wasm.js"),
  bn254: () => import("./generated/schemes-bn254.wasm.js"),
};

export const hazmatModules: Record<CurveName, EngineModule> = {
  "bls12-381": () => import("./generated/hazmat-bls12-381.wasm.js"),
  bn254: () => import("./generated/hazmat-bn254.wasm.js"),
};

/** Checks a caller's `curve` option. */
export function curveOption(curve: unknown = "bls12-381"): CurveName {
  if (curve === "bls12-381" || curve === "bn254") return curve;
  throw invalidArgument('curve must be "bls12-381" or "bn254"');
}

const compiled = /* @__PURE__ */ new Map<EngineModule, Promise<WebAssembly.Module>>();

export function compile(module: EngineModule): Promise<WebAssembly.Module> {
  let result = compiled.get(module);
  if (!result) {
    result = fetchAndCompile(module);
    compiled.set(module, result);
    result.catch(() => compiled.delete(module));
  }
  return result;
}

async function fetchAndCompile(module: EngineModule): Promise<WebAssembly.Module> {
  webCrypto();
  if (typeof WebAssembly !== "object" || typeof DecompressionStream !== "function") {
    throw new AbkeError("UNSUPPORTED_PLATFORM", "abke needs WebAssembly with SIMD. Use a newer browser");
  }
  const { default: packed } = await module().catch((error: unknown) => {
    throw asAbkeError(error, "CONNECTION", "abke could not load its WebAssembly");
  });
  const unpacked = new Blob([fromBase64(packed)]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(unpacked).arrayBuffer()).catch((error: unknown) => {
    const advice = "abke needs WebAssembly with SIMD, and 'wasm-unsafe-eval' in any Content-Security-Policy";
    throw asAbkeError(error, "UNSUPPORTED_PLATFORM", advice);
  });
}
