/** `abke/abe`: encryption to a policy. */

export { AbkeError, type ErrorCode } from "../engine/errors.js";
export type { CurveName } from "../engine/modules.js";
export type { StoredForm } from "../engine/stored.js";
export * from "../policy/index.js";
export type { Amended, Amendment } from "./amendment.js";
export type { ArmorOptions } from "./armour.js";
export {
  Authority,
  type AuthorityOptions,
  AuthorityPublicKey,
  type EncryptionCost,
  type EncryptionScheme,
  type OptimizationGoal,
  type Placement,
  type PublicKeyOptions,
} from "./authority.js";
export { type DecryptOptions, decrypt, decryptStream } from "./decrypt.js";
export { type EncryptOptions, encrypt, encryptStream } from "./encrypt.js";
export type { AbortOptions } from "./file.js";
export type { HeaderInfo, RecipientInfo } from "./header.js";
export { inspect } from "./inspect.js";
export { type DelegateOptions, type OutsourcedKey, RetrievalKey, SecretKey, TransformKey } from "./keys.js";
export type { DecryptionKey } from "./opener.js";
export { type FetchFileOptions, fetchFile, fetchFileStream } from "./outsourcing/fetch-file.js";
export { transform, transformStream } from "./outsourcing/transform.js";
export { startWorkerProxy, type WorkerProxy } from "./outsourcing/worker-proxy.js";
export { type OpenFileOptions, openFile } from "./ranges/open-file.js";
export type { OpenedFile } from "./ranges/opened-file.js";
export type { RangeSource } from "./ranges/source.js";
export type { Recipient } from "./recipients.js";
export { type ReencryptOptions, reencrypt, reencryptStream } from "./reencrypt.js";
export { type RewrapOptions, rewrap, rewrapStream } from "./rewrap.js";
export type { ByteTransform } from "./stream/job.js";
export type { ByteSource } from "./stream/source.js";
