import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, Option } from "commander";
import { type AbkeError, invalidArgument } from "../../engine/errors.js";
import { connect, type LoginRequest, type Session } from "../../index.js";
import { fileError } from "../failure.js";
import { note, print, printableLines, toJson, writeStdout } from "../io/display.js";
import { takeStdin } from "../io/in-use.js";
import { loadEach, loadStored } from "../io/stored.js";
import { circuitOption, collect, finish, readCircuits, seconds } from "../options.js";

interface Options {
  key: string[];
  yes?: boolean;
  pseudonyms?: boolean;
  serverKey?: string;
  circuit?: string[];
  timeout?: number;
  wait: number;
  json?: boolean;
}

/** Runs of blanks are shown as one, so that a server cannot push part of its request off the screen. */
function requestLines({ audience, issuers, policy, pseudonym }: LoginRequest): string[] {
  const lines = [
    `${audience} asks for a credential from ${issuers.join(" and ")}, and would learn that:`,
    `  ${policy}`,
  ];
  if (pseudonym) {
    const purpose = pseudonym.topic && ` for the topic ${JSON.stringify(pseudonym.topic)}`;
    lines.push(`It would also recognise you whenever you return${purpose}, by a pseudonym from ${pseudonym.issuer}.`);
  }
  return lines.map((line) => line.replace(/(?<=\S)\p{Zs}{4,}/gu, (blanks) => `[${blanks.length} spaces]`));
}

/** Only a clear yes approves. The end of input does not. */
function ask(request: LoginRequest, signal: AbortSignal): Promise<boolean> {
  note(...requestLines(request));
  process.stderr.write("Log in? [y/N] ");
  const terminal = createInterface({ input: process.stdin, terminal: false, signal });
  return new Promise((resolve) => {
    terminal.once("close", () => resolve(false));
    terminal.once("line", (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      terminal.close();
    });
  });
}

function showMessage(message: string | Uint8Array, { json }: Options): Promise<void> {
  const isText = typeof message === "string";
  if (json) {
    return print(
      toJson({
        event: "message",
        ...(isText ? { text: message } : { base64: Buffer.from(message).toString("base64") }),
      }),
    );
  }
  // A string is a message to read, so it gets a line. Bytes are part of a stream.
  const data = isText && !message.endsWith("\n") ? `${message}\n` : message;
  return writeStdout(process.stdout.isTTY ? printableLines(Buffer.from(data).toString()) : data);
}

/** Joins the session to standard input and output. A session has no half close, so silence after the input ends it. */
async function talk(session: Session, stdin: typeof process.stdin, options: Options): Promise<void> {
  let received = 0;
  let showing = false;

  async function receive(): Promise<void> {
    for await (const message of session) {
      showing = true;
      await showMessage(message, options);
      showing = false;
      received++;
    }
  }
  async function send(): Promise<void> {
    for await (const piece of stdin) {
      // If this fails the session is over, and `receive` has the cause.
      if (await session.send(piece).catch(() => true)) return;
    }
    for (let seen = -1; showing || seen !== received; await sleep(options.wait)) seen = received;
    await session.close();
  }

  const receiving = receive();
  const sending = send().catch((error: unknown) => Promise.reject(fileError("read", "standard input", error)));
  await Promise.race([receiving, sending.then(() => receiving)]);
  const failure = await session.closed;
  if (failure) throw failure;
}

async function login(url: string, options: Options): Promise<void> {
  if (!options.yes && !(process.stdin.isTTY && process.stderr.isTTY)) {
    throw invalidArgument(
      "There is no terminal to ask for approval on. Pass --yes to approve whatever the server asks",
    );
  }
  const stdin = takeStdin();
  let approved: LoginRequest | undefined;
  const session = await connect(url, {
    credentials: await loadEach(options.key, "Credential"),
    serverKey: options.serverKey === undefined ? undefined : await loadStored(options.serverKey, "ServerKey"),
    circuits: await readCircuits(options.circuit),
    timeout: options.timeout,
    pseudonyms: options.pseudonyms,
    approve(request, { signal }) {
      approved = request;
      return options.yes || ask(request, signal);
    },
  }).catch((error: AbkeError) => {
    error.message = error.message.replace("{ pseudonyms: true }", "--pseudonyms");
    throw error;
  });
  const { pseudonym } = session;
  if (options.json)
    await print(
      toJson({ event: "login", ...approved, pseudonym: pseudonym && { ...approved?.pseudonym, value: pseudonym } }),
    );
  else note(`Logged in to ${approved?.audience}, which learned: ${approved?.policy}`);
  if (pseudonym && !options.json) note(`It knows you as ${pseudonym}`);
  if (stdin.isTTY && !options.json) note("What you type is sent. End with Ctrl-D.");
  await talk(session, stdin, options);
}

export function addLogin(program: Command): void {
  const wait = new Option("--wait <seconds>", "once the input has ended, leave after this much silence");
  const command = program
    .command("login")
    .description("log in to a server, then send it standard input and print its messages")
    .argument("<url>", "the server's ws: or wss: address")
    .requiredOption("-k, --key <file>", "a credential (repeatable)", collect)
    .option("-y, --yes", "approve whatever the server asks, without a question")
    .option("--pseudonyms", "let the server ask for a pseudonym, by which it recognises you")
    .option("--server-key <file>", "refuse any server but the one with this public key")
    .addOption(circuitOption())
    .option("--timeout <seconds>", "how long the login may take (default: 180)", seconds)
    .addOption(wait.argParser(seconds).default(1000, "1"))
    .action(login);
  finish(
    command,
    "abke login -k jo.cred ws://127.0.0.1:8080",
    "echo hello | abke login -k jo.cred --yes wss://chat.example",
  );
}
