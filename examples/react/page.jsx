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

function Door({ wallet, issuerPage }) {
  const { step, error, session, logIn, cancel } = useLogin("/login", wallet);
  if (step === "in") return <Lounge session={session} />;
  return (
    <>
      <p>
        For students. You need a credential from <a href={issuerPage}>the stand-in issuer</a>.
      </p>
      <button type="button" onClick={step === "asking" ? cancel : logIn}>
        {step === "asking" ? "Cancel" : "Log in"}
      </button>
      {step === "asking" && <p role="status">Go on in the wallet’s window.</p>}
      {step === "refused" && <p role="alert">Your wallet did not show that you are a student. We are not told why.</p>}
      {error && <p role="alert">{error.message}</p>}
    </>
  );
}

const settings = await (await fetch("/settings")).json();

createRoot(document.querySelector("main")).render(
  <StrictMode>
    <h1>Student lounge</h1>
    <Door {...settings} />
  </StrictMode>,
);
