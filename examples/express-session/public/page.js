import { connect, redeemTicket } from "/abke/browser/wallet.js";

const { wallet, issuerPage } = await (await fetch("/settings")).json();
const [logIn, logOut, issuer, status] = ["#log-in", "#log-out", "#issuer", "[role=status]"].map((selector) =>
  document.querySelector(selector),
);

async function showMembersArea() {
  const response = await fetch("/members");
  status.textContent = (await response.json()).message;
  logIn.hidden = response.ok;
  logOut.hidden = !response.ok;
}

function showFailure(error) {
  // A site is told the same whether the visitor declined, is too young or has no credential.
  status.textContent = error.code === "DECLINED" ? "Your wallet did not show that you are 18 or over." : error.message;
}

// The wallet is a pop-up, so `connect` must be called within the click.
logIn.onclick = () =>
  connect("/login", { wallet, pseudonyms: true })
    .then((session) => redeemTicket(session, "/session"))
    .then(showMembersArea)
    .catch(showFailure);
logOut.onclick = () => fetch("/session", { method: "DELETE" }).then(showMembersArea).catch(showFailure);

issuer.href = issuerPage;
await showMembersArea();
logIn.disabled = false;
