import { Credential, connect } from "abke";

export async function logIn({ url, credential }) {
  const session = await connect(url, { credentials: [await Credential.from(credential)], approve: () => true });
  await session.send("hello");
  const reply = await session.receive();
  await session.close();
  return reply;
}
