/** The login server: it guards the rooms, and publishes everything that it has learned of its latest visits. */

import type { IncomingMessage, Server } from "node:http";
import { AbkeError, type IssuerPublicKey } from "abke";
import { createServer } from "abke/server";
import { Router } from "express";
import { fingerprint } from "../login/fingerprint.js";
import { MAX_POLICY_LENGTH, ROOMS, type Room, type Visit } from "../login/rooms.js";
import { Chat } from "./chat.js";

const VISITS_KEPT = 2;
const LIMITS = { connections: 200, messageBytes: 16 * 1024, unsentBytes: 1024 * 1024, drainTimeout: 1000 };

/** Only a demo lets its visitors write the policy. A real server would let anyone in by doing so. */
function roomOf(request: IncomingMessage): Required<Room> | undefined {
  const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
  const room = ROOMS.find(({ id }) => id === query.get("room"));
  const policy = room?.policy ?? query.get("policy");
  return room && policy && policy.length <= MAX_POLICY_LENGTH ? { ...room, policy } : undefined;
}

export async function mountLogin(
  http: Server,
  issuers: Record<string, IssuerPublicKey>,
): Promise<{ routes: Router; close(): Promise<void> }> {
  const chat = new Chat();
  const addresses = new WeakMap<IncomingMessage, string>();
  let visits: Visit[] = [];

  /** Notes how a visit ended, once, and gives its number. */
  function record(request: IncomingMessage, learned: Omit<Visit, "number" | "room" | "address">): number | undefined {
    const [room, address] = [roomOf(request), addresses.get(request)];
    if (!addresses.delete(request) || !room || !address) return undefined;
    const number = (visits.at(-1)?.number ?? 0) + 1;
    visits = [...visits, { number, room: room.title, address, ...learned }].slice(-VISITS_KEPT);
    return number;
  }

  const server = await createServer({
    server: http,
    path: "/login",
    issuers,
    limits: LIMITS,
    admit(request) {
      addresses.set(request, request.socket.remoteAddress ?? "");
      return roomOf(request) !== undefined;
    },
    policy: (request) => roomOf(request)?.policy ?? "",
    async onSession(session) {
      const { policy, welcome } = roomOf(session.request) as Required<Room>;
      const number = record(session.request, {
        outcome: "admitted",
        policy: session.policy,
        issuers: session.issuers.map(({ name }) => name),
        fingerprint: await fingerprint(session),
      });
      await chat.serve(session, { room: policy, name: `Visitor ${number}`, welcome });
    },
    onError(error, { request }) {
      const code = error instanceof AbkeError ? error.code : "INTERNAL";
      if (code === "INTERNAL") console.error(error);
      record(request, { outcome: code === "DECLINED" ? "declined" : "broken off" });
    },
  });

  const routes = Router().get("/visits", (_request, response) => response.json(visits));
  return { routes, close: () => server.close() };
}
