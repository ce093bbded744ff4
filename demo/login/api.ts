/** The page's HTTP calls to the demo server. */

import { Credential, IssuerPublicKey, type Values } from "abke";
import { ISSUER_NAMES, type IssuerName, type Visit } from "./rooms.js";

export type IssuerKeys = Record<IssuerName, IssuerPublicKey>;

async function call(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => {
    throw new Error("The demo server does not answer. Is “npm start” still running?");
  });
  if (!response.ok) throw new Error((await response.json()).message);
  return response;
}

async function post(path: string, body: BodyInit): Promise<Uint8Array> {
  return new Uint8Array(await (await call(path, { method: "POST", body })).arrayBuffer());
}

export async function fetchIssuerKeys(): Promise<IssuerKeys> {
  const published: Record<IssuerName, string> = await (await call("/issuers")).json();
  const loading = ISSUER_NAMES.map(async (name) => [name, await IssuerPublicKey.from(published[name])]);
  return Object.fromEntries(await Promise.all(loading));
}

/** Blind issuance: the secrets are made here, so the issuer cannot recognise a login. One subject links credentials. */
export async function requestCredential(issuer: IssuerPublicKey, values: Values, subject: string): Promise<Credential> {
  const offer = await post(`/issuers/${issuer.name}/offer`, JSON.stringify({ values, subject }));
  const pending = await Credential.request(issuer, offer);
  return pending.finish(await post(`/issuers/${issuer.name}/respond`, pending.request));
}

export async function fetchVisits(): Promise<Visit[]> {
  return (await call("/visits")).json();
}
