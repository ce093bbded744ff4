import { addToWallet } from "/abke/browser/wallet.js";

const { wallet, issuerKey } = await (await fetch("/settings")).json();
const status = document.querySelector("[role=status]");

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body });
  if (!response.ok) throw new Error(await response.text());
  return response.arrayBuffer();
}

for (const button of document.querySelectorAll("button")) {
  button.onclick = async () => {
    status.textContent = "";
    try {
      const offer = () => post(`/offer/${button.value}`);
      await addToWallet({ wallet, issuerKey, offer, respond: (request) => post("/respond", request) });
      status.textContent = `${button.value}’s credential is in your wallet.`;
    } catch (error) {
      status.textContent = (error.cause ?? error).message;
    }
  };
  button.disabled = false;
}
