import { connect } from "abke/wallet";
import { useEffect, useRef, useState } from "react";

/**
 * A login through the wallet, as React state. Its `step` is "out" (with any `error`), "asking" (while the wallet is
 * open), "refused" or "in" (with the `session`).
 *
 * @param {string} url
 * @param {string} wallet the wallet's address
 */
export function useLogin(url, wallet) {
  const [state, setState] = useState({ step: "out" });
  const attempt = useRef(undefined);
  const cancel = () => attempt.current?.abort();
  useEffect(() => () => attempt.current?.abort(), []);

  // Call this from a click and not from an effect, or the browser blocks the wallet's window.
  async function logIn() {
    attempt.current = new AbortController();
    const { signal } = attempt.current;
    setState({ step: "asking" });
    try {
      const session = await connect(url, { wallet, signal });
      signal.addEventListener("abort", () => session.close());
      setState({ step: "in", session });
      setState({ step: "out", error: await session.closed });
    } catch (error) {
      // Every refusal is DECLINED. Only the wallet tells the visitor why.
      if (error.code === "DECLINED") setState({ step: "refused" });
      else setState({ step: "out", error: signal.aborted ? undefined : error });
    }
  }

  return { ...state, logIn, cancel };
}
