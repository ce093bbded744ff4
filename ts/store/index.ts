/** `abke/store`: keeps keys and credentials in a browser. */

export { AbkeError, type ErrorCode } from "../engine/errors.js";
export { openStore, type Store, type StoredType } from "./store.js";
