// Gives the tests abke, and a way to see where its work runs.
import * as abe from "/abke/abe/index.js";
import * as login from "/abke/index.js";

const counts = { workerAnswers: 0, timerTurns: 0, slices: 0 };

globalThis.Worker = class extends Worker {
  constructor(...args) {
    super(...args);
    this.addEventListener("message", ({ data }) => data.answer && counts.workerAnswers++);
  }
};

// Between two slices of work on this thread, abke waits for a message on a new channel. A timer that fires during
// such a pause has run in the middle of the work, and not merely while the page waited for the network.
let pauses = 0;
let pausesAtLastTurn = 0;
globalThis.MessageChannel = class extends MessageChannel {
  constructor() {
    super();
    counts.slices++;
    pauses++;
  }
};

async function watch(work) {
  Object.assign(counts, { workerAnswers: 0, timerTurns: 0, slices: 0 });
  const timer = setInterval(() => {
    if (pauses > pausesAtLastTurn) counts.timerTurns++;
    pausesAtLastTurn = pauses;
  });
  try {
    return { result: await work(), ...counts };
  } finally {
    clearInterval(timer);
  }
}

Object.assign(globalThis, { abke: { ...login, ...abe }, watch });
