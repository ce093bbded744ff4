import { encryption, login } from "./client.js";
import { outcomes } from "./outcomes.js";

addEventListener("message", (event) => {
  event.waitUntil(outcomes({ login, encryption }, event.data).then((results) => event.source.postMessage(results)));
});
