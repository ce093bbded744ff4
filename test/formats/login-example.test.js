// The login of docs/formats/examples.md. Its two sides give the page's values together, and then each meets abke's other.

import { Credential, Issuer } from "abke";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { here } from "../../dist/engine/runner.js";
import { PreparedLogin } from "../../dist/login/client-handshake.js";
import { ServerHandshake } from "../../dist/login/server-handshake.js";
import { client, issue, SUITE, server } from "./login.js";
import { asShown, readExample } from "./page.js";

const { given, bytes, shown } = readExample("A login");
const [policy, audience, now] = [given("policy"), given("audience"), Date.parse(given("now"))];

const { issuer, credential } = issue({
  name: given("issuer name"),
  flags: given("flags").split(", "),
  seed: bytes("issuer seed"),
  baseSeed: bytes("base seed"),
  expires: given("expires"),
  secretOf: (j) => BigInt(given("r₀")) + BigInt(j),
});
const CLIENT = {
  ...{ issuer, credential, policy },
  x25519Key: bytes("client X25519 key"),
  kemSeed: bytes("ML-KEM d ‖ z"),
  rho: BigInt(given("ρ")),
};
const SERVER = {
  ...{ issuer, policy, audience, seconds: now / 1000 },
  x25519Key: bytes("server X25519 key"),
  kemCoins: bytes("ML-KEM m"),
  seed: bytes("seed"),
};

const inHex = ({ send, receive, exporter }) => [send, receive, exporter].map((key) => Buffer.from(key).toString("hex"));
const mirrored = ({ send, receive, exporter }) => inHex({ send: receive, receive: send, exporter });
const named = (items, entryOf) => Object.fromEntries(items.map(entryOf));

beforeEach(() => void vi.spyOn(Date, "now").mockReturnValue(now));
afterEach(() => vi.restoreAllMocks());

test("each value on the page follows from its inputs", () => {
  const visitor = client(CLIENT);
  const hello = visitor.next().value;
  const site = server(SERVER, hello);
  const offer = site.next().value;
  const key = visitor.next(offer).value;
  const challenge = site.next(key).value;
  const { last, secret, elements, sigma, wires } = visitor.next(challenge).value;
  const { T, circuit, keys, secrets, ...sent } = site.next(last).value;
  const { scalars, garbling, header, sealedLabels, sealedSeed } = sent.challenge;
  const firstGate = circuit.inputs.length;

  const computed = {
    label: issuer.label,
    "x₀": issuer.x[0],
    "key id": issuer.keyId,
    "stored Issuer": issuer.stored,
    held: credential.held,
    statement: credential.statement,
    bits: credential.bits.join(""),
    ...named([..."ghu", "e₀"], (name, k) => [name, credential.elements[k]]),
    "signature on u + e₀": credential.signatures[3],
    "stored Credential": credential.stored,
    hello,
    secret,
    "T after share": T.share,
    "client handshake key": keys.client,
    "server handshake key": keys.server,
    "offer body": sent.offer,
    "offer message": offer,
    ...named(circuit.inputs, (j, wire) => [`wire ${wire}`, `bit ${j}`]),
    ...named(circuit.gates, ([operation, ...from], at) => [`wire ${firstGate + at}`, `${operation}(${from})`]),
    ρ·g: elements[0].toBytes(false),
    σ: sigma.toBytes(false),
    "key message": key,
    "T after key": T.key,
    s: scalars[0],
    t: scalars[1],
    header,
    "hash key": garbling.key,
    Δ: garbling.delta,
    ...named(circuit.inputs, (_, wire) => [`L⁰ of wire ${wire}`, garbling.labelOf(wire, 0)]),
    ...named(sealedLabels, (pair, wire) => [`sealed labels ${wire}`, pair]),
    ...named(garbling.rows, (row, i) => [`row ${i}`, row]),
    "true label": garbling.labelOf(-1, 1),
    "sealed seed": sealedSeed,
    "challenge message": challenge,
    "T after challenge": T.challenge,
    "shared(0, 1)": wires[0].shared,
    "pad(1) of wire 0": wires[0].pad,
    ...named(wires, ({ bit, label }, wire) => [`on wire ${wire}`, `${bit}, ${label.toString("hex")}`]),
    "finish body": sent.finish,
    "finish message": last,
    "T after finish": T.finish,
    "client session key": secrets.receive,
    "server session key": secrets.send,
    "exporter secret": secrets.exporter,
  };
  expect(shown).toEqual(asShown(computed));
});

test("abke's server lets the example's client in", async () => {
  const { publicKey } = await Issuer.from(issuer.stored);
  const visitor = client(CLIENT);
  const terms = { version: 2, issuers: [publicKey], policy, audiences: [audience] };
  const { handshake, offer } = await ServerHandshake.offer(here, terms, visitor.next().value);
  const [challenge] = await ServerHandshake.challenge([{ handshake, message: visitor.next(offer).value }]);
  const ended = visitor.next(challenge).value;
  expect(mirrored((await handshake.accept(ended.last)).secrets)).toEqual(inHex(ended.secrets));
  expect(ended.offer.toString("hex")).toBe(shown.find((line) => line.startsWith("offer body")).split(" = ")[1]);
});

test("abke's client, with the example's credential, logs in to the example's server", async () => {
  let site, step;
  const link = {
    async send(message) {
      site ??= server(SERVER, Buffer.from(message));
      step = site.next(message);
    },
    receive: async () => step.value,
  };
  const login = await PreparedLogin.prepare({ credentials: [await Credential.from(credential.stored)] });
  const secrets = await login.run(link, { version: 2, audience, approve: () => true });
  expect(mirrored(secrets)).toEqual(inHex(step.value.secrets));
});

test("the example's suite is the default", async () => {
  const made = await Issuer.create({ name: "club", schema: { adult: "flag" } });
  expect(Buffer.from(made.toBytes().subarray(6, 9))).toEqual(SUITE);
});
