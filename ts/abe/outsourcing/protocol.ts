/** What a proxy and its clients agree on. See docs/formats/proxy.md. */

/** Every route starts so. */
export const ROOT_PATH = "/v1/";
/** The routes of an uploaded key, whose id follows. Those of mediated keys are directly under the root. */
export const KEYS_PATH = "/v1/keys/";
/** Where a caller with mediated keys names their authorities. */
export const AUTHORITIES_PARAMETER = "authorities";
export const BYTES_TYPE = "application/octet-stream";

/** The status that asks the client to upload its transform key. */
export const UNKNOWN_KEY_STATUS = 409;

/** The most that a client reads of a refusal. */
export const MAX_REFUSAL_BYTES = 16 * 1024;
