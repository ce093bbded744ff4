// A login and an encryption in Node. The argument says how to load the package: "import" or "require".
const load = process.argv[2] === "require" ? require : (name) => import(name);

async function main() {
  const { AbkeError, Issuer, connect } = await load("abke");
  const abe = await load("abke/abe");
  const { createServer } = await load("abke/server");

  const issuer = await Issuer.create({ name: "uni", schema: { student: "flag" } });
  const server = await createServer({
    issuers: [issuer.publicKey],
    policy: "student",
    port: 0,
    onSession: (session) => session.send("welcome"),
  });
  const session = await connect(server.url, { credentials: [await issuer.issue(["student"])], approve: () => true });
  const greeting = await session.receive();
  await session.close();
  await server.close();

  const authority = await abe.Authority.create();
  const sealed = await abe.encrypt(authority.publicKey, "nurse", "a record");
  const opened = new TextDecoder().decode(await abe.decrypt(await authority.issue(["nurse"]), sealed));
  const refusal = await abe.decrypt(await authority.issue(["porter"]), sealed).catch((error) => error);
  console.log(greeting, "/", opened, "/", refusal instanceof AbkeError && refusal.code);
}

main();
