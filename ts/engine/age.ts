// A page with no bundler cannot import a package, so the build copies the library's code into this file.

import { armor, Decrypter, Encrypter } from "age-encryption";

/** Bytes to lock, or an age file to open. */
export interface AgeJob {
  action: "lock" | "unlock";
  passphrase: string;
  input: Uint8Array;
}

/** The armoured file or the opened bytes, or else why there are none. */
export type AgeAnswer = { output: string | Uint8Array } | { failure: "memory" | "passphrase" | "damage" };

/** Blocks its thread while scrypt runs, which takes 256 MiB and a second or two. */
export async function runAge({ action, passphrase, input }: AgeJob): Promise<AgeAnswer> {
  try {
    if (action === "lock") {
      const encrypter = new Encrypter();
      encrypter.setPassphrase(passphrase);
      return { output: armor.encode(await encrypter.encrypt(input)) };
    }
    const decrypter = new Decrypter();
    decrypter.addPassphrase(passphrase);
    return { output: await decrypter.decrypt(input) };
  } catch (error) {
    if (error instanceof RangeError || action === "lock") return { failure: "memory" };
    return { failure: String(error).includes("no identity matched") ? "passphrase" : "damage" };
  }
}
