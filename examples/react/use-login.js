import { connect } from "abke";
import { useEffect, useRef, useState } from "react";

/**
 * A login as React state. Its `step` is "out" (with any `error`), "connecting", "asking" (with the server's `request`
 * and a function to `answer` it) or "in" (with the `session`).
 *
 * @param {string} url
 * @param {import("abke").Credential} credential
 */
export function useLogin(url, credential) {
  const [state, setState] = useState({ step: "out" });
  const attempt = useRef(undefined);
  useEffect(() => () => attempt.current?.abort(), []);

  async function approve(request) {
    const approved = await new Promise((answer) => setState({ step: "asking", request, answer }));
    setState({ step: "connecting" });
    return approved;
  }

  // Call this from a click and not from an effect: each login tells the server one fact.
  async function logIn() {
    attempt.current = new AbortController();
    const { signal } = attempt.current;
    setState({ step: "connecting" });
    try {
      const session = await connect(url, { credentials: [credential], approve, signal });
      signal.addEventListener("abort", () => session.close());
      setState({ step: "in", session });
      setState({ step: "out", error: await session.closed });
    } catch (error) {
      setState({ step: "out", error });
    }
  }

  return { ...state, logIn };
}
