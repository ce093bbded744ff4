// Each job is a download of its own, as the pages of a site would be.
globalThis.jobs = {
  login: async (input) => (await import("./login.js")).logIn(input),
  encryption: async (input) => (await import("./encryption.js")).roundTrip(input),
  worker(input) {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.postMessage(input);
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => reject(new Error(`The worker failed: ${message}`));
    });
  },
};
