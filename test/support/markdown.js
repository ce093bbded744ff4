/** The code of each block in that language. */
export function blocksIn(markdown, language) {
  return Array.from(markdown.matchAll(RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms")), ([, code]) => code);
}

/** What a program's comments say that it prints. */
export function promisedOutput(code) {
  return Array.from(code.matchAll(/console\.log\(.*\); \/\/ (.*)/g), ([, line]) => `${line}\n`).join("");
}
