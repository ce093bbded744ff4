/** The credentials that the wallet holds, and the holder secrets behind them. */

import { markFromStore, unpackStored } from "../../engine/stored.js";
import { Credential, HolderSecret } from "../../index.js";
import { change, idOf, type Records, read, type Write } from "./records.js";

export interface HeldCredential {
  /** The origin that added it. */
  origin: string;
  issuer: string;
  expires: string;
  addedAt: number;
  /** The id of its holder secret, if it has pseudonyms. */
  holder?: string | undefined;
  /** Its text form. */
  credential: string;
}

/**
 * What a secret is filed under. Without the origin, any page could fake a renewal and collect K, which is the same
 * everywhere. Without the subject, someone who lost a secret would be refused under every new subject too.
 */
export interface Slot {
  origin: string;
  issuer: string;
  subject: string;
}

export interface HeldSecret extends Slot {
  addedAt: number;
  /** Its text form. */
  secret: string;
}

/** What has happened to a secret. Each is a record of its own, so that a secret's record is never written again. */
export type Mark = "tried" | "earned" | "saved";

export function readCredentials(): Promise<Records<HeldCredential>> {
  return read("credential/");
}

export function readSecrets(): Promise<Records<HeldSecret>> {
  return read("secret/");
}

export async function readMarks(mark: Mark): Promise<Map<string, { at: number }>> {
  return (await read<{ at: number }>(`${mark}/`)).found;
}

export function markWrite(mark: Mark, secretId: string, at = Date.now()): Write {
  return [`${mark}/${secretId}`, { at }];
}

export function secretId({ origin, issuer, subject, secret }: HeldSecret): Promise<string> {
  return idOf(origin, issuer, subject, secret);
}

export function credentialId({ origin, credential }: HeldCredential): Promise<string> {
  return idOf(origin, credential);
}

export function heldCredential(credential: Credential, origin: string, holder?: string): HeldCredential {
  const { issuer, expires } = credential;
  return { origin, issuer: issuer.name, expires, addedAt: Date.now(), holder, credential: credential.toText() };
}

/** Its signatures were verified before it was stored, so they are not verified again. */
export function loadCredential(held: HeldCredential): Promise<Credential> {
  return Credential.from(markFromStore(unpackStored(held.credential, "Credential").bytes));
}

/**
 * The secret to ask an issuer with, which is on the disk when this resolves. After a restore a slot may hold several.
 * The one that has earned a credential is the one that the issuer knows. If none has, they take turns, since the
 * issuer may have bound one whose response never came.
 */
export async function secretFor(slot: Slot): Promise<{ id: string; holderSecret: HolderSecret }> {
  const [{ found }, earned, tried] = await Promise.all([readSecrets(), readMarks("earned"), readMarks("tried")]);
  const timeOf = (marks: typeof earned, id: string): number => marks.get(id)?.at ?? 0;
  const [known] = [...found]
    .filter(([, held]) => held.origin === slot.origin && held.issuer === slot.issuer && held.subject === slot.subject)
    .sort(([a], [b]) => timeOf(earned, b) - timeOf(earned, a) || timeOf(tried, a) - timeOf(tried, b));

  const holderSecret = known ? await HolderSecret.from(known[1].secret) : await HolderSecret.create();
  const held = { ...slot, addedAt: Date.now(), secret: holderSecret.toText() };
  const id = known?.[0] ?? (await secretId(held));
  await change([...(known ? [] : [[`secret/${id}`, held] satisfies Write]), markWrite("tried", id)]);
  return { id, holderSecret };
}

export async function keep(held: HeldCredential): Promise<void> {
  const marks = held.holder === undefined ? [] : [markWrite("earned", held.holder)];
  await change([[`credential/${await credentialId(held)}`, held], ...marks]);
}

/** The other origins that have used this issuer's name here. */
export async function rivalsOf(issuer: string, origin: string): Promise<string[]> {
  const [credentials, secrets] = await Promise.all([readCredentials(), readSecrets()]);
  const named = [...credentials.found.values(), ...secrets.found.values()].filter((held) => held.issuer === issuer);
  return [...new Set(named.map((held) => held.origin))].filter((other) => other !== origin);
}

/** Whether a secret that has earned a credential is in no backup. */
export async function needsBackup(): Promise<boolean> {
  const [earned, saved] = await Promise.all([readMarks("earned"), readMarks("saved")]);
  return [...earned.keys()].some((id) => !saved.has(id));
}

/** Asks the browser not to clear the wallet when space is short. It may refuse, so a backup is offered too. */
export function askForPersistence(): void {
  navigator.storage?.persist?.().catch(() => {});
}
