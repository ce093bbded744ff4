// A visitor's way through the wallet's window, from a real page's button.

import { press } from "../wallet/support.js";

/** Presses a page's button, and gives the wallet's window that it opens. */
export async function openWallet(page, name) {
  const [popUp] = await Promise.all([
    page.waitForEvent("popup"),
    page.getByRole("button", { name, exact: true }).click(),
  ]);
  return popUp;
}

export async function throughWallet(page, name, answer) {
  const popUp = await openWallet(page, name);
  await Promise.all([popUp.waitForEvent("close"), press(popUp, answer)]);
}

/** Answers a question that ends in a refusal, closes the window, and gives what it said. */
export async function refusedByWallet(page, name, answer = "Approve") {
  const popUp = await openWallet(page, name);
  await press(popUp, answer);
  await popUp.getByRole("heading", { name: /not logged in|Nothing was added/ }).waitFor();
  const text = await popUp.locator("main").innerText();
  await Promise.all([popUp.waitForEvent("close"), press(popUp, "Close")]);
  return text;
}
