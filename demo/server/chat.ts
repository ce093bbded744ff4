/** Who is in which room, and the passing on of what they say. */

import type { ServerSession } from "abke/server";
import { type ChatLine, MAX_CHAT_LENGTH } from "../club/rooms.js";

const HOST = "Server";

function tell(session: ServerSession, line: ChatLine): void {
  // Not awaited, or the slowest reader would hold up the room.
  session.send(JSON.stringify(line));
}

export class Chat {
  readonly #roomOf = new Map<ServerSession, string>();

  /** Resolves when the visitor has left. */
  async serve(
    session: ServerSession,
    { room, name, welcome }: Record<"room" | "name" | "welcome", string>,
  ): Promise<void> {
    tell(session, { from: HOST, text: welcome });
    const company = this.#members(room).length;
    if (company)
      tell(session, { from: HOST, text: company > 1 ? `${company} others are here.` : "One other is here." });
    this.#announce(room, `${name} has come in.`);
    this.#roomOf.set(session, room);
    try {
      for await (const message of session) {
        if (typeof message !== "string") continue;
        const text = message.slice(0, MAX_CHAT_LENGTH);
        const members = this.#members(room);
        for (const member of members) tell(member, { from: name, text, own: member === session });
        if (members.length > 1) continue;
        tell(session, { from: HOST, text: `I heard “${text}”. Enter this room in a second tab to have company.` });
      }
    } finally {
      this.#roomOf.delete(session);
      this.#announce(room, `${name} has left.`);
    }
  }

  #announce(room: string, text: string): void {
    for (const member of this.#members(room)) tell(member, { from: HOST, text });
  }

  #members(room: string): ServerSession[] {
    return [...this.#roomOf.keys()].filter((session) => this.#roomOf.get(session) === room);
  }
}
