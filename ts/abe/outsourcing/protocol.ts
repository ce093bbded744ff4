/** What a proxy and its clients agree on. See docs/formats/proxy.md. */

/** Every route starts so, followed by a transform key's id. */
export const KEYS_PATH = "/v1/keys/";
export const BYTES_TYPE = "application/octet-stream";

/** The status that asks the client to upload its transform key. */
export const UNKNOWN_KEY_STATUS = 409;

/** The most that a client reads of a refusal. */
export const MAX_REFUSAL_BYTES = 16 * 1024;
