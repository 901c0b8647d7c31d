// Keeps the page in step with the run, whether this tab, another tab or a command changed it.
import { data, load } from "../../../report/assets/core/data.js";
import { counted } from "../../../report/assets/core/format.js";
import { isTyping } from "../../../report/assets/core/keys.js";
import { redraw } from "../../../report/assets/core/router.js";
import { get, post } from "./api.js";
import { showWork, tell } from "./notices.js";

const POLL = { idle: 1500, busy: 300 }; // milliseconds
let queue = Promise.resolve();
let waiting = 0;
let wake = () => {};
let seen = null;

/** The latest step that can be undone, of those that this tab has seen. */
export const lastStep = () => seen;

function saw(step) {
  seen = step;
  dispatchEvent(new Event("stepped"));
}

export async function fetchFindings() {
  load(await get("findings"));
  saw(data.run.last_step);
}

export async function reload() {
  await fetchFindings();
  await redraw();
}

/** Ask the server for something that changes the run. Changes are made in the order in which they were asked for. */
export function send(name, values, filters) {
  waiting++;
  setTimeout(() => wake(), POLL.busy);
  const sent = queue
    .then(async () => {
      const step = await post(name, values, filters);
      saw(step.last_step);
      return step;
    })
    .finally(() => --waiting || showWork(null));
  queue = sent.catch(() => {});
  return sent;
}

export const settled = () => queue;

/** Make a change, say what it did, and show the run as it then is. One that `recodes` may alter which rows are unsure. */
export async function change(name, values, { recodes = false, filters } = {}) {
  const step = await send(name, values, filters);
  if (recodes) dispatchEvent(new Event("recoded"));
  await reload();
  tell(step.action, step.moved > 0 && ` · ${counted(step.moved, "row")} changed topic`);
  return step;
}

export async function poll(onStale) {
  try {
    const { version, work } = await get("status");
    showWork(work);
    const inUse = document.querySelector("main").contains(document.activeElement) && isTyping(document.activeElement);
    if (version !== (data.version ?? null) && !waiting && !work && !inUse) await onStale();
  } finally {
    const pause = setTimeout(() => wake(), waiting ? POLL.busy : POLL.idle);
    wake = () => {
      wake = () => {};
      clearTimeout(pause);
      poll(onStale);
    };
  }
}

addEventListener("beforeunload", (event) => waiting && event.preventDefault());
