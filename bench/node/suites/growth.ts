/** How time and memory grow: with the length of a stream, and at ten times the usual size. */

import { Authority, decryptStream, encryptStream, reencryptStream } from "abke/abe";
import { type Case, check, MIB, memory, type Settings, type Suite } from "../../case.js";
import { seenBefore } from "../../suites/encryption.js";
import { describe, logins, PAPERS_LOGIN } from "../../suites/login.js";
import { drain, plaintext, STREAM_MIB } from "../../suites/streaming.js";
import { memoryAtRest, peakResident } from "../process.js";

function streamMemory(name: string, { andDecrypt = false, andReencrypt = false, size = STREAM_MIB } = {}): Case {
  return {
    name,
    once: true,
    targets: { "extra memory": { atMost: 64 * MIB } },
    async setUp({ curve }) {
      const authority = await Authority.create({ curve });
      const key = await authority.issue(["a"]);
      const stream = (mebibytes: number): Promise<number> =>
        drain(
          plaintext(mebibytes),
          encryptStream(authority.publicKey, "a"),
          ...(andReencrypt ? [reencryptStream(key, "a or b")] : []),
          ...(andDecrypt ? [decryptStream(key)] : []),
        );
      await stream(1);
      return async () => {
        const { resident } = await memoryAtRest();
        check((await stream(size)) >= size * MIB, "the whole stream came through");
        return { "extra memory": memory(peakResident() - resident) };
      };
    },
  };
}

export function streamMemorySuite({ quick }: Settings): Suite {
  const size = quick ? 64 : 1024;
  return {
    id: "streaming-memory",
    title: "Memory while streaming",
    about: "The peak of resident memory, above that of a process which has already streamed 1 MiB.",
    tables: [["extra memory"]],
    cases: [
      streamMemory(`Encrypt ${STREAM_MIB} MiB`),
      streamMemory(`Encrypt and decrypt ${STREAM_MIB} MiB in one pipe`, { andDecrypt: true }),
      streamMemory(`Encrypt and reencrypt ${size.toLocaleString("en")} MiB in one pipe`, { andReencrypt: true, size }),
    ],
  };
}

export function scaleSuite(): Suite {
  const tenfold = { bits: 10 * PAPERS_LOGIN.bits, gates: 10 * PAPERS_LOGIN.gates };
  return {
    id: "scale",
    loginCurvesOnly: true,
    title: "Ten times the size",
    about: "In brackets, each figure as a multiple of the one at the usual size.",
    tables: [
      ["server CPU", "client CPU", "server sends"],
      ["keygen", "encrypt", "decrypt", "header"],
      ["server memory", "peak memory"],
    ],
    cases: [
      { name: describe(PAPERS_LOGIN), setUp: logins({ workload: PAPERS_LOGIN }) },
      { name: describe(tenfold), setUp: logins({ workload: tenfold }), baseline: describe(PAPERS_LOGIN) },
      { name: "100 rows", setUp: seenBefore(100) },
      { name: "1,000 rows", setUp: seenBefore(1000), baseline: "100 rows" },
    ],
  };
}
