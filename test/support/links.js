import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const proseOf = (file) => readFileSync(file, "utf8").replace(/^ *```[\s\S]*?^ *```/gm, "");

/** The anchors that GitHub makes for a page's headings. */
function anchorsOf(file) {
  return Array.from(proseOf(file).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function brokenLinksIn(file) {
  const prose = proseOf(file).replace(/`[^`\n]*`/g, "");
  const links = Array.from(
    prose.matchAll(/\]\(([^)\s]+)|\b(?:src|srcset|href)="([^"]+)"/g),
    (match) => match[1] ?? match[2],
  );
  return links.filter((link) => {
    if (/^[a-z]+:/.test(link)) return false;
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(file), path) : file;
    return !existsSync(target) || (anchor && target.endsWith(".md") && !anchorsOf(target).includes(anchor));
  });
}

/** The relative links that lead nowhere, in the Markdown among these files of a folder. */
export function brokenLinks(folder, files) {
  const pages = files.filter((file) => file.endsWith(".md"));
  return pages.flatMap((page) => brokenLinksIn(join(folder, page)).map((link) => `${page}: ${link}`));
}
