/** Who is in which room, and the passing on of what they say. */

import type { ServerSession } from "abke/server";
import { type ChatLine, MAX_CHAT_LENGTH } from "../login/rooms.js";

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
    for (const other of this.#members(room)) tell(other, { from: HOST, text: `${name} has come in.` });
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
    }
  }

  #members(room: string): ServerSession[] {
    return [...this.#roomOf.keys()].filter((session) => this.#roomOf.get(session) === room);
  }
}
