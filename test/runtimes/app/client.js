// What must work in every runtime. The other party to each check is Node, in test/runtimes/peer.js.

import { Credential, connect, Issuer, redeemTicket } from "abke";
import * as abe from "abke/abe";
import { loadCurve } from "abke/hazmat";

const text = (bytes) => new TextDecoder().decode(bytes);
const codeOf = (promise) => promise.catch((error) => error.code ?? String(error));
const logIn = async (url, stored) =>
  connect(url, { credentials: [await Credential.from(stored)], approve: () => true });

async function piped(bytes, ...transforms) {
  let stream = new ReadableStream({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  for (const transform of transforms) stream = stream.pipeThrough(transform);
  let sum = 0;
  await stream.pipeTo(new WritableStream({ write: (chunk) => (sum = chunk.reduce((a, b) => a + b, sum)) }));
  return sum;
}

export async function login({ url, adult }) {
  const session = await logIn(url, adult);
  // More than the channel's window, so that credit must come back.
  await session.send("hello".repeat(300_000));
  const reply = await session.receive();
  await session.close();
  return reply;
}

export const refusedLogin = ({ url, child }) => codeOf(logIn(url, child));

export async function ticket({ ticketUrl, adult, site }) {
  return (await redeemTicket(await logIn(ticketUrl, adult), `${site}/session`)).text();
}

export async function issuance() {
  const issuer = await Issuer.create({ name: "uni", schema: { student: "flag" } });
  return (await issuer.issue(["student"])).toText().split("\n")[0];
}

export async function encryption({ publicKey }) {
  return abe.encrypt(await abe.AuthorityPublicKey.from(publicKey), "nurse", "from there", { armor: true });
}

export async function decryption({ nurse, porter, sealed }) {
  const open = async (key) => abe.decrypt(await abe.SecretKey.from(key), sealed);
  return [text(await open(nurse)), await codeOf(open(porter))];
}

export async function streams({ nurse, porter }) {
  const [key, wrongKey] = await Promise.all([nurse, porter].map((stored) => abe.SecretKey.from(stored)));
  const content = new Uint8Array(1_000_000).fill(3);
  const through = (key) => piped(content, abe.encryptStream(key.publicKey, "nurse"), abe.decryptStream(key));
  return [await through(key), await codeOf(through(wrongKey))];
}

export async function range({ nurse, site }) {
  const file = await abe.openFile(await abe.SecretKey.from(nurse), `${site}/record.abe`);
  return text(await file.read(5, 4));
}

export async function outsourcing({ nurse, sealed, proxy }) {
  return text(await abe.decrypt(await abe.SecretKey.from(nurse), sealed, { proxy }));
}

export async function hazmat() {
  return (await loadCurve("bn254")).name;
}
