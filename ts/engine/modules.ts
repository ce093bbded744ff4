/** The WebAssembly modules. Each is fetched by the first call that needs it, and compiled once. */

import { base64 } from "./base64.js";
import { type Bytes, webCrypto } from "./bytes.js";
import { download } from "./download.js";
import { AbkeError, asAbkeError, invalidArgument } from "./errors.js";
import { CURVES, LOGIN_CURVES, type SCHEMES } from "./generated/registry.js";
import { loadOnce } from "./load-once.js";
import { choiceOption } from "./options.js";

/**
 * A pairing-friendly curve. BLS12-381 gives about 120 bits of security, and the faster BN254 about 100. Encryption
 * also takes BLS12-446 and BN446, which give about 132, and BN382.
 *
 * @example
 * const curve: CurveName = "bn254";
 */
export type CurveName = keyof typeof CURVES;

export type SchemeName = keyof typeof SCHEMES;

export const CURVE_NAMES = /* @__PURE__ */ Object.keys(CURVES) as CurveName[];
export const DEFAULT_CURVE = "bls12-381";

/** What picks a module from a family. */
export interface Suite {
  readonly curve: CurveName;
  readonly scheme?: SchemeName;
}

/** A literal `import()`, which bundlers turn into a separate download. In Cloudflare Workers it comes compiled. */
export type EngineModule = () => Promise<{ default: string | WebAssembly.Module }>;

/** The modules that do one job, as a row of registry.json lists them. */
export type ModuleFamily = (suite?: Suite) => EngineModule;

export function oneModule(module: EngineModule): ModuleFamily {
  return () => module;
}

/** A family that holds `only` some schemes leaves the others to a larger one. */
export function modulesByCurve(
  modules: Partial<Record<CurveName, EngineModule>>,
  smaller?: { only: SchemeName[]; otherwise: ModuleFamily },
): ModuleFamily {
  return (suite = { curve: DEFAULT_CURVE }) => {
    if (smaller && suite.scheme && !smaller.only.includes(suite.scheme)) return smaller.otherwise(suite);
    const module = modules[suite.curve];
    if (module) return module;
    throw new AbkeError("UNSUPPORTED_VERSION", `This release has no ${suite.scheme} on the curve ${suite.curve}`);
  };
}

/** Checks a caller's `curve` option. */
export function curveOption(curve: unknown = DEFAULT_CURVE): CurveName {
  return choiceOption(curve, "curve", CURVE_NAMES);
}

/** Checks the `curve` option of an issuer. */
export function loginCurveOption(curve: unknown = DEFAULT_CURVE): CurveName {
  if (CURVE_NAMES.some((name) => name === curve && !CURVES[name].logins)) {
    throw invalidArgument(`The curve ${curve} is only for encryption. Logins take ${LOGIN_CURVES.join(" or ")}`);
  }
  return choiceOption(curve, "curve", LOGIN_CURVES);
}

const compiled = /* @__PURE__ */ new Map<EngineModule, Promise<WebAssembly.Module>>();

export function compile(module: EngineModule): Promise<WebAssembly.Module> {
  return loadOnce(compiled, module, fetchAndCompile);
}

async function fetchAndCompile(module: EngineModule): Promise<WebAssembly.Module> {
  webCrypto();
  if (typeof WebAssembly !== "object" || typeof DecompressionStream !== "function") {
    throw new AbkeError("UNSUPPORTED_PLATFORM", "abke needs WebAssembly with SIMD. Use a newer browser");
  }
  const packed = await download(module, "default", "its WebAssembly");
  if (typeof packed !== "string") return packed;
  try {
    // A Blob would pass through the browser's own process, which a first visit would wait for.
    const unpacked = new Response(base64.decode(packed) as Bytes).body?.pipeThrough(new DecompressionStream("gzip"));
    return await WebAssembly.compile(await new Response(unpacked).arrayBuffer());
  } catch (error) {
    const advice =
      "abke needs WebAssembly with SIMD, 'wasm-unsafe-eval' in any Content-Security-Policy, " +
      "the workerd export condition in Cloudflare Workers, and the nodejs runtime in Next.js";
    throw asAbkeError(error, "UNSUPPORTED_PLATFORM", advice);
  }
}
