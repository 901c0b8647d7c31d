// The views that only read, in the order of their tabs. They are the same in the report and in the workbench.
import { changesView } from "./changes.js";
import { effectsView } from "./effects.js";
import { groupsView } from "./groups.js";
import { mapView } from "./map.js";
import { methodView } from "./method.js";
import { timelineView } from "./timeline.js";

export const readingViews = [mapView, timelineView, groupsView, effectsView, changesView, methodView];
