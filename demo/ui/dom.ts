/** Builds the pages' elements. Strings only ever become text nodes, so nothing that a visitor types is markup. */

export type Child = Node | string | false | undefined;

/** Makes an element, from "tag" or "tag.class.class". */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag as Tag), properties);
  if (classes.length) element.classList.add(...classes);
  fill(element, ...children);
  return element;
}

/** Replaces an element's children. */
export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no #${id}`);
  return element as Found;
}
