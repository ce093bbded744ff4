import { AbkeError } from "../engine/errors.js";
import { CLOSE, type Dial, subprotocolOf, VERSIONS } from "./socket.js";

/** Dials with the platform's own WebSocket. */
export const dial: Dial = (url, events) => {
  if (typeof WebSocket !== "function") throw new AbkeError("UNSUPPORTED_PLATFORM", "A login needs WebSocket");
  const socket = new WebSocket(url, VERSIONS.map(subprotocolOf));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => events.opened();
  socket.onmessage = ({ data }) => events.message(typeof data === "string" ? data : new Uint8Array(data));
  socket.onclose = ({ code }) => events.closed(code);
  return {
    get protocol() {
      return socket.protocol;
    },
    get bufferedAmount() {
      return socket.bufferedAmount;
    },
    send: (frame) => socket.send(frame),
    // A page may send no other code below 3000.
    close: (code) => socket.close(code < 3000 ? CLOSE.normal : code),
  };
};
