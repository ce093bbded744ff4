/** Encryption to an AND of flags, as ABE Squared measures it. */

import {
  Authority,
  type AuthorityOptions,
  decrypt,
  type EncryptionScheme,
  encrypt,
  type OptimizationGoal,
  SecretKey,
  transform,
} from "abke/abe";
import { bytes, type Case, check, ms, range, type Settings, type Suite } from "../case.js";
import { timed } from "../clock.js";

export const MESSAGE = new Uint8Array(32).fill(7);

export const flags = (count: number, prefix = "a"): string[] => range(count, (index) => `${prefix}${index}`);
export const allOf = (names: string[]): string => names.join(" and ");

export const schemaOf = (names: string[]) => Object.fromEntries(names.map((name) => [name, "flag" as const]));
export const hasSmallUniverse = (scheme: EncryptionScheme): boolean => scheme === "ac17" || scheme === "wat11-i";

export const attributes = (count: number): string => (count === 1 ? "1 attribute" : `${count} attributes`);

async function timeDecrypt(...args: Parameters<typeof decrypt>): Promise<number> {
  const [time, opened] = await timed(() => decrypt(...args));
  check(opened.join() === MESSAGE.join(), "the file opens to its message");
  return time;
}

/** Each round issues a key, encrypts a new file, and opens it with a key that the holder already has. */
export function seenBefore(count: number, options: AuthorityOptions = {}): Case["setUp"] {
  return async ({ curve }) => {
    const [names, policy] = [flags(count), allOf(flags(count))];
    const authority = await Authority.create({ ...options, curve });
    const { headerBytes } = await authority.publicKey.cost(policy);
    let held: SecretKey | undefined;
    return async () => {
      const [keygen, key] = await timed(() => authority.issue(names));
      const [encryption, file] = await timed(() => encrypt(authority.publicKey, policy, MESSAGE));
      held ??= key;
      return {
        keygen: ms(keygen),
        encrypt: ms(encryption),
        decrypt: ms(await timeDecrypt(held, file)),
        "public key": bytes(authority.publicKey.toBytes().length),
        "secret key": bytes(key.toBytes().length),
        header: bytes(headerBytes),
      };
    };
  };
}

/** Runs in another process or worker, so that the one that decrypts has not seen the names. */
export async function makeKeyAndFile(storedAuthority: Uint8Array, names: string[]) {
  const authority = await Authority.from(storedAuthority);
  const key = await authority.issue(names);
  return { key: key.toBytes(), file: await encrypt(authority.publicKey, allOf(names), MESSAGE) };
}

/** No name is used twice, even by two operations of one round. */
const neverSeen: Case["setUp"] = async ({ curve, spawn }) => {
  const authority = await Authority.create({ curve });
  const elsewhere = spawn();
  let batches = 0;
  const newFlags = (): string[] => flags(100, `b${batches++}_`);
  return async () => {
    const [names, policy] = [newFlags(), allOf(newFlags())];
    const made = await elsewhere.call("makeKeyAndFile", authority.toBytes(), newFlags());
    const [keygen] = await timed(() => authority.issue(names));
    const [encryption] = await timed(() => encrypt(authority.publicKey, policy, MESSAGE));
    const [load, key] = await timed(() => SecretKey.from(made.key));
    const decryption = await timeDecrypt(key, made.file);
    return { keygen: ms(keygen), encrypt: ms(encryption), "load key": ms(load), decrypt: ms(decryption) };
  };
};

export function encryptionSuite(): Suite {
  return {
    id: "encryption",
    title: "Encryption",
    about:
      "Making a key, encrypting and decrypting in the default scheme. The policy is an AND of all the attributes, the message has 32 bytes, and there is no schema.",
    tables: [
      ["keygen", "encrypt", "decrypt", "load key"],
      ["public key", "secret key", "header", "peak memory"],
    ],
    charts: [{ columns: ["keygen", "encrypt", "decrypt"] }],
    cases: [
      ...[1, 10].map((count) => ({ name: `${attributes(count)}, seen before`, setUp: seenBefore(count) })),
      {
        name: "100 attributes, seen before",
        setUp: seenBefore(100),
        targets: { keygen: { atMost: 3 }, encrypt: { atMost: 4 }, decrypt: { atMost: 6 }, header: { atMost: 6500 } },
      },
      {
        name: "100 attributes, new",
        setUp: neverSeen,
        targets: { keygen: { atMost: 18 }, encrypt: { atMost: 18 }, decrypt: { atMost: 18 } },
      },
    ],
  };
}

const PLACEMENTS: Record<EncryptionScheme, string[]> = {
  "ac17-lu": ["OE", "OK"],
  ac17: ["OE", "OK", "OD"],
  "wat11-i": ["OE", "OK"],
  "wat11-iv": ["OE", "OK"],
  "wat11-iv-g2": ["only"],
  rw13: ["OE", "OK"],
};
const GOALS: OptimizationGoal[] = ["encrypt", "keygen", "decrypt", "keygen+encrypt", "encrypt+decrypt"];

/** The library itself is asked which goals lead to the placement. */
function placed(scheme: EncryptionScheme, placement: string, count: number): Case["setUp"] {
  return async (context) => {
    const goals: OptimizationGoal[] = [];
    for (const optimize of GOALS) {
      const probe = await Authority.create({ curve: context.curve, scheme, optimize, schema: schemaOf(["a"]) });
      if (probe.placement === placement) goals.push(optimize);
    }
    check(goals.length, `some goal picks ${placement}`);
    const round = await seenBefore(count, { scheme, optimize: goals[0], schema: schemaOf(flags(count)) })(context);
    const universe = hasSmallUniverse(scheme) ? "small" : "large";
    return async () => ({ ...(await round()), goals: goals.join(", "), universe });
  };
}

export function schemeSuites({ quick }: Settings): Suite[] {
  return (quick ? [10] : [1, 10, 100]).map((count) => ({
    id: `schemes-${count}`,
    title: `Schemes at ${attributes(count)}`,
    about:
      "The six encryption schemes, side by side. Each runs in each of its placements, with a schema of just these attributes, all seen before.",
    tables: [
      ["keygen", "encrypt", "decrypt"],
      ["public key", "secret key", "header", "universe", "goals"],
    ],
    charts: [{ columns: ["keygen", "encrypt", "decrypt"] }],
    cases: Object.entries(PLACEMENTS).flatMap(([scheme, placements]) =>
      placements.slice(0, quick ? 1 : undefined).map((placement) => ({
        name: placement === "only" ? scheme : `${scheme} ${placement}`,
        setUp: placed(scheme as EncryptionScheme, placement, count),
      })),
    ),
  }));
}

export function outsourced(count: number, scheme?: EncryptionScheme): Case["setUp"] {
  return async ({ curve }) => {
    const policy = allOf(flags(count));
    const authority = await Authority.create({ curve, scheme });
    const key = await authority.issue(flags(count));
    const { headerBytes } = await authority.publicKey.cost(policy);
    const { transformKey, retrievalKey } = await key.outsource();
    return async () => {
      const file = await encrypt(authority.publicKey, policy, MESSAGE);
      const [outsource] = await timed(() => key.outsource());
      const [transformation, short] = await timed(() => transform(transformKey, file));
      return {
        outsource: ms(outsource),
        transform: ms(transformation),
        "last step": ms(await timeDecrypt(retrievalKey, short)),
        "local decrypt": ms(await timeDecrypt(key, file)),
        "transform key": bytes(transformKey.toBytes().length),
        "retrieval key": bytes(retrievalKey.toBytes().length),
        header: bytes(headerBytes),
        "short header": bytes(headerBytes - (file.length - short.length)),
      };
    };
  };
}

export function outsourcingSuite(): Suite {
  return {
    id: "outsourcing",
    title: "Outsourced decryption",
    about: "Decryption with a proxy that does most of the work, in the default scheme.",
    tables: [
      ["outsource", "transform", "last step", "local decrypt"],
      ["transform key", "retrieval key", "header", "short header"],
    ],
    charts: [{ columns: ["local decrypt", "transform", "last step"] }],
    cases: [1, 10, 100].map((count) => ({
      name: `Outsourced, ${attributes(count)}`,
      setUp: outsourced(count),
      targets: count === 10 ? undefined : { "last step": { atMost: 0.6 }, "short header": { atMost: 400 } },
    })),
  };
}
