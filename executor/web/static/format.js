// Numbers and times in words. What is unknown is a dash, never zero.

/** @type {(spell: (value: any) => string) => (value: any) => string} */
const known = (spell) => (value) => (value == null ? "–" : spell(value));

export const money = known(
  (usd) => `$${usd > 0 && usd < 0.01 ? usd.toPrecision(1) : usd.toFixed(2)}`,
);
export const percent = known((rate) => `${Math.round(rate * 100)}%`);
export const number = known((value) => String(Math.round(value * 100) / 100));
export const clock = known((at) => new Date(at).toLocaleTimeString([], { hourCycle: "h23" }));
export const words = known((name) => name.replaceAll("_", " "));
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const duration = known((seconds) => {
  const whole = Math.round(seconds);
  if (whole < 60) return `${seconds < 10 ? Math.round(seconds * 10) / 10 : whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  if (whole % 3600 < 60) return `${Math.floor(whole / 3600)}h`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
});

/** @param {{started_at: string, ended_at?: string}} run */
export const lasted = (run) =>
  duration(run.ended_at && (Date.parse(run.ended_at) - Date.parse(run.started_at)) / 1000);

// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code begins with one
const COLOUR_CODE = /\x1b\[[0-9;?]*[A-Za-z]/g;
/** @param {string} text */
export const uncoloured = (text) => text.replace(COLOUR_CODE, "");
