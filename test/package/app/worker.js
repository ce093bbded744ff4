import { roundTrip } from "./encryption.js";
import { logIn } from "./login.js";

self.onmessage = async ({ data }) => {
  self.postMessage(await Promise.all([logIn(data), roundTrip(data)]).catch(String));
};
