// Numbers as they are written on the page.

export const number = (value) => Math.round(value).toLocaleString("en");
export const compact = (value) => value.toLocaleString("en", { notation: "compact" });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => (share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`);
export const roundPercent = (share) => `${Math.round(100 * share)}%`;
export const axisPercent = (share) => `${Number((100 * share).toPrecision(6))}%`;
export const points = (change) => (change ? `${change < 0 ? "−" : "+"}${Math.abs(100 * change).toFixed(1)}` : "0");
export const withInterval = ({ value, low, high }, format) => `${format(value)} (${format(low)} to ${format(high)})`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
