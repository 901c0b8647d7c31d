// The findings that every view reads, as report/content.py writes them.

export const data = {};
const byId = new Map();

export function load(findings) {
  Object.assign(data, findings);
  byId.clear();
  for (const topic of data.topics) byId.set(topic.id, topic);
}

/** The topic with this id or, if it was merged, the one that took it in. */
export const topicOf = (id) => byId.get(data.successors[id] ?? id);

export const latestAlerts = () => data.alerts.filter((alert) => alert.update === data.update);

/** A topic's share in one of the periods of `data.trend`, or one of the groups of `data.groups`. */
export function shareAt(table, topic, index) {
  const { share, low, high, counts } = table.series[topic.id];
  return {
    name: table.names[index],
    documents: table.documents[index],
    count: counts[index],
    value: share[index],
    low: low[index],
    high: high[index],
  };
}
