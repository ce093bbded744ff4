import { AuthorityPublicKey, decrypt, encrypt, SecretKey } from "abke/abe";

export async function roundTrip({ publicKey, key }) {
  const sealed = await encrypt(await AuthorityPublicKey.from(publicKey), "nurse or doctor", "a record");
  return new TextDecoder().decode(await decrypt(await SecretKey.from(key), sealed));
}
