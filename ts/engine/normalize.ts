/**
 * NFC for WebAssembly, from the platform's tables.
 *
 * Platforms order a run of combining marks by insertion, so a stranger's 2 MB of them would take minutes.
 * Long runs are put in order here first, which leaves the result as it is.
 */

const LONG_RUN = /\p{M}{32,}/gu;

/** Marks of the lowest combining class above 0, and of the highest. */
const LOWEST = "\u0334";
const HIGHEST = "\u0345";

/** One mark of each class seen so far, in ascending order, and which of them stands for each mark seen. */
const classes: string[] = [];
const classOfMark = /* @__PURE__ */ new Map<string, string>();

/** Whether normalising would swap two decomposed marks. */
function isAbove(first: string, second: string): boolean {
  return (first + second).normalize("NFD") !== first + second;
}

/** The mark that stands for this one's class, or "" for class 0, which nothing moves past. */
function findClass(mark: string): string {
  if (!isAbove(HIGHEST, mark) && !isAbove(mark, LOWEST)) return "";
  const place = classes.filter((known) => isAbove(mark, known)).length;
  const next = classes[place];
  if (next && !isAbove(next, mark)) return next;
  classes.splice(place, 0, mark);
  return mark;
}

function inCanonicalOrder(run: string): string {
  let ordered = "";
  const waiting = new Map<string, string>();
  const flush = (): void => {
    if (waiting.size) for (const known of classes) ordered += waiting.get(known) ?? "";
    waiting.clear();
  };
  for (const character of run) {
    for (const mark of character.normalize("NFD")) {
      const known = classOfMark.get(mark) ?? findClass(mark);
      classOfMark.set(mark, known);
      if (known) {
        waiting.set(known, (waiting.get(known) ?? "") + mark);
      } else {
        flush();
        ordered += mark;
      }
    }
  }
  flush();
  return ordered;
}

/** What `text.normalize()` gives. */
export function normalize(text: string): string {
  return text.replace(LONG_RUN, inCanonicalOrder).normalize();
}
