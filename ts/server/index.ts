/** `abke/server`: what runs only in Node. */

export { AbkeError, type ErrorCode } from "../engine/errors.js";
