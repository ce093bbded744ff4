/** Calls into a child process or a worker, one at a time. */

export type Methods = Record<string, (...args: never[]) => unknown>;

export type Request = { method: string; args: unknown[] };
export type Reply = { result?: unknown; error?: string };

export interface Remote<Service extends Methods> {
  call<Method extends keyof Service & string>(
    method: Method,
    ...args: Parameters<Service[Method]>
  ): Promise<Awaited<ReturnType<Service[Method]>>>;
  stop(): void;
}

/** Starts the other end, which passes each of its replies to `hear`, and the cause of its death to `end`. */
export type Start = (
  hear: (reply: Reply) => void,
  end: (cause: string) => void,
) => { post(request: Request): void; stop(): void };

/** Far longer than any round, so that a hang costs one case and not the run. */
const DEADLINE_MS = 600_000;

export function remote<Service extends Methods>(start: Start): Remote<Service> {
  let hear: (reply: Reply) => void = () => {};
  /** It is kept, since the other end may die while no call is waiting. */
  let ending: string | undefined;
  function end(cause: string): void {
    ending ??= cause;
    hear({ error: ending });
  }
  const { post, stop } = start((reply) => hear(reply), end);
  return {
    call: (method, ...args) =>
      new Promise((resolve, reject) => {
        const timer = setTimeout(() => end(`No answer to ${method} in ${DEADLINE_MS} ms`), DEADLINE_MS);
        hear = ({ result, error }) => {
          clearTimeout(timer);
          if (error === undefined) resolve(result as never);
          else reject(new Error(error));
        };
        if (ending === undefined) post({ method, args });
        else hear({ error: ending });
      }),
    stop() {
      end("Stopped");
      stop();
    },
  };
}

export async function answer(service: Methods, { method, args }: Request): Promise<Reply> {
  try {
    return { result: await service[method]?.(...(args as never[])) };
  } catch (error) {
    return { error: error instanceof Error ? error.message : String(error) };
  }
}
