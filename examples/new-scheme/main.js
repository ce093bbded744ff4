// Runs the scheme on the curve that is named, or on BLS12-381.

import { loadCurve } from "abke/hazmat";
import { bsw07 } from "./bsw07.js";

const curve = await loadCurve(process.argv[2]);
const { setup, keygen, encrypt, decrypt } = bsw07(curve);
const { publicKey, masterKey } = setup();

const message = curve.GT.pairing(curve.G1.generator, curve.G2.generator).pow(curve.Zr.random());
const ciphertext = encrypt(publicKey, "doctor and 2 of (cardiology, on_duty, level >= 3)", message);
console.log(`On ${curve.name}, the policy has ${ciphertext.rows.length} rows`);

/** @param {import("./bsw07.js").SecretKey} key */
function attempt(key) {
  try {
    return decrypt(key, ciphertext).equals(message) ? "the message" : "noise";
  } catch (error) {
    if (error.code !== "NOT_SATISFIED") throw error;
    return "refused";
  }
}

const ada = keygen(masterKey, { doctor: true, cardiology: true, level: 4 });
const ben = keygen(masterKey, ["doctor"]);
const cem = keygen(masterKey, ["cardiology", "on_duty"]);
console.log("Ada:", attempt(ada));
console.log("Ben:", attempt(ben));
console.log("Cem:", attempt(cem));
console.log("Ben and Cem, pooling their keys:", attempt({ d: ben.d, parts: new Map([...ben.parts, ...cem.parts]) }));
