/** The club: it guards the rooms, and publishes everything that it has learned of its latest visits. */

import type { IncomingMessage } from "node:http";
import { AbkeError, describePolicy } from "abke";
import type { ErrorContext, ServerSession } from "abke/server";
import { fingerprint } from "../club/fingerprint.js";
import { type ClubState, MAX_POLICY_LENGTH, ROOMS, type Room, type Visit } from "../club/rooms.js";
import { jsonBody } from "./body.js";
import { Chat } from "./chat.js";
import { fieldsOf, judge, roomKey } from "./rules.js";
import type { Site } from "./site.js";

const VISITS_KEPT = 50;

interface Knock {
  room: Required<Room>;
  attempt: string;
  address: string;
}

/** Only a demo lets its visitors write the policy. A real server would let anyone in by doing so. */
function knockOf(request: IncomingMessage): Knock | undefined {
  const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
  const room = ROOMS.find(({ id }) => id === query.get("room"));
  const policy = room?.policy ?? query.get("policy");
  if (!room || !policy || policy.length > MAX_POLICY_LENGTH) return undefined;
  const attempt = query.get("attempt")?.slice(0, 36) ?? "";
  return { room: { ...room, policy }, attempt, address: request.socket.remoteAddress ?? "" };
}

export async function openClub(site: Site): Promise<void> {
  const chat = new Chat();
  /** The requests that have no outcome yet. */
  const knocks = new WeakMap<IncomingMessage, Knock>();
  let visits: Visit[] = [];
  let admitted = 0;

  function record({ room, ...knock }: Knock, learned: Omit<Visit, keyof Knock>): void {
    visits = [...visits, { room: room.title, ...knock, ...learned }].slice(-VISITS_KEPT);
  }

  const door = {
    admit(request: IncomingMessage): boolean {
      const knock = knockOf(request);
      if (knock) knocks.set(request, knock);
      return knock !== undefined;
    },
    policy: (request: IncomingMessage): string => knocks.get(request)?.room.policy ?? "",
    async onSession(session: ServerSession): Promise<void> {
      const knock = knocks.get(session.request) as Knock;
      knocks.delete(session.request);
      const { sentences, tree } = await describePolicy(session.policy);
      record(knock, {
        outcome: "admitted",
        policy: session.policy,
        sentences,
        fields: fieldsOf(tree),
        issuers: session.issuers.map(({ name }) => name),
        fingerprint: await fingerprint(session),
      });
      const { policy, welcome } = knock.room;
      await chat.serve(session, { room: await roomKey(policy), name: `Visitor ${++admitted}`, welcome });
    },
    onError(error: Error, { request }: ErrorContext): void {
      const code = error instanceof AbkeError ? error.code : "INTERNAL";
      if (code === "INTERNAL") console.error(error);
      const knock = knocks.get(request);
      if (knock) record(knock, { outcome: code === "DECLINED" ? "no proof" : "broken off" });
    },
  };

  await site.openAccounts();
  await site.ask("rooms", { ...door, issuers: site.published.publicKeys });
  // With the ID card as its one issuer, this can ask even a rule that reads no field, such as `true`.
  await site.ask("custom", door);

  site.routes
    .get("/state", (request, response) =>
      response.json({ account: site.accountOf(request), visits } satisfies ClubState),
    )
    .post("/check", jsonBody, async (request, response) => {
      response.json(await judge(request.body?.text, site.published.publicKeys.gov));
    });
}
