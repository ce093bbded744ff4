import { Policy, policy } from "abke";
import fc from "fast-check";
import geodesic from "geographiclib-geodesic";
import { expect, test } from "vitest";

const earth = geodesic.Geodesic.WGS84;
const fraction = fc.noBias(fc.integer({ min: 0, max: 1e9 })).map((count) => count / 1e9);
const sample = (seed, count, size) =>
  fc.sample(fc.array(fraction, { minLength: size, maxLength: size }), { seed, numRuns: count });

const edges = [90, 89.9999, 45, 0, -0.0001, -90].flatMap((lat) =>
  [180, -180, 179.9999, 0].map((lon) => ({ lat, lon })),
);
const anywhere = sample(1, 100, 2).map(([u, v]) => ({ lat: 180 * u - 90, lon: 360 * v - 180 }));

function travel({ lat, lon }, bearing, metres) {
  const { lat2, lon2 } = earth.Direct(lat, lon, bearing, metres);
  return { lat: lat2, lon: lon2 };
}

/** Places from a metre away to the far side of the Earth. North and east are where a sphere errs most. */
function destinations(from, seed) {
  const scattered = sample(seed, 8, 2).flatMap(([u, v]) => [
    travel(from, 360 * u, 2e7 ** v),
    travel(from, 360 * u, 2e7 - 1e6 ** v),
  ]);
  const straight = [0, 90].flatMap((bearing) => [2e3, 3e5].map((metres) => travel(from, bearing, metres)));
  return [from, { lat: -from.lat, lon: from.lon - 180 * (Math.sign(from.lon) || 1) }, ...straight, ...scattered];
}

test("distance is within 0.6% and 25 m of the geodesic", async () => {
  for (const [index, from] of [...edges, ...anywhere].entries()) {
    const places = destinations(from, index);
    const bounds = places.flatMap(({ lat, lon }) => {
      const metres = earth.Inverse(from.lat, from.lon, lat, lon).s12;
      const [least, most] = [Math.max(0, 0.994 * metres - 25), 1.006 * metres + 25];
      return policy`distance(home, point(${lat}, ${lon})) between ${least} m and ${most} m`;
    });
    const parsed = await Policy.parse(bounds.join(" and "), { home: "location" });
    expect(await parsed.explain({ home: from }), JSON.stringify(from)).toMatchObject({ satisfied: true, missing: [] });
  }
});

test("a place outside the radius is refused, across the date line too", async () => {
  const parsed = await Policy.parse("distance(home, work) <= 25 km", { home: "location", work: "location" });
  const home = { lat: -17, lon: 179.9 };
  expect(await parsed.evaluate({ home, work: travel(home, 90, 24_800) })).toBe(true);
  expect(await parsed.evaluate({ home, work: travel(home, 90, 25_200) })).toBe(false);
});
