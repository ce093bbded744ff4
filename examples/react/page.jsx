import { Credential } from "abke";
import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { useLogin } from "./use-login.js";

function Lounge({ session }) {
  const [reply, setReply] = useState("You are in");

  async function say(form) {
    try {
      await session.send(form.get("message"));
      setReply(await session.receive());
    } catch (error) {
      setReply(error.message);
    }
  }

  return (
    <form action={say}>
      <p role="status">{reply}</p>
      <input name="message" aria-label="Message" required />
      <button type="submit">Send</button>
      <button type="button" onClick={() => session.close()}>
        Leave
      </button>
    </form>
  );
}

function Door({ credential }) {
  const { step, error, request, answer, session, logIn } = useLogin("/login", credential);
  if (step === "in") return <Lounge session={session} />;
  if (step === "asking") {
    return (
      <p>
        {request.audience} asks: <code>{request.policy}</code>{" "}
        <button type="button" onClick={() => answer(true)}>
          Allow
        </button>
        <button type="button" onClick={() => answer(false)}>
          Decline
        </button>
      </p>
    );
  }
  return (
    <>
      <button type="button" disabled={step === "connecting"} onClick={logIn}>
        Log in
      </button>
      {error && <p role="alert">{error.message}</p>}
    </>
  );
}

const credential = await Credential.from(await (await fetch("/stand-in-issuer")).text());

createRoot(document.querySelector("main")).render(
  <StrictMode>
    <h1>Student lounge</h1>
    <Door credential={credential} />
  </StrictMode>,
);
