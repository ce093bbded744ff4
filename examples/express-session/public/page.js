import { Credential, connect } from "/abke/index.js";

const form = document.querySelector("form");
const status = document.querySelector("[role=status]");

/** A real visitor gets a credential once, and keeps it. */
async function getCredential(born) {
  const headers = { "content-type": "application/json" };
  const response = await fetch("/stand-in-issuer", { method: "POST", headers, body: JSON.stringify({ born }) });
  if (!response.ok) throw new Error(await response.text());
  return Credential.from(await response.text());
}

async function logIn(credential) {
  const session = await connect("/login", {
    credentials: [credential],
    approve: (request) => confirm(`${request.audience} asks whether ${request.policy}`),
  });
  const token = await session.receive();
  await session.close();
  return token;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const token = await logIn(await getCredential(form.elements.born.value));
    const response = await fetch("/members", { headers: { authorization: `Bearer ${token}` } });
    status.textContent = (await response.json()).message;
  } catch (error) {
    status.textContent = error.code === "NOT_SATISFIED" ? "You must be 18 or over" : error.message;
  }
});
