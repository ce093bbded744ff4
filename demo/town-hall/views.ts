/** Draws the people, their cards and the register. */

import { byId, fill, h } from "../ui/dom.js";
import { CARD_TITLES, CARDS, type Card, type Resident } from "./people.js";

const USES: Record<Card, string> = {
  gov: "Start with this one.",
  uni: "For the club’s discount.",
  geo: "For the club’s nearby room.",
};

function ageOf(born: string): number {
  const today = new Date().toISOString().slice(0, 10);
  return Number.parseInt(today, 10) - Number.parseInt(born, 10) - (today.slice(5) < born.slice(5) ? 1 : 0);
}

export function showPeople(residents: readonly Resident[], chosen: Resident, choose: (id: string) => void): void {
  const tiles = residents.map(({ id, name, born, student, place }) => {
    const radio = h("input", { type: "radio", name: "resident", id: `be-${id}`, checked: id === chosen.id });
    radio.onchange = () => choose(id);
    const summary = `${ageOf(born)}, ${student ? "studies" : "lives"} in ${place}`;
    return h("label.choice", {}, radio, h("strong", {}, name), " ", h("span", {}, summary));
  });
  fill(byId("people"), ...tiles);
}

export function showCards(resident: Resident, add: (card: Card) => void): void {
  const { name, born, country, driver, student, place, minutesAgo, unpaired } = resident;
  const yesOrNo = (value: boolean): string => (value ? "yes" : "no");
  const fields: Record<Card, Record<string, string>> = {
    gov: { name, born, country, driver: yesOrNo(driver) },
    uni: { student: yesOrNo(student) },
    geo: { place, time: minutesAgo ? "an hour ago" : "just now" },
  };
  const cards = CARDS.map((card) => {
    const rows = Object.entries(fields[card]).flatMap(([field, value]) => [h("dt", {}, field), h("dd", {}, value)]);
    const className = card === "gov" ? "primary" : "";
    return h(
      "li.credential",
      {},
      h("h3.eyebrow", {}, `${CARD_TITLES[card]} · ${card}`),
      h("dl", {}, ...rows),
      h("p.hint", {}, unpaired === card ? "For the discount, get this again, to match your newer card." : USES[card]),
      h(
        "button",
        { type: "button", id: `get-${card}`, className, onclick: () => add(card) },
        `Get ${CARD_TITLES[card]}`,
      ),
    );
  });
  fill(byId("cards"), ...cards);
}

export function showRegister(
  residents: readonly Resident[],
  clerk: Record<"revoke" | "reset", (resident: Resident) => void>,
): void {
  const rows = residents
    .filter(({ idCard }) => idCard)
    .map((resident) => {
      const { id, name, idCard } = resident;
      const button = (step: keyof typeof clerk, label: string): HTMLElement =>
        h(
          "button.small",
          { type: "button", id: `${step}-${id}`, ariaLabel: `${label}: ${name}`, onclick: () => clerk[step](resident) },
          label,
        );
      return h(
        "li.stack",
        {},
        h("p", {}, h("b", {}, name), ` has a ${idCard} ID card.`),
        h("div.row", {}, idCard === "valid" && button("revoke", "Revoke"), button("reset", "Lost wallet")),
      );
    });
  fill(byId("holders"), ...(rows.length ? rows : [h("li.hint", {}, "No ID card has been signed yet.")]));
}
