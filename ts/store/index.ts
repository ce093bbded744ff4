/** `abke/store`: keeps keys and credentials in a browser, or anywhere under a passphrase. */

export { AbkeError, type ErrorCode } from "../engine/errors.js";
export { lock, unlock } from "./lock.js";
export { openStore, type Store, type StoredType } from "./store.js";
