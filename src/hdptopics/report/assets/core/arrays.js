// What arrays lack.

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const most = (values) => values.reduce((best, value) => Math.max(best, value), 0);

/** A copy with the largest `key` first. */
export const descending = (items, key) => items.toSorted((one, other) => key(other) - key(one));
