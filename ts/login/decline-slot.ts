/**
 * A refusal takes no work, and a credential that falls short takes a compilation. So that the server cannot tell
 * which it was, a decline leaves 1, 2, 4, … times `firstMs` after the holder's answer, and at no time between.
 */
export function nextDeclineSlot(answeredAt: number, firstMs: number): Promise<void> {
  const elapsed = performance.now() - answeredAt;
  let slot = firstMs;
  while (slot < elapsed) slot *= 2;
  return new Promise((resolve) => setTimeout(resolve, slot - elapsed));
}
