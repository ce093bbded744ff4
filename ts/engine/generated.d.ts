// What scripts/build.mjs writes into dist/engine/generated.

declare module "*.wasm.js" {
  /** A WebAssembly module, gzipped, in base64. */
  const packed: string;
  export default packed;
}

declare module "*/generated/glue.js" {
  export interface Task {
    step(): Uint8Array<ArrayBuffer> | undefined;
    free(): void;
  }
  export interface Glue {
    init(source: { module_or_path: WebAssembly.Module }): Promise<{ memory: WebAssembly.Memory }>;
    initSync(source: { module: WebAssembly.Module }): { memory: WebAssembly.Memory };
    Task: { new (request: Uint8Array): Task; takePeakBytes(): number; holdsState(): boolean };
  }
  /** A fresh copy of wasm-bindgen's glue, which serves one instance. */
  export function createGlue(): Glue;
}

declare module "*/generated/age-script.js" {
  /** `age.ts`, bundled into a script that defines `abkeAge`. */
  const script: string;
  export default script;
}

declare module "*/generated/worker-script.js" {
  /** `worker-main.ts`, bundled into a script that defines `abkeWorker`. */
  const script: string;
  export default script;
}
