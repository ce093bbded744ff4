/** The wallet's elements. Strings become text nodes, so nothing that a site sends can be markup. */

type Child = Node | string | false | undefined;

/** No element gets an `id`, since an opener could move the focus to one through the address's fragment. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "id" | "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...present(children));
  return made;
}

function present(children: Child[]): (Node | string)[] {
  return children.filter((child) => child !== false && child !== undefined);
}

export function paragraph(...children: Child[]): HTMLElement {
  return element("p", {}, ...children);
}

export function aside(...children: Child[]): HTMLElement {
  return element("p", { className: "aside" }, ...children);
}

export function warning(title: string, ...children: Child[]): HTMLElement {
  return element("p", { className: "warning", role: "note" }, element("strong", {}, title), " ", ...children);
}

export function origin(text: string): HTMLElement {
  return element("strong", { className: "origin" }, text);
}

/** Items are added one by one, since a hostile policy has more than one call can take. */
export function list(items: readonly (Node | string)[], className = ""): HTMLElement {
  const made = element("ul", { className });
  for (const item of items) made.append(element("li", {}, item));
  return made;
}

export function folded(title: string, ...children: Child[]): HTMLElement {
  return element("details", {}, element("summary", {}, title), ...children);
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return element("button", { type: "button", onclick, className }, label);
}

export function actions(...buttons: Child[]): HTMLElement {
  return element("div", { className: "actions" }, ...buttons);
}

export function linkToWallet(label: string): HTMLElement {
  return element("a", { href: "./", target: "_blank", rel: "noopener" }, label);
}

/** Replaces the screen. The focus goes to its heading, so that no key already held down can press a button. */
export function show(title: Child | Child[], ...children: Child[]): void {
  const heading = element("h1", { tabIndex: -1 }, ...[title].flat());
  document.querySelector("main")?.replaceChildren(heading, ...present(children));
  heading.focus();
}

/** A screen that only the visitor ends. */
export function showUntilClosed(title: string, ...children: Child[]): void {
  show(title, ...children, actions(button("Close", () => window.close())));
}
