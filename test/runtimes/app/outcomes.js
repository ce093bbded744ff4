const PATIENCE_MS = 45_000;

/** What a check gives, or why it failed. A hang is a failure too, so that it does not hide the other checks. */
async function outcome(check, input) {
  let timer;
  const hung = new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS, "It hung")));
  try {
    return await Promise.race([check(input), hung]);
  } catch (error) {
    return `${error.code ?? error.name}: ${error.message}`;
  } finally {
    clearTimeout(timer);
  }
}

/** Runs checks one after another, and gives each one's outcome under its name. */
export async function outcomes(checks, input) {
  const results = {};
  for (const [name, check] of Object.entries(checks)) results[name] = await outcome(check, input);
  return results;
}
