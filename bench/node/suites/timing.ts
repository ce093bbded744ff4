/** Looks for secrets in timings, as dudect does: two classes of input in random order, and Welch's t between them. */

import { randomInt } from "node:crypto";
import { type Credential, connect, Issuer, type IssuerPublicKey, type LoginOptions } from "abke";
import { type Curve, loadCurve } from "abke/hazmat";
import { type Case, type Context, check, ms, number, percent, range, type Suite, type Target } from "../../case.js";
import { shiftRegister } from "../../logins.js";
import { croppedWelch, median, sum } from "../../statistics.js";
import { optionsFor, visit } from "../../suites/login.js";
import { testSupport } from "../process.js";
import { startServer } from "../server.js";

/** Above this, the two classes differ beyond reasonable doubt. */
const THRESHOLD = 4.5;

/** Readies an input of the first or the second class, and gives the call that times it. */
type Probe = (second: boolean) => () => number | Promise<number>;

/** Inputs are made a batch ahead, so that making one cannot colour the time of its own call. */
const BATCH = 16;

function test(name: string, seconds: number, create: (context: Context) => Promise<Probe>, target?: Target): Case {
  return {
    name,
    once: true,
    targets: { "|t|": target ?? { atMost: THRESHOLD } },
    async setUp(context) {
      const probe = await create(context);
      async function sample(duration: number): Promise<[number[], number[]]> {
        const classes: [number[], number[]] = [[], []];
        const end = performance.now() + (context.quick ? 50 : 1000) * duration;
        while (performance.now() < end || classes.some(({ length }) => length < 2)) {
          const calls = range(BATCH, () => randomInt(2) as 0 | 1).map((kind) => ({ kind, call: probe(kind === 1) }));
          for (const { kind, call } of calls) classes[kind].push(await call());
        }
        return classes;
      }
      return async () => {
        if (!context.quick) await sample(seconds / 5);
        const [first, second] = await sample(seconds);
        return {
          "|t|": number(croppedWelch(first, second)),
          samples: number(first.length + second.length),
          "one call": ms(median(second)),
          "medians differ by": percent(100 * (median(first) / median(second) - 1)),
        };
      };
    },
  };
}

/** Reads only the clock, since asking for the CPU time would add noise. */
const clocked = (work: () => unknown) => (): number => {
  const start = performance.now();
  work();
  return performance.now() - start;
};

const TOP_BIT = 1n << 252n;

/** The fixed scalar has one bit set, but is as long as the others, since a bigint takes time by its length. */
function scalars(create: (curve: Curve) => ((k: bigint) => unknown) | Promise<(k: bigint) => unknown>) {
  return async (context: Context): Promise<Probe> => {
    const curve = await loadCurve(context.curve);
    const multiply = await create(curve);
    return (random) => {
      const k = TOP_BIT + (curve.randomScalar() % (random ? TOP_BIT : 1n));
      return clocked(() => multiply(k));
    };
  };
}

const BITS = 16;

/** Each class has several inputs, so that only the bits set the two apart. */
function attributes(create: (curve: Curve, bits: boolean[]) => () => unknown) {
  return async (context: Context): Promise<Probe> => {
    const curve = await loadCurve(context.curve);
    const calls = range(32, (index) =>
      clocked(
        create(
          curve,
          range(BITS, () => index % 2 === 1),
        ),
      ),
    );
    return (ones) => calls[2 * randomInt(16) + Number(ones)] as () => number;
  };
}

const label = (): Uint8Array => crypto.getRandomValues(new Uint8Array(16));

const decrypting = attributes(({ elh }, bits) => {
  const master = elh.setup(BITS);
  const { publicKey, secretKey } = elh.certify(master, bits);
  const ciphertext = elh.encrypt(
    master.publicKey,
    publicKey,
    range(BITS, () => [label(), label()] as const),
  );
  return () => elh.decrypt(secretKey, ciphertext);
});

const evaluating = attributes(({ garbling }, bits) => {
  const predicate = { circuit: shiftRegister(BITS, 1000) };
  const { garbled, inputLabels } = garbling.garble(predicate);
  const labels = inputLabels.map((pair, wire) => pair[bits[wire] ? 1 : 0]);
  return () => garbling.evaluate(predicate, garbled, labels, bits);
});

/** What a server can time: how long the client takes over its messages. */
async function clientSteps(url: string, holder: LoginOptions): Promise<number> {
  const { messages } = await visit((dial) => connect(url, { ...holder, ...dial }));
  return sum(messages.filter(({ direction }) => direction === "sent").map((message) => message.ms));
}

async function loggingIn({ curve, serve }: Context): Promise<Probe> {
  const workload = "zeros or ones";
  const server = await serve({ workload, curve });
  const holders = [await optionsFor(server, workload, 0), await optionsFor(server, workload, 1)] as const;
  return (ones) => () => clientSteps(server.url, holders[ones ? 1 : 0]);
}

/** A scan of the list that stopped early would be several times as quick for a low id. */
async function passingAList({ curve }: Context): Promise<Probe> {
  const workload = "one flag";
  const server = await startServer({ workload, curve, members: { revoked: 100_000, extremeIds: true } });
  const holders = await Promise.all(server.credentials.map((_, holder) => optionsFor(server, workload, holder)));
  return (high) => {
    const holder = holders[2 * randomInt(holders.length / 2) + Number(high)] as LoginOptions;
    return () => clientSteps(server.url, holder);
  };
}

interface Meddler {
  meddle(
    terms: { issuers: IssuerPublicKey[]; policy: string },
    credential: Credential,
    edits: { challenge(body: Uint8Array): void },
  ): Promise<{ client: { message?: string }; afterChallengeMs: number }>;
}

/**
 * How long a client takes to refuse a challenge whose last label for 0 is spoiled. The holder of ones never opens that
 * label, and recovers the true seed. The holder of zeros recovers a wrong one, since every gate passes the error on.
 */
async function spoilingALabel({ curve }: Context): Promise<Probe> {
  const { meddle } = await testSupport<Meddler>("meddler");
  const byte = { type: "uint", bits: BITS / 2 } as const;
  const issuer = await Issuer.create({ name: "bench", schema: { a: byte, b: byte }, curve });
  const terms = { issuers: [issuer.publicKey], policy: "a == b" };
  const holders = await Promise.all(range(8, (index) => issuer.issue(index % 2 ? { a: 255, b: 255 } : { a: 0, b: 0 })));
  // After that label come the label for 1, the key of the gates' hash, their rows, and the sealed seed.
  const fromEnd = 2 * 16 + 32 + 16 * (await issuer.publicKey.cost(terms.policy)).andGates + 32;
  const challenge = (body: Uint8Array): void => body.set([(body.at(-fromEnd) as number) ^ 1], body.length - fromEnd);
  return (ones) => async () => {
    const holder = holders[2 * randomInt(4) + Number(ones)] as Credential;
    const { client, afterChallengeMs } = await meddle(terms, holder, { challenge });
    check(client.message?.includes("Nothing was revealed"), "the client refuses the challenge");
    return afterChallengeMs;
  };
}

const inLanes = scalars((curve) => {
  const points = range(4, () => curve.g1);
  return (k) => curve.g1MulMany(points, [k, k, k, k]);
});

const powering = scalars((curve) => {
  const base = curve.pairing(curve.g1, curve.g2);
  return (k) => curve.gtPow(base, k);
});

const leaking = scalars(async () => {
  const point = (await import("@noble/curves/bls12-381.js")).bls12_381.G1.Point.BASE.double();
  return (k) => point.multiplyUnsafe(k);
});

export function timingSuite(): Suite {
  return {
    id: "timing",
    loginCurvesOnly: true,
    title: "Timing and secrets",
    about:
      `Fixed against random scalars, and ${BITS} attribute bits all 0 against all 1. A |t| above ${THRESHOLD} shows ` +
      "a difference. The control is a multiplication that is meant for public scalars, and should show one: " +
      "if it does not, the machine was too noisy for the other rows to mean anything. A small |t| is no proof, and " +
      "holds for this machine and this V8. Caches, power and other processes are not tested.",
    tables: [["|t|", "samples", "one call", "medians differ by"]],
    checks: true,
    cases: [
      test(
        "Scalar: G1 multiplication",
        2,
        scalars((curve) => (k) => curve.g1Mul(curve.g1, k)),
      ),
      test("Scalar: G1 multiplication in four lanes", 2, inLanes),
      test(
        "Scalar: G2 multiplication",
        2,
        scalars((curve) => (k) => curve.g2Mul(curve.g2, k)),
      ),
      test("Scalar: power in GT", 2, powering),
      test("Attributes: decrypting labels", 3, decrypting),
      test("Attributes: evaluating a garbled circuit", 2, evaluating),
      test("Attributes: the client's steps of a login", 8, loggingIn),
      test("Attributes: refusing a spoiled label", 12, spoilingALabel),
      test("Revocation: a low id against a high one, in a list of 100,000", 8, passingAList),
      test("Control: noble's multiplyUnsafe", 2, leaking, { atLeast: THRESHOLD }),
    ],
  };
}
