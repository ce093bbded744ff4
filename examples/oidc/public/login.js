import { connect, redeemTicket } from "/abke/browser/wallet.js";

const { wallet, issuerPage } = await (await fetch("/settings")).json();
const problem = document.querySelector("[role=alert]");

document.querySelector("#issuer").href = issuerPage;
document.querySelector("form").action = `${location.pathname}/cancel`;
document.querySelector("#log-in").onclick = async () => {
  problem.textContent = "";
  try {
    const session = await connect("/login", { wallet, pseudonyms: true });
    const response = await redeemTicket(session, `${location.pathname}/ticket`);
    location.replace((await response.json()).returnTo);
  } catch (error) {
    if (error.cause instanceof Response) problem.textContent = await error.cause.text();
    else if (error.code === "DECLINED") problem.textContent = "Your wallet did not show that you are 18 or over.";
    else problem.textContent = error.message;
  }
};
for (const button of document.querySelectorAll("button")) button.disabled = false;
