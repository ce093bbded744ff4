// The holder's side of blind issuance. It runs unchanged in a browser.

import { Credential } from "abke";

/**
 * @param {string} service the service's address
 * @param {import("abke").IssuerPublicKey} issuerKey from where everyone gets it: a key made for one holder marks them
 * @param {string} token what signs the holder in to the service
 */
export async function obtainCredential(service, issuerKey, token) {
  async function post(path, body) {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/octet-stream" };
    const response = await fetch(new URL(path, service), { method: "POST", headers, body });
    if (!response.ok) throw new Error(await response.text());
    return new Uint8Array(await response.arrayBuffer());
  }

  const pending = await Credential.request(issuerKey, await post("/offer"));
  return pending.finish(await post("/respond", pending.request));
}
