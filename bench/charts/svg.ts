/** What the charts share, in SVG that needs no style sheet. */

/** Each has a contrast of 3 or more with both white and near-black. */
const COLOURS = ["#1f9482", "#bd7d12", "#8474d6", "#d45d79", "#3f86d0"];
export const [BAR, LINE] = [11, 15];
const [CHARACTER, BOLD_CHARACTER] = [6.8, 7.6];

export interface Style {
  ink: string;
  width: number;
}

/** Some elements, and how far down they reach. */
export interface Drawing {
  parts: string[];
  height: number;
}

export const colourAt = (index: number): string => COLOURS[index % COLOURS.length] as string;

export const escaped = (content: string): string =>
  content.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

export const text = (x: number, y: number, content: string, attributes = ""): string =>
  `<text x="${x.toFixed(1)}" y="${(y + BAR - 1).toFixed(1)}"${attributes}>${escaped(content)}</text>`;

export const dashed = (colour: string): string => `fill="none" stroke="${colour}" stroke-dasharray="3 2"`;

export function rectangle(x: number, y: number, width: number, colour: string, hollow: boolean): string {
  const paint = hollow ? dashed(colour) : `fill="${colour}"`;
  return `<rect x="${x.toFixed(1)}" y="${y}" width="${width.toFixed(1)}" height="${BAR}" rx="2" ${paint}/>`;
}

/** Bold text from `top`, on as many lines as the width needs. */
export function heading(content: string, top: number, width: number): Drawing {
  const lines = content.match(new RegExp(`\\S.{0,${Math.floor(width / BOLD_CHARACTER) - 1}}(?= |$)|\\S+`, "g")) ?? [];
  const parts = lines.map((line, index) => text(0, top + index * LINE, line, ' font-weight="600"'));
  return { parts, height: top + lines.length * LINE };
}

/** The title, and a key to the colours. */
export function legend(title: string | undefined, labels: string[], withPaper: boolean, style: Style): Drawing {
  const { parts, height } = heading(title ?? "", 2, style.width);
  const keys = labels.map((label, index) => ({ label, colour: colourAt(index), hollow: false }));
  if (withPaper) keys.push({ label: "the paper, on its machine", colour: style.ink, hollow: true });
  let [x, y] = [1, height];
  for (const { label, colour, hollow } of keys) {
    const room = BAR + 20 + label.length * CHARACTER;
    if (x > 1 && x + room > style.width) [x, y] = [1, y + LINE];
    parts.push(rectangle(x, y, BAR, colour, hollow), text(x + BAR + 5, y, label));
    x += room;
  }
  return { parts, height: y + LINE };
}
