// A university issues a credential blindly, and the student logs in to a library with it.
//
//   node examples/issuing-service/main.js

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect, Issuer } from "abke";
import { createServer } from "abke/server";
import { obtainCredential } from "./holder.js";
import { issuingService } from "./service.js";

// The university. A real one loads its key with Issuer.from, and passes a ledger if it runs several processes.
const issuer = await Issuer.create({ name: "uni", schema: { student: "flag", year: { type: "uint", bits: 3 } } });
const token = randomUUID();
const records = new Map([[`Bearer ${token}`, { student: true, year: 2 }]]);
const university = issuingService(issuer, (request) => records.get(request.get("authorization"))).listen(
  0,
  "127.0.0.1",
);
await once(university, "listening");

// The library. Even with the university's help, it cannot tell which student logs in.
const library = await createServer({
  issuers: { uni: [issuer.publicKey] },
  policy: "student",
  port: 0,
  onSession: (session) => session.send("Welcome, whoever you are"),
});

// The student.
const credential = await obtainCredential(`http://127.0.0.1:${university.address().port}`, issuer.publicKey, token);
console.log("The university certified", JSON.stringify(credential.values));
const session = await connect(library.url, { credentials: [credential], approve: () => true });
console.log("The library says:", await session.receive());

await session.close();
await library.close();
university.close();
