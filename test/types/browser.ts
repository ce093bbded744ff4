// A page's code. test/package compiles it against the tarball, in a project that has no @types/node.

import { AbkeError, Credential, connect, policy } from "abke";
import { type AuthorityPublicKey, decrypt, encrypt, encryptStream, type SecretKey } from "abke/abe";
import { loadCurve } from "abke/hazmat";
import { openStore } from "abke/store";

export async function logIn(): Promise<string | undefined> {
  const credential = await (await openStore()).get("gov", Credential);
  if (!credential) return "no credential";
  try {
    const session = await connect("/login", { credentials: [credential], approve: ({ policy }) => confirm(policy) });
    for await (const message of session) if (typeof message === "string") return message;
  } catch (error) {
    if (error instanceof AbkeError) return error.code;
  }
}

export async function share(publicKey: AuthorityPublicKey, key: SecretKey, file: File, to: string): Promise<Blob[]> {
  const streamed = new Response(file.stream().pipeThrough(encryptStream(publicKey, policy`email == ${to}`)));
  const opened = await decrypt(key, await encrypt(publicKey, "nurse", "a record"));
  return [await streamed.blob(), new Blob([opened]), new Blob([key.toBytes()])];
}

export const order: bigint = (await loadCurve()).order;
