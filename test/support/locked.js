import { armor, Encrypter } from "age-encryption";

/** What `lock` writes, but with a work factor so low that opening it costs a test nothing. */
export async function lockQuickly(content, passphrase) {
  const encrypter = new Encrypter();
  encrypter.setPassphrase(passphrase);
  encrypter.setScryptWorkFactor(4);
  return armor.encode(await encrypter.encrypt(content));
}
