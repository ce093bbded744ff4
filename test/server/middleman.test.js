// Someone on the path, with no keys, changes what passes.

import { describe, expect, test } from "vitest";
import { STEPS, VERSIONS } from "../login/support.js";
import { greet, logIn, middleman, serve, serveBehind } from "./login-support.js";
import { codeOf, failure, rawClient, until } from "./support.js";

/** Tampers with one message of a login. The server speaks first, so that any session would deliver something. */
async function attack(version, target, change) {
  const controller = new AbortController();
  let struck = false;
  const relay = await middleman((frame, name, earlier) => {
    if (name !== target) return [frame];
    struck = true;
    const frames = change(frame, earlier);
    if (!frames.length) setTimeout(() => controller.abort(), 100);
    return frames;
  }, version);
  const delivered = [];
  const server = await serveBehind(relay, {
    async onSession(session) {
      session.send("welcome");
      for await (const message of session) delivered.push(message);
    },
  });
  const client = await logIn(relay.url, { signal: controller.signal }).catch((error) => error);
  if (!(client instanceof Error)) {
    client.send("mine");
    await client.closed;
  }
  await until(() => server.metrics().active.connections === 0);
  expect(struck).toBe(true);
  return { client, server, delivered, relay };
}

/** The server opens a session only if a real proof has reached it. A client that has sent a finish has one that fails. */
async function expectRefusal(version, target, change, serverOpens = target === "accept") {
  const { client, server, delivered } = await attack(version, target, change);
  const error = version === 1 || client instanceof Error ? client : await failure(client.receive());
  expect(error.name).toBe("AbkeError");
  expect(error.code).not.toBe("INTERNAL");
  expect(server.sessions).toHaveLength(serverOpens ? 1 : 0);
  expect(delivered).toEqual([]);
  expect(server.errors.map(({ routine }) => routine)).toEqual([true]);
}

function flip(frame, at) {
  frame[at] ^= 1;
  return [frame];
}

describe.for(VERSIONS.flatMap((version) => STEPS[version].map((name) => [name, version])))(
  "%s of version %i",
  ([name, version]) => {
    const steps = STEPS[version];
    const index = steps.indexOf(name);
    const expectNoSession = (change, serverOpens) => expectRefusal(version, name, change, serverOpens);

    test("changed in its length, or its first, middle or last byte", async () => {
      for (const at of [() => 3, () => 4, (length) => length >> 1, (length) => length - 1]) {
        await expectNoSession((frame) => flip(frame, at(frame.length)));
      }
    });

    test("dropped", () => expectNoSession(() => []));

    test("repeated", async () => {
      const twice = (frame) => [frame, frame];
      if (!["reveal", "accept", "finish"].includes(name)) return expectNoSession(twice, name === "open");
      const { client, server, delivered } = await attack(version, name, twice);
      const reader = name === "accept" ? client : server.sessions[0];
      expect(await codeOf(reader.receive())).toBe("PEER_MISBEHAVED");
      if (name !== "accept") expect(delivered).toEqual([]);
    });

    // Each side waits for the other, so no message can overtake another. An earlier one can come again, from either side.
    test.for(steps.slice(Math.max(0, index - 2), index))("put after a copy of %s", (earlierName) =>
      expectNoSession((frame, earlier) => [earlier[earlierName], frame]),
    );

    test("put after itself, or the next one, from another login", async () => {
      const relay = await middleman(undefined, version);
      await serveBehind(relay);
      await greet(relay.url);
      const { frames } = relay.connections[0];
      const next = steps[index + 2] ?? (index % 2 ? "record down" : "record up");
      for (const other of [name, next]) await expectNoSession((frame) => [frames[other], frame]);
    });
  },
);

test.for([
  ["changed", (frame) => flip(frame, 1)],
  ["dropped", () => []],
])("a %s record of a real session is never delivered", async ([, change]) => {
  let count = 0;
  const relay = await middleman((frame, name) => (name === "record up" && count++ === 0 ? change(frame) : [frame]));
  const server = await serveBehind(relay, { onSession: () => {} });
  const session = await logIn(relay.url);
  session.send("first");
  session.send("second");
  expect(await codeOf(session.receive())).toBe("CONNECTION");
  expect(await codeOf(server.sessions[0].receive())).toBe("PEER_MISBEHAVED");
});

test.for(VERSIONS)("a whole login of version %i, replayed, gets no session", async (version) => {
  const relay = await middleman(undefined, version);
  const server = await serveBehind(relay);
  await greet(relay.url);
  const socket = await rawClient(server.url, { protocols: [`abke.v${version}`] });
  const replies = STEPS[version]
    .filter((_, index) => index && index % 2 === 0)
    .map((name) => relay.connections[0].frames[name]);
  socket.on("message", () => socket.send(replies.shift()));
  socket.send(relay.connections[0].frames.hello);
  expect(await socket.closed).toBe(4000);
  expect(server.sessions).toHaveLength(1);
});

test.for(VERSIONS)(
  "a server that relays a login of version %i to another is found out before approve",
  async (version) => {
    const relay = await middleman(undefined, version);
    const victim = await serve();
    relay.target = victim.url;
    let asked = false;
    const error = await failure(logIn(relay.url, { approve: () => (asked = true) }));
    expect([error.code, asked, victim.sessions]).toEqual(["PEER_MISBEHAVED", false, []]);
  },
);

test.for(VERSIONS)("nothing can be read on the wire in version %i", async (version) => {
  const relay = await middleman(undefined, version);
  await serveBehind(relay, { policy: "member and country == Liechtenstein" });
  expect(await greet(relay.url)).toBe("hello");
  const wire = Buffer.concat(relay.connections[0].log.map(([, frame]) => frame));
  expect(wire.length).toBeGreaterThan(4000);
  for (const text of ["member", "country", "Liechtenstein", "harbour_club", "hello", "127.0.0.1"]) {
    expect(wire.includes(text)).toBe(false);
  }
});
